"""What torus is for: an Alltoall that overflows the switches under Open MPI loses nothing."""

import csv
import os
import re

import harness
from harness import BUILD, MPIRUN

# Under Open MPI, sixteen flows of 64 KiB meet in each uplink's queue of 64 KiB. The links are slow,
# so that the senders outrun them even on a busy machine.
CLUSTER = """
SwitchName=left  Nodes=a[0-3] HostLink=20Mbps Uplink=20Mbps Buffer=64KiB
SwitchName=right Nodes=b[0-3] HostLink=20Mbps Uplink=20Mbps Buffer=64KiB
SwitchName=top   Switches=left,right Buffer=64KiB
"""
BENCH = (str(BUILD / "tools/bench/torus-bench"), "--csv", "--settle", "0", "--warmup", "0")
PLUGIN = BUILD / "ompi/mca/coll/torus/.libs"


class Drops(harness.Case):
    def alltoall(self, contender: str) -> tuple[int, int, list[str]]:
        """The drops in the timed calls and in the whole lab, and the algorithms that torus ran."""
        environment = {name: value for name, value in os.environ.items() if "_torus_" not in name}
        environment["OMPI_MCA_mca_base_component_path"] = f"{PLUGIN}:SYSTEM_DEFAULT"
        options = "--quiet --order shuffled --timeout 100 --report links.csv"
        words = (MPIRUN, *BENCH, "--iterations", "2", "--contenders", contender, "alltoall:64K")
        result = self.lab(CLUSTER, options, *words, env=environment)
        self.assertEqual(result.returncode, 0, result.stderr)
        (row,) = csv.DictReader(result.stdout.splitlines())
        self.assertEqual(row["status"], "ok")
        with open("links.csv", encoding="utf-8") as report:
            total = sum(link["drops"] for link in harness.links(report.read()).values())
        return int(row["drops"]), total, re.findall(r"torus: stats alltoall (\w+)", result.stderr)

    def test_open_mpi_overflows_the_ports(self) -> None:
        timed, _, algorithms = self.alltoall("default")
        self.assertEqual(algorithms, [])
        self.assertGreater(timed, 0)

    def test_torus_drops_nothing(self) -> None:
        timed, total, algorithms = self.alltoall("torus")
        self.assertTrue(algorithms)
        self.assertNotIn("fallback", algorithms)
        self.assertEqual((timed, total), (0, 0))


if __name__ == "__main__":
    harness.main()
