"""The command line."""

from __future__ import annotations

import argparse
import math
from pathlib import Path

from . import SOURCE, MatrixError, cells, contenders, measure, plot, results, say, summary, tables
from .cells import Cell
from .lab import Build

_BEGIN = "<!-- From here to the next comment, `matrix.py report` writes the text. -->"
_END = "<!-- End of the written text. -->"


def _positive(text: str) -> int:
    if text.isascii() and text.isdigit() and int(text) > 0:
        return int(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")


def _add_run_options(run: argparse.ArgumentParser) -> None:
    for name, choices in (
        ("cluster", [cluster.name for cluster in cells.CLUSTERS]),
        ("order", cells.ORDERS),
        ("congestion", cells.CONGESTIONS),
        ("op", cells.OPS),
        ("contender", contenders.CONTENDERS),
    ):
        text = f"only these, of: {' '.join(choices)}"
        run.add_argument(f"--{name}", nargs="+", choices=choices, metavar="NAME", help=text)
    add = run.add_argument
    add("--bytes", nargs="+", type=int, metavar="N", help="only the cells of these sizes")
    add("--again", action="store_true", help="first remove the chosen rows from the CSV")
    add("--minutes", type=_positive, metavar="N", help="start no job that should end later")
    add("--dry-run", action="store_true", help="print the cells and the time to expect")


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Compare torus with its peers.")
    actions = parser.add_subparsers(dest="action", required=True)
    run, report = (
        actions.add_parser(name, help=text, description=text)
        for name, text in (
            ("run", "measure the rows that the CSV lacks, or that failed"),
            ("report", "write the tables and the plot from the CSV"),
        )
    )
    run.add_argument("build", type=Path, metavar="BUILD", help="the build folder")
    run.add_argument("--work", type=Path, metavar="DIR", help="for logs (BUILD/matrix)")
    for action, suffix in ((run, "csv"), (report, "csv"), (report, "md"), (report, "svg")):
        name = f"benchmarks/matrix/results.{suffix}"
        action.add_argument(f"--{suffix}", type=Path, default=SOURCE / name, help=f"({name})")
    _add_run_options(run)
    report.add_argument("--no-plot", action="store_true", help="do without matplotlib")
    return parser.parse_args()


def _build(options: argparse.Namespace) -> Build:
    folder = options.build.resolve()
    build = Build(folder, (options.work or folder / "matrix").resolve())
    build.environment()  # refuses a folder that is no build
    build.work.mkdir(parents=True, exist_ok=True)
    return build


def _is_chosen(options: argparse.Namespace, cell: Cell, contender: str) -> bool:
    filters = (
        (options.cluster, cell.setup.cluster.name),
        (options.order, cell.setup.order),
        (options.congestion, cell.setup.congestion),
        (options.op, cell.op),
        (options.bytes, cell.size),
        (options.contender, contender),
    )
    return all(not chosen or value in chosen for chosen, value in filters)


def _chosen(options: argparse.Namespace) -> list[results.Key]:
    keys = [
        (cell, name)
        for cell in cells.all_cells()
        for name in contenders.CONTENDERS
        if contenders.enters(name, cell) and _is_chosen(options, cell, name)
    ]
    if not keys:
        raise MatrixError("no cell of the matrix fits these options")
    return keys


def _run(options: argparse.Namespace) -> bool:
    known = results.read(options.csv) if options.csv.exists() else {}
    wanted: dict[Cell, list[str]] = {}
    for key in _chosen(options):
        if options.again or key not in known or known[key].status == results.FAILED:
            known.pop(key, None)
            wanted.setdefault(key[0], []).append(key[1])
    jobs = measure.plan(wanted)
    minutes = measure.total_seconds(jobs) / 60
    total = f"{len(wanted)} cells in {len(jobs)} jobs: about {minutes:.1f} min"
    if options.dry_run:
        for cell, names in wanted.items():
            seconds = sum(contenders.expected_seconds(name, cell) for name in names)
            print(f"{seconds:5.1f} s  {str(cell.setup):26} {cell.call:28} {' '.join(names)}")
        print(total)
        return True
    build = _build(options)
    say(total)
    measure.check_programs(build, jobs)
    results.write(options.csv, known)
    try:
        return measure.run(build, jobs, options.csv, 60 * (options.minutes or math.inf))
    finally:
        results.write(options.csv, results.read(options.csv))


def _report(options: argparse.Namespace) -> bool:
    rows = summary.rows_of(results.read(options.csv))
    before, _, rest = options.md.read_text(encoding="utf-8").partition(_BEGIN)
    _, end, after = rest.partition(_END)
    if not end:
        raise MatrixError(f"{options.md} lacks the lines {_BEGIN} and {_END}")
    blocks = [before + _BEGIN, tables.markdown(rows), _END + after]
    if not options.no_plot:
        plot.draw(rows, options.svg)
        blocks.insert(1, f"![torus's speed over the best peer's]({options.svg.name})")
    options.md.write_text("\n\n".join(blocks), encoding="utf-8")
    return True


def main() -> int:
    options = _parse()
    try:
        return 0 if (_run if options.action == "run" else _report)(options) else 1
    except (MatrixError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
