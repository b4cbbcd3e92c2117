"""The cluster to emulate: a topology file's tree with every figure filled in, and rank orders."""

from __future__ import annotations

import itertools
import json
import os
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from . import LabError

MAX_HOSTS = 256
MAX_SWITCHES = 256
MAX_RANKS_PER_HOST = 256
MAX_CABLES = 64
MAX_SLOWDOWN = 100_000
FRAME = 1514
MIN_RATE, MAX_RATE = 1e4, 1e13
RATES = "10kbps and 10Tbps"
MIN_BUFFER, MAX_BUFFER = FRAME, 1 << 30
BUFFERS = f"{FRAME}B and 1GiB"

_MAX_LATENCY = 60
_SITE_NANOSECONDS = 1_000_000
_SITE_SLOWDOWN = 10


@dataclass(eq=False)
class Node:
    """A host or a switch, and the link to its parent."""

    name: str  # the user's text, so never part of a path, a command or an interface's name
    number: int  # among the hosts, or among the switches
    is_host: bool
    parent: Node | None = None
    cables: int = 1  # to the parent, or to all the spines that it stands for
    rate: float = 0  # bit/s of each cable, each way
    latency: float = 0  # seconds to the parent
    buffer: int = 0  # bytes that each port of a switch can queue
    children: list[Node] = field(default_factory=list)
    site: Node | None = None  # the top switch of the innermost site that holds this node

    @property
    def total_rate(self) -> float:
        return self.cables * self.rate

    @property
    def is_site(self) -> bool:
        return self.site is self

    @property
    def label(self) -> str:
        """The name of the node's namespace, and of its parent's port that leads here."""
        return f"{'host' if self.is_host else 'switch'}{self.number}"

    def hosts(self) -> Iterator[Node]:
        if self.is_host:
            yield self
        for child in self.children:
            yield from child.hosts()


@dataclass
class Cluster:
    switches: list[Node]  # a parent comes before its children
    hosts: list[Node]  # leaf by leaf

    @property
    def nodes(self) -> list[Node]:
        return self.switches + self.hosts

    @property
    def is_routed(self) -> bool:
        """A bridge cannot hash connections over parallel cables, so they take routers."""
        return any(node.cables > 1 for node in self.nodes if node.parent)


def parse(helper: str, kind: str, text: str) -> Any:
    """What the plug-in's own reader makes of a "tree" file, a "rate" or a "size"."""
    result = subprocess.run([helper, kind, text], capture_output=True)
    if result.returncode != 0:
        raise LabError(os.fsdecode(result.stderr).strip() or f"{text}: {helper} failed")
    return json.loads(result.stdout)


def read(
    helper: str, path: str, rate: float, buffer: int, slowdown: float, shaped: bool
) -> Cluster:
    """Reads a topology file; rate and buffer stand in for the figures that it lacks."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise LabError(f"{path}: not a regular file, which every rank could read")
    tree = parse(helper, "tree", path)
    for kind, limit in (("hosts", MAX_HOSTS), ("switches", MAX_SWITCHES)):
        if not 1 <= len(tree[kind]) <= limit:
            raise LabError(f"{path}: {len(tree[kind])} {kind}, but a lab holds 1 to {limit}")
    cluster = _fill_in(tree, rate, buffer)
    slowed = f" after --slowdown {slowdown:g}" if slowdown != 1 else ""
    # The sites are already known, so a longer delay makes no new ones.
    for node in cluster.nodes:
        if not shaped:  # one path is then as good as another, and bridges carry multicast
            node.cables, node.rate = 1, node.total_rate
        node.rate /= slowdown
        node.latency *= slowdown
        link = f"{path}: the link of '{node.name}'"
        if node.parent and not MIN_RATE <= node.rate <= MAX_RATE:
            raise LabError(f"{link} is not between {RATES}{slowed}")
        if node.parent and node.latency > _MAX_LATENCY:
            raise LabError(f"{link} delays by more than {_MAX_LATENCY}s{slowed}")
        if node.parent and node.cables > MAX_CABLES:
            raise LabError(f"{link} has {node.cables} cables, but a lab holds {MAX_CABLES} a link")
        if not node.is_host and not MIN_BUFFER <= node.buffer <= MAX_BUFFER:
            raise LabError(f"{path}: the buffer of '{node.name}' is not between {BUFFERS}")
    return cluster


def smallest(rate: float, buffer: int) -> Cluster:
    """Two hosts on one switch."""
    switch = dict(name="switch", parent=-1, host_link=(0, 0), uplink=(1, 0), latency=0, buffer=0)
    hosts = [dict(name=name, leaf=0) for name in ("a", "b")]
    return _fill_in(dict(switches=[switch], hosts=hosts), rate, buffer)


def _fill_in(tree: dict[str, Any], rate: float, buffer: int) -> Cluster:
    cluster = Cluster([], [])
    host_links: dict[Node | None, tuple[int, float]] = {None: (1, rate)}
    for number, entry in enumerate(tree["switches"]):
        parent = cluster.switches[entry["parent"]] if entry["parent"] >= 0 else None
        switch = Node(_name(entry), number, False, parent, latency=entry["latency"])
        switch.cables, switch.rate = entry["uplink"]
        switch.buffer = entry["buffer"] or (parent.buffer if parent else buffer)
        host_links[switch] = entry["host_link"] if all(entry["host_link"]) else host_links[parent]
        cluster.switches.append(switch)
    for number, entry in enumerate(tree["hosts"]):
        leaf = cluster.switches[entry["leaf"]]
        cluster.hosts.append(Node(_name(entry), number, True, leaf, *host_links[leaf]))
    for node in cluster.nodes:
        if node.parent:
            node.parent.children.append(node)
    for switch in cluster.switches:
        fastest = max((host.total_rate for host in switch.hosts()), default=host_links[switch][1])
        switch.rate = switch.rate or fastest
    for node in cluster.nodes:
        if node.parent:
            node.site = node if _heads_a_site(node) else node.parent.site
    return cluster


def _heads_a_site(node: Node) -> bool:
    is_distant = round(node.latency * 1e9) >= _SITE_NANOSECONDS
    limit = node.total_rate * _SITE_SLOWDOWN
    return any(is_distant or limit <= host.total_rate for host in node.hosts())


def _name(entry: dict[str, Any]) -> str:
    return str(entry["name"]).encode("latin-1").decode("utf-8", "backslashreplace")


def place_ranks(cluster: Cluster, order: str, ranks_per_host: int, seed: int) -> list[Node]:
    """The host of each rank."""
    leaves = [
        [host for host in switch.children if host.is_host for _ in range(ranks_per_host)]
        for switch in cluster.switches
    ]
    if order == "dealt":
        return [host for turn in itertools.zip_longest(*leaves) for host in turn if host]
    slots = [host for host in cluster.hosts for _ in range(ranks_per_host)]
    if order == "shuffled":
        # Python promises the same sequence in every release for random(), but not for shuffle().
        generator = random.Random(seed)
        slots.sort(key=lambda _: generator.random())
    return slots
