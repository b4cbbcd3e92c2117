"""The emulated clusters, and how each is raised."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from . import SOURCE, TOOL

_EXAMPLES = SOURCE / "examples/topologies"
_FAST = (_EXAMPLES / "fast.conf", 2, 4, 1, 50, 100, ("--slowdown", "500"))


@dataclass(frozen=True)
class Cluster:
    """The figures repeat the file's, as the lab runs it. They only choose sizes and jobs."""

    name: str
    path: Path
    leaves: int
    hosts_per_leaf: int
    ranks_per_host: int
    host_mbps: float
    uplink_mbps: float
    lab_options: tuple[str, ...] = ()
    wiring: Path | None = None  # what the lab raises, if jobs are told less

    @property
    def ranks(self) -> int:
        return self.leaves * self.hosts_per_leaf * self.ranks_per_host

    @property
    def is_shaped(self) -> bool:
        return "--unshaped" not in self.lab_options


CLUSTERS = {
    cluster.name: cluster
    for cluster in (
        Cluster("site", _EXAMPLES / "site.conf", 2, 2, 4, 200, 400),
        Cluster("spines", _EXAMPLES / "spines.conf", 4, 4, 1, 50, 200),
        Cluster("fast", *_FAST),
        Cluster("fast-hosts", *_FAST, TOOL / "fast-hosts.conf"),
        Cluster("one-switch", _EXAMPLES / "one-switch.conf", 1, 16, 1, 100, 100),
        Cluster("unshaped", TOOL / "two-hosts.conf", 1, 2, 1, 25e3, 25e3, ("--unshaped",)),
        Cluster("odd", TOOL / "odd.conf", 3, 2, 3, 120, 160),
        Cluster("reference", _EXAMPLES / "reference.conf", 4, 4, 1, 100, 100),
        Cluster("two-leaves", _EXAMPLES / "two-leaves.conf", 2, 4, 2, 100, 100),
    )
}
