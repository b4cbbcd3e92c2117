"""Quantum ESPRESSO's pw.x, as Debian ships it, with and without torus."""

from __future__ import annotations

import re
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from . import TOOL, MatrixError, say
from .cells import HEADLINE
from .lab import TOPOLOGY, TORUS_OFF, Build

# ScaLAPACK would spread matrices of four bands over all ranks, and only add waiting.
_PROGRAM = ("pw.x", "-ndiag", "1")
_INPUT = TOOL / "silane.in"
_PSEUDOPOTENTIALS = Path("/usr/share/espresso/pseudo")
_PATIENCE = 300
_STOCK = "Open MPI"


@dataclass(frozen=True)
class Run:
    seconds: float  # of the whole lab, with mpirun's start
    energy: float  # Ry
    threshold: float  # Ry, to which pw.x was to converge
    iterations: int
    stats: list[str]


def _run(build: Build, settings: dict[str, str], log: Path) -> Run:
    command = [*build.lab(HEADLINE, "--timeout", str(_PATIENCE)), "mpirun", *_PROGRAM, "-in"]
    environment = {**build.environment(), **settings}
    environment.update(OMPI_MCA_coll_torus_stats="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory(dir=build.work) as folder, log.open("w") as output:
        shutil.copy(_INPUT, folder)
        start = time.monotonic()
        status = subprocess.call(
            [*command, _INPUT.name],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        seconds = time.monotonic() - start
    text = log.read_text(errors="replace")
    energy = re.search(r"^! +total energy += +(\S+) Ry", text, re.MULTILINE)
    threshold = re.search(r"convergence threshold += +(\S+)", text)
    iterations = re.search(r"convergence has been achieved in +(\d+)", text)
    if status != 0 or not (energy and threshold and iterations):
        raise MatrixError(f"pw.x gave no converged energy, and exit status {status}: see {log}")
    stats = re.findall(r"torus: stats .*", text)
    return Run(seconds, float(energy[1]), float(threshold[1]), int(iterations[1]), stats)


def _print_table(runs: dict[str, list[Run]]) -> None:
    stock = statistics.median(run.seconds for run in runs[_STOCK])
    print("| Collectives | Runs, s | Median, s | Speed | Total energy, Ry | Iterations |")
    print("|---|---|---|---|---|---|")
    for name, own in runs.items():
        median = statistics.median(run.seconds for run in own)
        times = ", ".join(f"{run.seconds:.1f}" for run in own)
        energies = ", ".join(sorted({f"{run.energy:.8f}" for run in own}))
        counts = ", ".join(sorted({str(run.iterations) for run in own}))
        speed = f"{stock / median:.2f}×"
        print(f"| {name} | {times} | {median:.1f} | {speed} | {energies} | {counts} |")


def compare(build: Build, rounds: int) -> bool:
    """Whether every run found the same energy, within the threshold of convergence."""
    if not shutil.which("pw.x") or not _PSEUDOPOTENTIALS.is_dir():
        raise MatrixError("install the packages quantum-espresso and quantum-espresso-data")
    ways = {
        _STOCK: TORUS_OFF,
        "torus, full file": {TOPOLOGY: str(HEADLINE.cluster.path)},
        "torus, plain file": {TOPOLOGY: str(build.plain_file(HEADLINE.cluster))},
    }
    runs: dict[str, list[Run]] = {name: [] for name in ways}
    for turn in range(rounds):
        for number, (name, settings) in enumerate(ways.items()):
            log = build.work / f"pw-{turn}-{number}.log"
            run = _run(build, settings, log)
            if any(" fallback " not in line for line in run.stats) != (name != _STOCK):
                raise MatrixError(f"{name}: the stats show that the wrong component ran: see {log}")
            say(f"{name}: {run.seconds:.1f} s")
            runs[name].append(run)
    _print_table(runs)
    for name, own in runs.items():
        if name != _STOCK:
            print(f"\n{name}:\n", *own[-1].stats, sep="\n    ")
    energies = [run.energy for own in runs.values() for run in own]
    spread, threshold = max(energies) - min(energies), runs[_STOCK][0].threshold
    verdict = "within" if spread <= threshold else "BEYOND"
    print(f"\nThe energies differ by {spread:.1e} Ry, {verdict} the threshold of {threshold:.0e}.")
    return spread <= threshold
