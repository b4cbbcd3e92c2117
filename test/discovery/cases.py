"""What the tests of collect and discover share."""

from __future__ import annotations

import json
import os
import unittest
from pathlib import Path
from typing import Any

import campus
from campus import Machine, Result

TOPO = os.environ["TORUS_TOPO"]

Record = dict[str, Any]


def collect(machine: Machine, *words: str | Path) -> Result:
    """Asks the machine's lldpd, or goes without if it has none."""
    lldp = f"--lldp-socket={machine.lldp_socket}" if machine.speaks_lldp else "--no-lldp"
    kind = ["--switch"] if machine.is_switch else []
    return campus.run(*machine.inside(TOPO, "collect", lldp, *kind, *words))


class Case(unittest.TestCase):
    maxDiff = None

    def succeeds(self, result: Result) -> str:
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def record(self, result: Result) -> Record:
        record: Record = json.loads(self.succeeds(result))
        return record

    def ports(self, result: Result) -> dict[str, Record]:
        return {port.pop("name"): port for port in self.record(result)["interfaces"]}

    def fails(self, result: Result, pattern: str, status: int = 1) -> None:
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertRegex(result.stderr, pattern)


class CampusCase(Case):
    def setUp(self) -> None:
        self.campus = campus.Campus()
        self.addCleanup(self.campus.close)


def main(*libraries: str, needs_campus: bool = True) -> None:
    """Runs the tests if torus-topo was built with these libraries."""
    built = os.environ["TORUS_BACK_ENDS"].split()
    for library in libraries:
        if f"-l{library}" not in built:
            campus.unavailable(f"torus-topo was built without lib{library}")
    if needs_campus:
        campus.isolate()
    unittest.main(verbosity=2)
