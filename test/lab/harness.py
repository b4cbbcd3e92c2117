"""What the tests that raise a lab share."""

from __future__ import annotations

import csv
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["LAB_BUILD"])
LAB = str(BUILD / "tools/lab/torus-lab")
MPIRUN = os.environ["MPIRUN"]
HAS_ORTE = os.environ["OMPI_RELEASE"].startswith("4.")
PATIENCE = 120
TIMED_OUT = 124

Result = subprocess.CompletedProcess[str]

PAIR = "SwitchName=s Nodes=a,b\n"
TREE = """
SwitchName=left Nodes=a[0-2]
SwitchName=right Nodes=b[0-1]
SwitchName=top Switches=left,right
"""


def run(*words: str | Path, **options: Any) -> Result:
    options.setdefault("input", "")
    result = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE, **options)
    # Open MPI 5.0's mpirun says this when its child is quicker than it.
    result.stderr = re.sub(r".* setpgid\(.*\) failed in parent .*\n\0?", "", result.stderr)
    return result


def links(text: str) -> dict[tuple[str, str], dict[str, int]]:
    """The lab's CSV as {(from, to): {column: number}}."""
    return {
        (row.pop("from"), row.pop("to")): {name: int(value) for name, value in row.items()}
        for row in csv.DictReader(text.splitlines())
    }


class Case(unittest.TestCase):
    """Runs each test in an empty folder, where a lab's topology file is lab.conf."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(dir="/tmp")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def words(self, topology: str, options: str, *command: str) -> list[str]:
        Path("lab.conf").write_text(topology, encoding="utf-8")
        return [LAB, "run", "lab.conf", *options.split(), "--", *command]

    def lab(self, topology: str, options: str, *command: str, **settings: Any) -> Result:
        return run(*self.words(topology, options, *command), **settings)

    def output(self, topology: str, options: str, *command: str, **settings: Any) -> str:
        result = self.lab(topology, f"--quiet {options}", *command, **settings)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout


def unavailable(reason: str) -> None:
    """Call before skipping: CI is there to run these tests, so there a skip is a failure."""
    if os.environ.get("CI") == "true":
        raise AssertionError(reason)
    print(f"skipped: {reason}", file=sys.stderr)


def main(needs_lab: bool = True) -> None:
    if needs_lab and (check := run(LAB, "check")).returncode != 0:
        unavailable(check.stderr)
        sys.exit(77)
    unittest.main(verbosity=2)
