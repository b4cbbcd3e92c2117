"""Spines, parallel cables and bonds, each a path of its own; and labs that are slowed down."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import harness
from harness import MPIRUN, links

EXAMPLES = harness.HERE.parent.parent / "examples/topologies"
ECHO = (sys.executable, "-B", str(harness.HERE / "echo.py"))
TRAFFIC = (sys.executable, str(harness.HERE / "traffic.py"))
SBIN = 'PATH="$PATH:/usr/sbin:/sbin"; '

FABRIC = """
SwitchName=left Nodes=a HostLink=2x100Mbps Buffer=1MiB
SwitchName=right Nodes=b HostLink=2x100Mbps Buffer=1MiB
SwitchName=s Switches=left,right Buffer=1MiB
SwitchName=t Switches=left,right
"""
HOPS = (("a", "left[{}]"), ("left", "s[{}]"), ("s[{}]", "right"), ("right[{}]", "b"))


class Cables(harness.Case):
    def carried(self, size: int, connections: int) -> list[list[int]]:
        """The bytes on each cable of each hop from a to b."""
        self.output(FABRIC, "--report r.csv", *TRAFFIC, str(size), "1", *["0"] * connections)
        report = links(Path("r.csv").read_text())
        self.assertEqual(len(report), 16)
        return [[report[a.format(i), b.format(i)]["bytes"] for i in (0, 1)] for a, b in HOPS]

    def test_a_connection_keeps_to_one_path(self) -> None:
        for hop in self.carried(300000, 1):
            self.assertEqual(min(hop), 0)
            self.assertGreater(max(hop), 300000)

    def test_many_connections_use_every_path(self) -> None:
        bond, up, down, last = self.carried(2000, 40)
        self.assertGreater(min(bond + up + down + last), 2000)
        self.assertEqual(up, down, "what enters a spine leaves that spine")

    def test_drops_count_on_the_cable_that_overflows(self) -> None:
        topology = """
            SwitchName=left Nodes=a HostLink=100Mbps Uplink=2x10Mbps Buffer=8KiB
            SwitchName=right Nodes=b
        """
        command = ("sh", "-c", '"$@" >/dev/null; "$TORUS_LAB" drops', "sh", *TRAFFIC)
        drops = int(self.output(topology, "--report r.csv", *command, "100000", "1", "0"))
        report = links(Path("r.csv").read_text())
        self.assertGreater(drops, 0)
        self.assertEqual(sorted(report["left", f"top[{i}]"]["drops"] for i in (0, 1)), [0, drops])

    def test_mpirun_over_bonds_spines_and_sites(self) -> None:
        topology = FABRIC + "SwitchName=far Nodes=c Uplink=2x5Mbps\n"
        words = self.output(topology, "", MPIRUN, str(harness.BUILD / "test/lab/whereami")).split()
        self.assertEqual(sorted(words[::2]), ["a", "b", "c"])

    def test_unshaped_cables_are_one_bridged_link(self) -> None:
        trips = json.loads(self.output(FABRIC, "--unshaped --report r.csv", *ECHO, "2"))
        self.assertEqual(trips[0][1][0], 0)
        self.assertEqual(len(links(Path("r.csv").read_text())), 8)

    def test_slowdown_divides_rates_and_multiplies_delays(self) -> None:
        topology = (EXAMPLES / "fast.conf").read_text().replace("Uplink=50", "Uplink=2x25", 1)
        script = SBIN + 'tc -n switch1 -j -raw qdisc; "$@"; echo "$TORUS_LAB_SLOWDOWN"'
        script += '; cat "$OMPI_MCA_coll_torus_topology"'
        result = self.lab(topology, "--quiet --slowdown 500", "sh", "-c", script, "sh", *ECHO, "5")
        if "cannot emulate Latency" in result.stderr:
            harness.unavailable(result.stderr)
            self.skipTest("no delay")
        self.assertEqual(result.returncode, 0, result.stderr)
        queues, trips, slowdown, file = result.stdout.split("\n", 3)
        shapers = [queue["options"] for queue in json.loads(queues) if queue["kind"] == "tbf"]
        self.assertEqual([(s["rate"] * 8, s["limit"]) for s in shapers], [(50e6, 1 << 20)] * 6)
        # wirefilter may let a frame go up to a millisecond early, on each of two links.
        self.assertGreaterEqual(json.loads(trips)[0][4][1], 0.008)
        self.assertEqual((slowdown, file), ("500", topology))

    def test_slowdown_makes_no_sites(self) -> None:
        topology = "SwitchName=l Nodes=a Latency=10us\nSwitchName=r Nodes=b\n"
        result = self.lab(topology, "--quiet --slowdown 100", *ECHO, "2")
        if "cannot emulate Latency" in result.stderr:
            self.skipTest("no delay")
        self.assertEqual(json.loads(result.stdout)[0][1][0], 0)


if __name__ == "__main__":
    harness.main()
