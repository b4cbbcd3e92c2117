"""The plug-in takes its topology from the first source that the site has."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

import harness
import jobs
from jobs import HOSTS, TREE, app, mca

# Each source describes another number of switches, so that the verbose line shows which was used.
FOUR_LEAVES = "".join(f"SwitchName=under-{host} Nodes={host}\n" for host in HOSTS)
ADDRESSES = dict(zip(HOSTS, ("s[1-2].a.alpha0", "s[1-2].a.alpha1", "s[1-2].b.beta0", "s[1-2].c.beta1")))


def addressed(addresses: Mapping[str, str]) -> dict[str, str]:
    pattern = "SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node"
    return {host: f"SLURM_TOPOLOGY_ADDR='{value}' {pattern}" for host, value in addresses.items()}


class Search(jobs.Case):
    def setUp(self) -> None:
        super().setUp()
        for folder in ("etc", "slurm"):
            Path(folder).mkdir()

    def start(self, variables: Mapping[str, str] = {}, named: str = "") -> jobs.Job:
        shared = (
            f"OPAL_SYSCONFDIR='{os.getcwd()}/etc' SLURM_CONF='{os.getcwd()}/slurm/slurm.conf' "
            f"OMPI_MCA_coll_torus_topology='{named}'"
        )
        shell = {host: f"export {shared} {variables.get(host, '')}" for host in HOSTS}
        words = jobs.each_host(dict.fromkeys(HOSTS, TREE), shell)
        return self.mpirun(*mca(coll_torus_stats=1, coll_torus_verbose=1), *words, *app())

    def assert_uses(self, job: jobs.Job, switches: int, source: str) -> None:
        self.assert_ran(job)
        self.assert_says(job, f"4 hosts under {switches} switch(es)?, from .*{source}$")

    def test_each_source_comes_before_the_next(self) -> None:
        self.assert_uses(self.start(), 1, "no topology file")
        Path("slurm/topology.conf").write_text(TREE)
        self.assert_uses(self.start(), 3, "slurm/topology.conf")
        self.assert_uses(self.start(addressed(ADDRESSES)), 4, "SLURM_TOPOLOGY_ADDR")
        Path("etc/torus-topology.conf").write_text(FOUR_LEAVES)
        self.assert_uses(self.start(addressed(ADDRESSES)), 5, "etc/torus-topology.conf")
        self.assert_uses(self.start(addressed(ADDRESSES), "site.conf"), 3, "site.conf")

    def test_a_named_file_that_is_missing_ends_the_search(self) -> None:
        Path("slurm/topology.conf").write_text(TREE)
        job = self.start(addressed(ADDRESSES), "absent.conf")
        self.assert_ran(job, [])
        self.assert_warning(job, "absent.conf: No such file")

    def test_addresses_need_no_sound_file(self) -> None:
        Path("slurm/topology.conf").write_text("RingName=r Nodes=alpha[0-1]\n")
        self.assert_uses(self.start(addressed(ADDRESSES)), 4, "SLURM_TOPOLOGY_ADDR")

    def test_addresses_count_only_if_every_host_has_its_own(self) -> None:
        Path("slurm/topology.conf").write_text(TREE)
        all_but_one = addressed({host: ADDRESSES[host] for host in HOSTS[:-1]})
        forwarded = addressed(dict.fromkeys(HOSTS, ADDRESSES["alpha0"]))
        with_the_name = {host: f"{text} SLURMD_NODENAME=alpha0" for host, text in forwarded.items()}
        for variables in (all_but_one, forwarded, with_the_name):
            self.assert_uses(self.start(variables), 3, "slurm/topology.conf")

    def test_slurm_ignores_the_file_beside_a_yaml_one(self) -> None:
        Path("slurm/topology.conf").write_text(TREE)
        Path("slurm/topology.yaml").write_text("- topology: all\n  flat: true\n")
        self.assert_uses(self.start(), 1, "no topology file")

    def test_slurms_file_may_list_node_names(self) -> None:
        Path("slurm/topology.conf").write_text(TREE.replace("Nodes=", "Nodes=node-"))
        names = {host: f"SLURMD_NODENAME=node-{host}" for host in HOSTS}
        self.assert_uses(self.start(names), 3, "slurm/topology.conf")


if __name__ == "__main__":
    harness.main()
