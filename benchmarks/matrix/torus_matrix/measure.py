"""Groups the missing results into jobs, and runs them."""

from __future__ import annotations

import contextlib
import csv
import shlex
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import MatrixError, contenders, estimate, mpich, results, say
from .cells import Cell, Setup
from .contenders import DEFAULT, ESTIMATE, FORCED, FULL, HAN, MPICH, TORUS
from .lab import TOPOLOGY, TORUS_OFF, Build
from .results import UNAVAILABLE, WRONG, Key, Result

# What torus-bench calls those that it does not know by their own name.
_BENCH_NAMES = {FULL: "torus", HAN: "default", MPICH: "default"}


@dataclass(frozen=True)
class Job:
    """One start of torus-bench, in a lab of its own."""

    entrants: tuple[str, ...]
    cells: tuple[Cell, ...]

    @property
    def setup(self) -> Setup:
        return self.cells[0].setup

    def seconds_in(self, cell: Cell) -> float:
        return sum(contenders.expected_seconds(name, cell) for name in self.entrants)

    @property
    def seconds(self) -> float:
        start = 0 if ESTIMATE in self.entrants else contenders.JOB_SECONDS
        return start + sum(map(self.seconds_in, self.cells))

    def __str__(self) -> str:
        return f"{self.setup}: {' and '.join(self.entrants)}"


def plan(wanted: dict[Cell, list[str]]) -> list[Job]:
    """Keeps the cells' order. Those that can share a job do, so that they meet the same machine."""
    groups: dict[tuple[Setup, int], dict[tuple[str, ...], list[Cell]]] = {}
    for cell, names in wanted.items():
        shared = tuple(name for name in (DEFAULT, FORCED, TORUS) if name in names)
        group = groups.setdefault((cell.setup, cell.iterations), {})
        for entrants in filter(None, [shared, *((name,) for name in names if name not in shared)]):
            group.setdefault(entrants, []).append(cell)
    return [Job(who, tuple(cells)) for group in groups.values() for who, cells in group.items()]


def total_seconds(jobs: list[Job]) -> float:
    builds = any(MPICH in job.entrants for job in jobs)
    return sum(job.seconds for job in jobs) + builds * mpich.BUILD_SECONDS


def _command(build: Build, job: Job) -> list[str]:
    if MPICH in job.entrants:
        program = mpich.command(build)
    else:
        program = ("mpirun", str(build.file("tools/bench/torus-bench")))
    return [
        *build.lab(job.setup),
        *(*program, "--csv", "--topology", str(job.setup.cluster.path)),
        *("--contenders", ",".join(_BENCH_NAMES.get(name, name) for name in job.entrants)),
        *("--iterations", str(job.cells[0].iterations)),
        *("--learning", str(contenders.LEARNING_CALLS if TORUS in job.entrants else 0)),
        *(f"{cell.op}:{cell.size}" if cell.size else cell.op for cell in job.cells),
    ]


def _settings(build: Build, job: Job) -> dict[str, str]:
    if TORUS in job.entrants:
        return {TOPOLOGY: str(build.plain_file(job.setup.cluster))}
    if FULL in job.entrants:
        return {TOPOLOGY: str(job.setup.cluster.path)}
    return {**TORUS_OFF, **({"OMPI_MCA_coll_han_priority": "100"} if HAN in job.entrants else {})}


@contextlib.contextmanager
def _watched(process: subprocess.Popen[str], seconds: float) -> Iterator[None]:
    timer = threading.Timer(seconds, process.terminate)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _result(row: dict[str, str]) -> Result:
    segment = row["settings"].partition("segmentsize=")[2]
    suffix = f"/{int(segment) // 1024}K" if segment else ""
    return results.parse_result({**row, "algorithm": row["algorithm"] + suffix})


def _read_cells(process: subprocess.Popen[str], job: Job) -> Iterator[tuple[Key, Result]]:
    """Stops after the first cell that crashes or hangs."""
    assert process.stdout
    rows = csv.DictReader(line for line in process.stdout if line.count(",") > 10)
    for cell in job.cells:
        with _watched(process, 20 + 4 * job.seconds_in(cell)):
            found = {row["contender"]: row for _, row in zip(job.entrants, rows)}
        for name in job.entrants:
            row = found.get(_BENCH_NAMES.get(name, name))
            yield (cell, name), _result(row) if row else Result(results.FAILED)
        if len(found) < len(job.entrants):
            return


def _run_bench(build: Build, job: Job) -> Iterator[tuple[Key, Result]]:
    command = _command(build, job)
    path = build.work / "matrix.log"
    with path.open("a") as log:
        print(f"== {job}\n{shlex.join(command)}", file=log, flush=True)
        with subprocess.Popen(
            command,
            env={**build.environment(), **_settings(build, job)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as process:
            try:
                yield from _read_cells(process, job)
                # Over UCX's TCP, MPICH may never return from MPI_Finalize.
                if MPICH not in job.entrants:
                    process.wait(20)
            except subprocess.TimeoutExpired:
                say(f"{job}: THE JOB DID NOT END after its last cell: see {path}")
            finally:
                process.terminate()
    if process.returncode == 2:
        raise MatrixError(f"{job}: the command was refused: see {path}")


def _run_job(build: Build, job: Job) -> Iterator[tuple[Key, Result]]:
    if ESTIMATE in job.entrants:
        yield from (((cell, ESTIMATE), estimate.ask(build, cell)) for cell in job.cells)
        return
    left = list(job.cells)
    while left:
        for key, result in _run_bench(build, Job(job.entrants, tuple(left))):
            left = [cell for cell in left if cell != key[0]]
            yield key, result


def check_programs(build: Build, jobs: Iterable[Job]) -> None:
    """So that a run that nobody watches fails at its start."""
    for job in jobs:
        if ESTIMATE in job.entrants:
            build.file(estimate.PROGRAM)
        else:
            _command(build, job)


def run(build: Build, jobs: list[Job], path: Path, limit: float) -> bool:
    """Starts no job that should end after the limit, in seconds. Returns whether all went well."""
    start = time.monotonic()
    sound = True
    for number, job in enumerate(jobs):
        began = time.monotonic()
        if began - start + job.seconds > limit:
            say(f"out of time with {len(jobs) - number} jobs left: to go on, leave out --again")
            break
        for (cell, name), result in _run_job(build, job):
            results.append(path, (cell, name), result)
            # Only forcing is impossible for some collectives.
            if result.status == results.OK or (name, result.status) == (FORCED, UNAVAILABLE):
                continue
            say(f"{cell.setup}: {cell.call}: {name}: {result.status.upper()}")
            # A peer's wrong answer is a result like any other.
            sound = sound and name in contenders.PEERS and result.status == WRONG
        taken, rest = time.monotonic() - began, sum(job.seconds for job in jobs[number + 1 :])
        say(f"{job}: {taken:.0f} s (expected {job.seconds:.0f}), {rest / 60:.1f} min to go")
    return sound
