"""The command line and the jobs of first_calls.py."""

from __future__ import annotations

import argparse
import csv
import re
import time
from collections.abc import Iterator
from pathlib import Path

from . import BenchmarkError, add_names, cells, figures, lab, positive, say
from .cells import Cell
from .clusters import CLUSTERS
from .figures import CONTROL, FORCED, HAN, PEERS, Row, Sample, Table
from .lab import DEFAULT, NO_FILE, PLAIN, TORUS, Build, Lab

_LEARNING_CALLS = 20
_CONTENDERS = [DEFAULT, *TORUS, *PEERS, CONTROL]


def read_size(text: str) -> int | str:
    if text == cells.LARGEST:
        return text
    found = re.fullmatch("([1-9][0-9]*)([KM]?)", text)
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 8, 32K or 2M")
    return int(found[1]) << {"": 0, "K": 10, "M": 20}[found[2]]


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time first calls with and without torus.")
    add = parser.add_argument
    lab.add_build_options(parser)
    usual = [name for name in CLUSTERS if name not in ("two-leaves", "fast-hosts")]
    add_names(parser, "--cluster", list(CLUSTERS), usual)
    add_names(parser, "--op", cells.OPS, cells.OPS)
    add_names(parser, "--contender", _CONTENDERS, [DEFAULT, PLAIN, NO_FILE])
    add("--size", nargs="+", type=read_size, help="such as 8, 32K or largest (five for each call)")
    add("--only", choices=("small", "large"), help="the cells that share a job, or the others")
    add("--jobs", type=positive, default=5, metavar="N", help="for each median (5)")
    add("--calls", type=positive, default=10, metavar="N", help="that are timed together (10)")
    add("--later", action="store_true", help=f"time as many after call {_LEARNING_CALLS}")
    add("--csv", type=Path, metavar="FILE", help="write every job's figures")
    add("--markdown", type=Path, metavar="FILE", help="write the tables and the missed targets")
    add("--dry-run", action="store_true", help="print the cells of each job")
    return parser.parse_args()


def _calls_before_later(options: argparse.Namespace) -> int:
    return max(_LEARNING_CALLS, int(options.calls)) if options.later else 0


def _plan(options: argparse.Namespace, name: str) -> list[list[Cell]]:
    calls = options.calls + _calls_before_later(options)
    chosen = [
        cell
        for cell in cells.choose(CLUSTERS[name], options.op, options.size)
        if options.only != ("large" if cell.can_share(calls) else "small")
    ]
    return cells.into_jobs(chosen, calls)


def _sample(line: dict[str, str], cell: Cell, algorithm: str) -> Sample:
    def number(column: str) -> float | None:
        return float(line[column]) if line.get(column) else None

    first = number("median_seconds")
    return Sample(
        line["status"],
        first,
        first if line["contender"] == FORCED else number("later_seconds"),
        number("bound_seconds") if cell.cluster.is_shaped else None,
        int(line["drops"]) if line["drops"] else None,
        f"forced {line['algorithm']}" if line["algorithm"] else algorithm,
    )


def _bench_words(options: argparse.Namespace, contender: str, job: list[Cell]) -> list[str]:
    kind = "torus" if contender in TORUS else FORCED if contender == FORCED else DEFAULT
    words = ["--csv", "--contenders", kind, "--first", str(options.calls)]
    # The forced algorithm is timed after its trials, so its first calls are later ones.
    if options.later and contender != FORCED:
        words += ["--later", str(_calls_before_later(options))]
    if not job[0].cluster.is_shaped:
        words += ["--drops-command=", "--settle", "0"]
    return [*words, "--topology", str(job[0].cluster.path), *(f"{c.op}:{c.size}" for c in job)]


