"""Programs as Debian ships them, with torus forced to run every call that it can."""

import re
import shutil
from pathlib import Path

import harness
import jobs
from jobs import CALLS, mca

FORCED = mca(coll_torus_force=1, coll_torus_stats=1)
SYSTEM_PYTHON = "/usr/bin/python3"

# hpcc ignores two lines, then takes the first word of each. The rest is HPL's usual set-up.
HPL_INPUT = {
    "output": "HPL.out 8",
    "orders": "1 256",
    "block sizes": "1 32",
    "grids": "0 1 2 2",
    "threshold": "16.0",
    "panel factorisation": "1 2 1 4 1 2 1 1",
    "broadcast and look-ahead": "1 1 1 1",
    "swapping": "2 64 0 0 1 8",
    "no further sizes for PTRANS": "- 0 - 0 -",
}


class Programs(jobs.Case):
    def require(self, package: str, is_installed: object) -> None:
        if not is_installed:
            harness.unavailable(f"install the package {package}")
            self.skipTest(package)

    def run_forced(self, *command: str) -> jobs.Job:
        job = self.mpirun(*FORCED, *command, lab="--order dealt")
        self.assertEqual(job.status, 0, job)
        self.assertEqual([line for line in job.messages if "torus" in line], [])
        self.assertEqual(set(job.calls(handed_on=True)) & set(CALLS), set(), job)
        return job

    def test_hpcc(self) -> None:
        self.require("hpcc", shutil.which("hpcc"))
        words = ["-", "-", *" ".join(HPL_INPUT.values()).split()]
        Path("hpccinf.txt").write_text("".join(f"{word}\n" for word in words))
        job = self.run_forced("hpcc")
        report = Path("hpccoutf.txt").read_text()
        figures = dict(re.findall(r"(?m)^(\w+)=(.*)$", report))
        self.assertEqual((figures["Success"], figures["HPL_N"]), ("1", "256"), report)
        # These two are the users of Alltoall, and Success=1 tolerates some errors in them.
        self.assertLess(float(figures["MPIFFT_maxErr"]), 1e-12)
        self.assertEqual(figures["MPIRandomAccess_Errors"], "0")
        self.assertGreater(job.calls()["alltoall"], 0, job)

    def test_mpi4py(self) -> None:
        found = harness.run("env", SYSTEM_PYTHON, "-c", "import mpi4py").returncode == 0
        self.require("python3-mpi4py", found)
        script = Path(__file__).with_name("mpi4py_app.py")
        job = self.run_forced(SYSTEM_PYTHON, "-B", "-m", "mpi4py", str(script))
        self.assert_right(job)
        self.assertLessEqual(set(CALLS), set(job.calls()), job)

    def test_scalapack(self) -> None:
        folders = list(Path("/usr/lib").glob("*/scalapack/openmpi-tests"))
        self.require("scalapack-mpi-test", folders)
        for program, data in (("xdbrd", "BRD.dat"), ("xchrd", "HRD.dat"), ("xshrd", "HRD.dat")):
            with self.subTest(program):
                shutil.copy(folders[0] / data, ".")
                job = self.run_forced(str(folders[0] / program))
                self.assertRegex(job.stdout, r" [1-9]\d* tests completed and passed")
                self.assertRegex(job.stdout, r" 0 tests completed and failed")
                self.assertGreater(job.calls()["bcast"], 0, job)


if __name__ == "__main__":
    harness.main()
