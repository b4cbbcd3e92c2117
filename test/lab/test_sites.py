"""Sites: their subnets, their routers, and the delay between them."""

from __future__ import annotations

import json
import os
import sys
from ipaddress import IPv4Interface
from pathlib import Path

import harness
from harness import MPIRUN, links

EXAMPLES = harness.HERE.parent.parent / "examples/topologies"
ECHO = (sys.executable, "-B", str(harness.HERE / "echo.py"))
TRAFFIC = (sys.executable, str(harness.HERE / "traffic.py"))
WHEREAMI = str(harness.BUILD / "test/lab/whereami")
SBIN = 'PATH="$PATH:/usr/sbin:/sbin"; '

# The switch "near" just fails to be a site, by either rule.
NESTED = """
SwitchName=top Switches=slow,near,far HostLink=100Mbps
SwitchName=slow Switches=plain,inner Uplink=10Mbps
SwitchName=plain Nodes=s[0-1]
SwitchName=inner Nodes=i Uplink=10Mbps
SwitchName=near Nodes=n Uplink=11Mbps Latency=999us
SwitchName=far Nodes=f Latency=1ms
"""
NESTED_SITES = dict(s0={"slow"}, s1={"slow"}, i={"slow", "inner"}, n=set[str](), f={"far"})

DISTANT = """
SwitchName=left Nodes=a Latency=20ms
SwitchName=right Nodes=b Latency=5ms
SwitchName=top Switches=left,right
"""


class Sites(harness.Case):
    def delayed(self, topology: str, options: str, *command: str) -> str:
        result = self.lab(topology, f"--quiet {options}", *command)
        if "cannot emulate Latency" in result.stderr:
            harness.unavailable(result.stderr)
            self.skipTest("no delay")
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_each_site_is_a_subnet_behind_a_router(self) -> None:
        script = SBIN + 'for n in 0 1 2 3 4; do ip -n host$n -br address show eth0; done; "$@"'
        script = 'cut -d" " -f2 /etc/hosts | xargs; ' + script
        output = self.output(NESTED, "--unshaped", "sh", "-c", script, "sh", *ECHO, "5")
        names, *addresses, trips = output.splitlines()
        sites = [NESTED_SITES[name] for name in names.split()[1:]]
        subnets = [IPv4Interface(line.split()[2]).network for line in addresses]
        self.assertEqual(
            [[a.overlaps(b) for b in subnets] for a in subnets],
            [[a == b for b in sites] for a in sites],
        )
        self.assertEqual(
            [[routers for routers, _ in row] for row in json.loads(trips)],
            [[len(a ^ b) for b in sites] for a in sites],
        )

    def test_latency_delays_each_way(self) -> None:
        trips = json.loads(self.delayed(DISTANT, "", *ECHO, "2"))
        # wirefilter may let a frame go up to a millisecond early.
        self.assertGreaterEqual(trips[0][1][1], 0.019 + 0.004)
        self.assertGreaterEqual(trips[1][0][1], 0.019 + 0.004)

    def test_bytes_count_on_the_slow_links_and_off_their_path_nowhere(self) -> None:
        for name, receiver, host in (("three-sites", "3", "b0"), ("distant-sites", "5", "b1")):
            with self.subTest(name):
                topology = (EXAMPLES / f"{name}.conf").read_text()
                self.delayed(topology, "--report r.csv", *TRAFFIC, "100000", receiver, "1")
                report = links(Path("r.csv").read_text())
                path = ["a1", "siteA", "top", "siteB", host]
                for source, target in zip(path, path[1:]):
                    data, acks = report.pop((source, target)), report.pop((target, source))
                    self.assertGreaterEqual(data["bytes"], 100000 * 1514 / 1448)
                    self.assertTrue(0 < acks["bytes"] < 20000, acks)
                self.assertEqual({n for link in report.values() for n in link.values()}, {0})

    def test_mpirun_across_sites(self) -> None:
        words = self.delayed(NESTED, "", MPIRUN, WHEREAMI).split()
        self.assertEqual(sorted(words[::2]), sorted(NESTED_SITES))

    def without_netem(self, topology: str) -> harness.Result:
        """Runs a lab whose tc lacks netem, and whose wirefilter fails."""
        no_netem = 'input=$(cat); case $input in *netem*) exit 1 ;; esac; echo "$input" | tc "$@"'
        for name, script in (("tc", SBIN + no_netem), ("wirefilter", "echo no plug >&2; exit 1")):
            Path(name).write_text(f"#!/bin/sh\n{script}\n")
            os.chmod(name, 0o755)
        environment = {**os.environ, "PATH": f"{os.getcwd()}:{os.environ['PATH']}"}
        return self.lab(topology, "--quiet", "echo", "ran", env=environment)

    def test_a_wirefilter_that_fails_is_quoted(self) -> None:
        result = self.without_netem(DISTANT)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        has_tun = os.access("/dev/net/tun", os.R_OK | os.W_OK)
        self.assertIn("failed: no plug" if has_tun else "cannot open /dev/net/tun", result.stderr)

    def test_a_latency_too_short_for_wirefilter_is_left_out_with_a_warning(self) -> None:
        result = self.without_netem(DISTANT.replace("ms", "us"))
        self.assertEqual((result.returncode, result.stdout), (0, "ran\n"))
        self.assertIn("that of 'left' to 0ms", result.stderr)


if __name__ == "__main__":
    harness.main()
