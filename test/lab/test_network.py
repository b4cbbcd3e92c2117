"""The emulated network: its figures, its counters and its isolation."""

import json
import os
import sys
from pathlib import Path

import harness
from harness import PAIR, TREE, links

TRAFFIC = (sys.executable, str(harness.HERE / "traffic.py"))
SBIN = 'PATH="$PATH:/usr/sbin:/sbin"; '


class Network(harness.Case):
    def test_bytes_count_on_their_path_and_nowhere_else(self) -> None:
        for options in ("--buffer 4MiB", "--unshaped"):
            with self.subTest(options):
                self.output(TREE, f"{options} --report r.csv", *TRAFFIC, "500000", "4", "1")
                report = links(Path("r.csv").read_text())
                self.assertEqual(len(report), 14)
                path = ["a1", "left", "top", "right", "b1"]
                for source, target in zip(path, path[1:]):
                    data, acks = report.pop((source, target)), report.pop((target, source))
                    self.assertGreaterEqual(data["bytes"], 500000 * 1514 / 1448)
                    self.assertGreaterEqual(data["packets"], 500000 / 1448)
                    self.assertEqual(data["drops"], 0)
                    self.assertTrue(0 < acks["bytes"] < 50000, acks)
                self.assertEqual({n for link in report.values() for n in link.values()}, {0})

    def test_incast_drops_at_the_receivers_port(self) -> None:
        script = '"$@" >/dev/null; "$TORUS_LAB" drops; sh -c "$TORUS_DROPS_COMMAND"'
        script += '; "$TORUS_LAB" counters'
        command = ("sh", "-c", script, "sh", *TRAFFIC, "300000", "0", "1", "2", "3", "4")
        result = self.lab("SwitchName=s Nodes=n[0-4]\n", "--rate 20Mbps --buffer 16KiB", *command)
        drops, again, counters = result.stdout.split("\n", 2)
        dropping = {link: row["drops"] for link, row in links(counters).items() if row["drops"]}
        self.assertEqual(dropping, {("s", "n0"): int(drops)})
        self.assertEqual(again, drops)
        self.assertRegex(result.stderr, rf"(?m)^s +n0 +\d+ +\d+ +{drops}$")

    def test_the_smallest_buffer_still_passes_traffic(self) -> None:
        self.output(PAIR, "--buffer 1514B --timeout 60", *TRAFFIC, "20000", "0", "1")

    def test_congestion_control_applies_at_both_ends(self) -> None:
        for options, name in (("", "cubic"), ("--congestion reno", "reno")):
            lines = self.output(PAIR, options, *TRAFFIC, "1000", "0", "1").split()
            self.assertEqual(lines[1:], [name, name])

    def test_missing_figures_are_filled_in(self) -> None:
        topology = """
            SwitchName=top Switches=mid,bare
            SwitchName=mid Switches=fast,heir HostLink=16Mbps Buffer=200kB
            SwitchName=fast Nodes=a HostLink=80Mbps Uplink=32Mbps Buffer=100kB
            SwitchName=heir Nodes=b
            SwitchName=bare Nodes=c
        """
        script = SBIN + "for n in 0 1 2 3 4; do tc -n switch$n -j -raw qdisc; done"
        result = self.lab(topology, "--quiet --rate 8Mbps --buffer 300kB", "sh", "-c", script)
        found = [
            {
                queue["dev"]: (queue["options"]["rate"] * 8e-6, queue["options"]["limit"] / 1e3)
                for queue in json.loads(line)
                if queue["kind"] == "tbf"
            }
            for line in result.stdout.splitlines()
        ]
        expected = [
            {"switch1": (80, 300), "switch4": (8, 300)},
            {"uplink": (80, 200), "switch2": (32, 200), "switch3": (16, 200)},
            {"uplink": (32, 100), "host0": (80, 100)},
            {"uplink": (16, 200), "host1": (16, 200)},
            {"uplink": (8, 300), "host2": (8, 300)},
        ]
        self.assertEqual(found, expected)

    def test_port_range(self) -> None:
        setting = "/proc/sys/net/ipv4/ip_local_port_range"
        self.assertEqual(self.output(PAIR, "--ports 4000-4009", "cat", setting), "4000\t4009\n")

    def test_the_only_route_is_to_the_labs_hosts(self) -> None:
        routes = json.loads(self.output(PAIR, "", "sh", "-c", SBIN + "ip -j route"))
        self.assertEqual([(r["dst"], r["dev"]) for r in routes], [("10.77.0.0/16", "eth0")])

    def test_switch_names_stay_text(self) -> None:
        for name, shown in (
            ("$(id>x)&`id>x`", "$(id>x)&`id>x`"),
            ("../../%s{0}'" + "é" * 20, "../../%s{0}'" + "é" * 20),
            ("@SUM(1)", "'@SUM(1)"),
        ):
            with self.subTest(name):
                result = self.lab(f"SwitchName={name} Nodes=a\n", "--report r.csv", "true")
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertIn(name, result.stderr)
                report = links(Path("r.csv").read_text(encoding="utf-8"))
                self.assertEqual(list(report), [("a", shown), (shown, "a")])
                self.assertEqual(sorted(os.listdir()), ["lab.conf", "r.csv"])


if __name__ == "__main__":
    harness.main()
