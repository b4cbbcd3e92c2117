"""collect and discover rebuild a network, and say what they could not place."""

from __future__ import annotations

from pathlib import Path
from typing import Iterable

import cases
from campus import COMMUNITY, PASSPHRASES, Machine, Result, random_tree, run
from cases import TOPO

Links = set[frozenset[str]]

TREE = {"left": "top", "right": "top", "a0": "left", "a1": "left", "b0": "right", "b1": "right"}


def links_of(parents: dict[str, str]) -> Links:
    """Without direction, since no cable tells which switch is the top one."""
    return {frozenset(pair) for pair in parents.items()}


class Discover(cases.CampusCase):
    def records(self, machines: Iterable[Machine]) -> list[Path]:
        paths = []
        for machine in machines:
            paths.append(machine.folder / "record.json")
            paths[-1].write_text(self.succeeds(cases.collect(machine)))
        return paths

    def discover(self, machines: Iterable[Machine], *words: str | Path) -> Result:
        return run(TOPO, "discover", *self.records(machines), *words)

    def over_snmp(self, version: str, *words: str) -> Result:
        switches = [f"--switch={switch.address}" for switch in self.campus.switches]
        credentials = self.campus.credentials(version)
        result = self.discover(self.campus.hosts, *switches, "--credentials", credentials, *words)
        for secret in (COMMUNITY, *PASSPHRASES):
            self.assertNotIn(secret, result.stdout + result.stderr)
        return result

    def save(self, result: Result, name: str = "found.conf") -> Path:
        path = self.campus.folder / name
        path.write_text(self.succeeds(result))
        return path

    def paths(self, result: Result) -> dict[str, list[str]]:
        """The switches above each host, from the top."""
        text = self.succeeds(run(TOPO, "show", "--format", "paths", self.save(result)))
        return {host: path.split("/")[1:] for host, path in map(str.split, text.splitlines())}

    def links(self, result: Result) -> Links:
        return {
            frozenset(pair)
            for host, path in self.paths(result).items()
            for pair in zip(path, [*path[1:], host])
        }

    def assert_reported(self, result: Result, name: str) -> None:
        self.assertIn(name, result.stderr)
        self.assertIn(name, "".join(line for line in result.stdout.splitlines() if line[:1] == "#"))

    def rebuild(self, seed: int, switches: int, hosts: int) -> None:
        tree = random_tree(seed, switches, hosts)
        self.campus.grow(tree)
        self.campus.start(snmp=self.campus.switches)
        for way, result in (
            ("records", self.discover(self.campus.machines.values())),
            ("SNMP v2c", self.over_snmp("2c")),
            ("SNMP v3", self.over_snmp("3")),
        ):
            with self.subTest(way):
                self.assertEqual(self.links(result), links_of(tree), result.stdout)
                self.assertIn("HostLink=10Gbps", result.stdout)
                self.assertEqual(result.stderr, "")

    def test_one_switch(self) -> None:
        self.rebuild(seed=1, switches=1, hosts=3)

    def test_a_small_tree(self) -> None:
        self.rebuild(seed=2, switches=5, hosts=8)

    def test_a_large_tree(self) -> None:
        self.rebuild(seed=3, switches=9, hosts=16)

    def test_diff_names_a_moved_cable(self) -> None:
        self.campus.grow(TREE)
        self.campus.start()
        machines = self.campus.machines
        before = self.save(self.discover(machines.values()), "before.conf")
        self.campus.move(machines["a1"], "eth0", machines["right"])
        self.campus.settle()
        result = self.discover(machines.values())
        self.assertEqual(self.links(result), links_of({**TREE, "a1": "right"}))
        changes = run(TOPO, "diff", before, self.save(result)).stdout
        self.assertRegex(changes, "a1.*left.*right")
        self.assertNotRegex(changes, "a0|b0|b1")

    def test_a_switch_that_does_not_answer(self) -> None:
        self.campus.grow(TREE)
        silent = self.campus.machines["top"]
        self.campus.start(snmp=[switch for switch in self.campus.switches if switch is not silent])
        result = self.over_snmp("2c", "--timeout", "1")
        self.assert_reported(result, silent.address)
        self.assertEqual(self.links(result), links_of(TREE), "its neighbours know its cables")

    def test_a_switch_without_lldp(self) -> None:
        self.campus.switch("right", lldp=False)
        self.campus.grow(TREE)
        self.campus.start()
        result = self.discover(m for m in self.campus.machines.values() if m.name != "right")
        leaves = {host: path[-1] for host, path in self.paths(result).items()}
        self.assertEqual(leaves, {"a0": "left", "a1": "left"})
        self.assert_reported(result, "b0")
        self.assert_reported(result, "b1")

    def test_a_host_without_lldp(self) -> None:
        mute = self.campus.host("b1", lldp=False)
        self.campus.grow(TREE)
        self.campus.start()
        result = self.discover(self.campus.machines.values())
        self.assertEqual(self.links(result), links_of(TREE) - links_of({"b1": "right"}))
        self.assert_reported(result, "b1")

        # Once it has sent a frame, the forwarding tables give it away.
        mute.broadcast()
        self.assertEqual(self.links(self.discover(self.campus.machines.values())), links_of(TREE))


if __name__ == "__main__":
    cases.main("jansson", "nl-3", "lldpctl", "netsnmp")
