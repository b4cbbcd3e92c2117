"""The report and the choice of cells, from made-up results. Nothing is measured."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from torus_matrix import TOOL, cells

HEADER = (
    "cluster,order,congestion,op,bytes,contender,status,algorithm,"
    "iterations,median_seconds,min_seconds,max_seconds,bound_seconds,drops\n"
)


def cell(call: str, bound: float, **times: float | str) -> str:
    """Rows of the reference cluster, shuffled. A text stands for a status."""
    return "".join(
        f"reference,shuffled,cubic,{call},{name.replace('_', '-')},"
        + (f"{time},,,,,,{bound},\n" if isinstance(time, str) else f"ok,,3,{time},,,{bound},\n")
        for name, time in times.items()
    )


MADE_UP = (
    cell("alltoall,32768", 0.1, torus=9)  # a later row replaces it
    + cell("alltoall,32768", 0.1, default=1.6, forced=0.4, torus=0.2, torus_full=0.2, estimate=0.18)
    + cell("bcast,262144", 0.02, default=0.08, forced=0.08, mpich=0.02, torus=0.04)
    + cell("bcast,262144", 0.02, torus_full=0.04, estimate=0.03)
    + cell("bcast,8", 1e-6, default=0.001, torus=0.004)
    + cell("gather,32768", 0.04, default=0.048, forced="unavailable", torus=0.05)
    + cell("reduce,262144", 0.02, default=0.1, mpich="failed", torus="wrong")
)


class Matrix(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.csv, self.page = Path(folder.name, "m.csv"), Path(folder.name, "m.md")
        self.csv.write_text(HEADER + MADE_UP)
        shutil.copyfile(TOOL / "results.md", self.page)

    def matrix(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, TOOL / "matrix.py", *words, "--csv", self.csv]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=60)

    def report(self) -> str:
        done = self.matrix("report", "--no-plot", "--md", self.page)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.page.read_text(encoding="utf-8")

    def test_the_report_counts_and_lists(self) -> None:
        text = self.report()
        for expected in (
            "| **All** | 5 | 3 | 1 | 1 | 1 | 0.50 | 0.99 |",
            "| bcast 256 KiB | 20.0 | MPICH | 20.0 | 40.0 | **0.500** |\n\n### Slower",
            "| bcast 8 B † | 0.00 | Default | 1.00 | 4.00 | **0.250** |\n\n### Wrong",
            "| reduce 256 KiB | torus | wrong |",
            "| **All** | 2 | 4.00× | 8.00× | 2.00× | 4.00× |",
            "1 of 2 estimates are within 15%",
            "| bcast 256 KiB | 30.0 | 40.0 | -25% |",
        ):
            self.assertIn(expected, text)
        self.assertEqual(self.report(), text)

    def test_a_damaged_row_is_named(self) -> None:
        for row in ("reference,shuffled\n", cell("bcast,8", 0, torus=-1)):
            self.csv.write_text(HEADER + row)
            done = self.matrix("report", "--no-plot", "--md", self.page)
            self.assertEqual(done.returncode, 1)
            self.assertIn("m.csv:2: ", done.stderr)

    def test_a_run_takes_what_is_missing_or_failed(self) -> None:
        words = "run BUILD --dry-run --cluster reference --congestion cubic"
        words += " --op reduce --bytes 262144"
        cases = {"": "torus-full estimate forced mpich", "--again": "torus .* default .*"}
        for more, expected in cases.items():
            output = self.matrix(*words.split(), *more.split()).stdout
            self.assertRegex(output, rf"reduce 256 KiB +{expected}\n1 cells")

    def test_the_cells_cover_the_setups_and_collectives(self) -> None:
        everything = cells.all_cells()
        self.assertEqual(len({each.op for each in everything}), 15)
        for setup in cells.SETUPS:
            own = [each for each in everything if each.setup == setup]
            self.assertTrue(setup.cluster.path.is_file())
            self.assertLessEqual(set(cells.MAIN_OPS), {each.op for each in own})
        for cluster in cells.CLUSTERS:
            own = [each for each in everything if each.setup.cluster == cluster]
            self.assertIn(8, [each.size for each in own])
            self.assertTrue(0.44 < max(each.rough_bound for each in own) <= 0.5, cluster)


if __name__ == "__main__":
    unittest.main(verbosity=2)
