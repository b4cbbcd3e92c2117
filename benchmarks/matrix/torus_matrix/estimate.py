"""What torus-plan expects of a cell."""

from __future__ import annotations

import csv
import functools
import subprocess

from . import MatrixError
from .cells import Cell, Setup
from .lab import HOSTFILE, Build
from .results import OK, Result

PROGRAM = "tools/plan/torus-plan"


def _output(*words: str) -> list[str]:
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode != 0:
        raise MatrixError(done.stderr.strip() or f"{words[0]} failed")
    return done.stdout.splitlines()


@functools.cache
def _hosts_of_ranks(build: Build, setup: Setup) -> str:
    return ",".join(_output(*build.lab(setup), "cat", HOSTFILE))


def ask(build: Build, cell: Cell) -> Result:
    lines = _output(
        *(str(build.file(PROGRAM)), cell.op, "--csv", "--bytes", str(cell.size)),
        *("--topology", str(cell.setup.cluster.path)),
        *("--hosts", _hosts_of_ranks(build, cell.setup)),
    )
    for row in csv.DictReader(lines):
        if row["chosen"] == "1":
            seconds, bound = float(row["estimate_seconds"]), float(row["bound_seconds"])
            return Result(OK, row["algorithm"], seconds=seconds, bound=bound)
    raise MatrixError(f"{cell.setup}: {cell.call}: torus-plan chose nothing")
