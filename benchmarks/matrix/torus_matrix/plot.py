"""The picture of results.md: a panel for each setup, and a point for each cell."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

from . import MatrixError
from .cells import MAIN_OPS, SETUPS
from .summary import LOSS, RESOLUTION, Row

_OTHER = "the other eleven"
_STYLES = dict(zip((*MAIN_OPS, _OTHER), zip("os^Dv", ("C0", "C1", "C2", "C4", "dimgrey"))))
_COLUMNS = 4
_LEFT, _RIGHT = 0.05, 800  # ms; smaller bounds are drawn at the left edge


def _draw_panel(axes: Any, title: str, rows: list[Row]) -> None:
    axes.set_title(title, fontsize="medium")
    axes.set(xscale="log", xlim=(_LEFT / 1.5, _RIGHT))
    axes.set_yscale("log", base=2)
    axes.minorticks_off()
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:g}×")
    axes.axvspan(_LEFT / 1.5, 1000 * RESOLUTION, color="0.92", label="not resolved")
    axes.axhline(LOSS, color="C3", linewidth=0.8, label=f"{LOSS} of the best peer")
    for name, (marker, colour) in _STYLES.items():
        own = [row for row in rows if (row.cell.op if row.cell.op in MAIN_OPS else _OTHER) == name]
        bounds = [max(1000 * row.bound, _LEFT) for row in own]
        axes.plot(bounds, [row.speed for row in own], marker, color=colour, ms=4.5, label=name)


def draw(rows: list[Row], path: Path) -> None:
    try:
        # By name, so that mypy gives one verdict with or without matplotlib.
        matplotlib = importlib.import_module("matplotlib")
        figures = importlib.import_module("matplotlib.figure")
    except ImportError as error:
        raise MatrixError("install the package python3-matplotlib, or give --no-plot") from error
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "torus", "font.size": 9})
    timed = [row for row in rows if row.speed]
    panels = {str(setup): [row for row in timed if row.cell.setup == setup] for setup in SETUPS}
    panels["all together"] = timed
    figure = figures.Figure(figsize=(10, 9), constrained_layout=True)
    grid = figure.subplots(len(panels) // _COLUMNS + 1, _COLUMNS, sharey=True).flatten()
    for axes, (title, own) in zip(grid, panels.items()):
        _draw_panel(axes, title, own)
    for axes in grid[len(panels) :]:
        axes.axis("off")
    grid[len(panels)].legend(*grid[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.suptitle("torus with a plain Slurm file, after 20 calls (emulated)")
    figure.supxlabel(f"Link bound, ms (those under {_LEFT} are drawn at {_LEFT})")
    figure.supylabel("Speed, as a multiple of the best peer's")
    figure.savefig(path, metadata={"Date": None})