def _run_job(
    site: Lab, options: argparse.Namespace, contender: str, job: list[Cell], turn: int
) -> Iterator[Sample]:
    """A sample for each cell."""
    name = f"{site.cluster.name}-{job[0].op}-{job[0].size}-{contender}-{turn + 1}.log"
    calls = options.calls + _calls_before_later(options) + 50 * (contender == FORCED)
    outcome = site.mpirun(
        contender,
        [str(site.build.file("tools/bench/torus-bench")), *_bench_words(options, contender, job)],
        site.build.work / name,
        60 + calls * sum(0.3 + 20 * cell.rough_bound for cell in job),
        **({"OMPI_MCA_coll_han_priority": "100"} if contender == HAN else {}),
        # Counting is not the default, and shows in small calls. One job names the algorithms.
        OMPI_MCA_coll_torus_stats=str(int(turn == 0)),
    )
    return read_samples(outcome, job)


def read_samples(outcome: lab.Outcome, job: list[Cell]) -> Iterator[Sample]:
    """A sample for each cell, from a job of torus-bench --csv."""
    if outcome.status == 2:
        raise BenchmarkError(f"torus-bench refused the job: see {outcome.log}")
    text = (line for line in outcome.text.splitlines() if re.match(r"\w+,(bytes|\d+),", line))
    lines = {(line["op"], line["bytes"]): line for line in csv.DictReader(text)}
    stats = lab.algorithms(outcome.text)
    if outcome.status != 0:
        say(f"A JOB FAILED with status {outcome.status}: see {outcome.log}")
    # A job that fails with no wrong result has crashed or hung, if only at its end.
    is_sound = outcome.status == 0 or any(line["status"] == "wrong" for line in lines.values())
    for cell in job:
        line = lines.get((cell.op, str(cell.size)))
        # The stats are sums over the job's sizes.
        used = stats.get(cell.op, {})
        is_alone = sum(other.op == cell.op for other in job) == 1
        algorithm = ("+" if is_alone else " or ").join(used)
        yield _sample(line, cell, algorithm) if line and is_sound else Sample("failed")


def _measure(site: Lab, options: argparse.Namespace, table: Table, job: list[Cell]) -> list[Row]:
    rows = [Row(cell) for cell in job]
    # With one rank a host, han hands every call to the default.
    names = [name for name in table.contenders if name != HAN or site.cluster.ranks_per_host > 1]
    for turn in range(options.jobs):
        for name in names:
            for row, sample in zip(rows, _run_job(site, options, name, job, turn)):
                row.samples.setdefault(name, []).append(sample)
    return rows


def _save(options: argparse.Namespace, build: Build, table: Table, rows: list[Row]) -> None:
    method = (
        f"Emulated by torus-lab, on Open MPI {build.release}, with ranks in {build.order} order."
        f" A time is the mean of a job's first {options.calls} calls, and the median of"
        f" {options.jobs} job{'s' * (options.jobs > 1)}."
    )
    ordered = sorted(
        rows,
        key=lambda row: (
            options.cluster.index(row.cell.cluster.name),
            cells.OPS.index(row.cell.op),
            row.cell.size,
        ),
    )
    if options.csv:
        figures.write_csv(options.csv, ordered)
    if options.markdown:
        figures.write_markdown(options.markdown, method, table, ordered)


def main() -> bool:
    """Whether every job ran and was right. A missed target is a result like any other."""
    options = _parse()
    plans = {name: jobs for name in options.cluster if (jobs := _plan(options, name))}
    if not plans:
        raise BenchmarkError("no cell fits these options")
    if options.dry_run:
        for name, jobs in plans.items():
            print(*(f"{name}: {', '.join(map(str, job))}" for job in jobs), sep="\n")
        return True
    build = Build(options)
    contenders = [name for name in _CONTENDERS if name in options.contender]
    table = Table(contenders, options.later)
    rows: list[Row] = []
    _save(options, build, table, rows)  # so that a bad path is reported now
    print(table.legend)
    for name, jobs in plans.items():
        start = time.monotonic()
        heading = table.line(Row(jobs[0][0]), is_heading=True)
        print(f"\n{name}, Open MPI {build.release}\n{heading}", flush=True)
        with lab.raised(build, CLUSTERS[name]) as site:
            for job in jobs:
                done = _measure(site, options, table, job)
                print(*map(table.line, done), sep="\n", flush=True)
                rows += done
                _save(options, build, table, rows)
        say(f"{name} took {time.monotonic() - start:.0f} s")
    print("", *figures.summary(rows), sep="\n")
    return not any(row.failures() for row in rows)
