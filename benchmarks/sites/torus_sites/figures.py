"""The figures of first_calls.py: their medians, the targets that they miss, and their tables."""

from __future__ import annotations

import csv
import statistics
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path

from .cells import Cell
from .lab import DEFAULT, NO_FILE, PLAIN, RATED, TORUS

HAN, FORCED = PEERS = ("han", "forced")
CONTROL = "control"  # the default once more, which shows what chance alone does

_LEVEL = 0.95
_LARGE_OF_BOUND = {"site": 0.90, "fast": 0.80}
_REFERENCE_OF_BOUND = 0.75


@dataclass(frozen=True)
class Sample:
    """One job's figures for a cell. Times are the mean of a call."""

    status: str
    first_seconds: float | None = None
    later_seconds: float | None = None
    bound_seconds: float | None = None
    drops: int | None = None
    algorithm: str = ""


def _median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None


def _ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None


def _shown(value: float | None, decimals: int = 2) -> str:
    return "-" if value is None else f"{value:.{decimals}f}"


@dataclass
class Row:
    cell: Cell
    samples: dict[str, list[Sample]] = field(default_factory=dict)

    def _of(self, contender: str) -> list[Sample]:
        return self.samples.get(contender, [])

    def first(self, contender: str) -> float | None:
        return _median([sample.first_seconds for sample in self._of(contender)])

    def later(self, contender: str) -> float | None:
        return _median([sample.later_seconds for sample in self._of(contender)])

    def drops(self, contender: str) -> float | None:
        return _median([sample.drops for sample in self._of(contender)])

    def speed(self, contender: str) -> float | None:
        return _ratio(self.first(DEFAULT), self.first(contender))

    def later_speed(self, contender: str) -> float | None:
        times = filter(None, map(self.later, (DEFAULT, *PEERS)))
        return _ratio(min(times, default=None), self.later(contender))

    def of_bound(self, contender: str) -> float | None:
        bound = _median([sample.bound_seconds for sample in self._of(contender)])
        return _ratio(bound, self.first(contender))

    def algorithm(self, contender: str) -> str:
        names = [sample.algorithm for sample in self._of(contender) if sample.algorithm]
        return statistics.mode(names or [""])

    def failures(self) -> list[str]:
        """A peer may have nothing to force."""
        return sorted(
            {
                f"{name}: {sample.status.upper()}"
                for name, samples in self.samples.items()
                for sample in samples
                if sample.status != "ok" and (name, sample.status) != (FORCED, "unavailable")
            }
        )

    def _bound_target(self, contender: str) -> float:
        cell = self.cell
        if (cell.cluster.name, str(cell), contender) == ("reference", "alltoall 32 KiB", PLAIN):
            return _REFERENCE_OF_BOUND
        is_large = cell.op in ("allgather", "bcast", "allreduce") and cell.is_largest
        return _LARGE_OF_BOUND.get(cell.cluster.name, 0) if is_large else 0

    def misses(self) -> list[str]:
        checks = [(RATED, _ratio(self.first(PLAIN), self.first(RATED)), _LEVEL, "the plain file")]
        for name in (PLAIN, NO_FILE):
            checks += [
                (name, self.speed(name), _LEVEL, "the default"),
                (name, self.later_speed(name), _LEVEL, "the best peer, later"),
                (name, self.of_bound(name), self._bound_target(name), "the bound"),
            ]
        return self.failures() + [
            f"{name} {value:.3f} of {what}"
            for name, value, target, what in checks
            if value is not None and value < target
        ]


@dataclass(frozen=True)
class Table:
    contenders: list[str]
    has_later: bool

    @property
    def legend(self) -> str:
        later = " Later is the speed of the later calls over the best peer's." * self.has_later
        return (
            "The default has the milliseconds of a call, and the others their speed as a multiple"
            f" of its. Bound is the fraction of the link bound.{later}"
        )

    def _columns(self, row: Row) -> list[tuple[str, str, int]]:
        """Each one's heading, text and width."""
        columns = [("call", str(row.cell), -22)]
        for name in self.contenders:
            first = row.first(name)
            if name == DEFAULT or DEFAULT not in self.contenders:
                columns.append((f"{name} ms", _shown(first and 1e3 * first, 3), 11))
            else:
                columns.append((name, _shown(row.speed(name)), 8))
            columns.append(("bound", _shown(row.of_bound(name)), 5))
            columns.append(("drops", _shown(row.drops(name), 0), 5))
            if self.has_later and name in TORUS:
                columns.append(("later", _shown(row.later_speed(name)), 5))
        used = dict.fromkeys(filter(None, map(row.algorithm, self.contenders)))
        return [*columns, ("algorithms", ", ".join(used), 0)]

    def line(self, row: Row, is_heading: bool = False) -> str:
        return " ".join(
            (heading if is_heading else text).rjust(width).ljust(-width)
            for heading, text, width in self._columns(row)
        ).rstrip()

    def markdown(self, rows: list[Row]) -> list[str]:
        headings = [heading for heading, _, _ in self._columns(rows[0])]
        body = [[text for _, text, _ in self._columns(row)] for row in rows]
        return [f"| {' | '.join(line)} |" for line in (headings, ["---"] * len(headings), *body)]


def summary(rows: list[Row]) -> list[str]:
    missed = [row for row in rows if row.misses()]
    controls = [speed for row in rows if (speed := row.speed(CONTROL))]
    chance = (
        f" The default misses {_LEVEL} of its own speed in"
        f" {sum(speed < _LEVEL for speed in controls)}, and its least is {min(controls):.2f}."
        if controls
        else ""
    )
    return [
        f"{len(missed)} of {len(rows)} cells miss a target.{chance}",
        "",
        *(f"- {row.cell.cluster.name}, {row.cell}: {'; '.join(row.misses())}" for row in missed),
    ]


def write_markdown(path: Path, method: str, table: Table, rows: list[Row]) -> None:
    lines = ["# A job's first calls", "", method, "", table.legend, "", "## Targets", ""]
    lines += summary(rows)
    for cluster in dict.fromkeys(row.cell.cluster for row in rows):
        own = [row for row in rows if row.cell.cluster == cluster]
        lines += ["", f"## {cluster.name}", "", *table.markdown(own)]
    path.write_text("\n".join(lines) + "\n")


def write_csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        names = (column.name for column in fields(Sample))
        writer.writerow(["cluster", "op", "bytes", "contender", "job", *names])
        writer.writerows(
            [row.cell.cluster.name, row.cell.op, row.cell.size, name, job, *astuple(sample)]
            for row in rows
            for name, samples in row.samples.items()
            for job, sample in enumerate(samples, 1)
        )
