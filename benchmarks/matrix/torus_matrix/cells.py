"""Which cells the matrix has.

The full product would take days. So the reference cluster, shuffled, has every collective and a
range of sizes; every other setup has the four main collectives at a middling size, and takes its
turn at the smallest and largest sizes and at the rarer collectives.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import SOURCE

KIB = 1024
MIB = 1024 * KIB

MAIN_OPS = ("alltoall", "allgather", "bcast", "allreduce")
RARE_OPS = (
    *("alltoallv", "reduce", "allgatherv", "gather", "reduce_scatter_block", "scatterv"),
    *("alltoallw", "reduce_scatter", "scatter", "gatherv"),
)
OPS = (*MAIN_OPS, *sorted(RARE_OPS), "barrier")
# torus-bench draws their blocks from 0 to the size.
IRREGULAR_OPS = ("alltoallv", "alltoallw", "allgatherv", "gatherv", "scatterv", "reduce_scatter")

# Link bounds, in seconds, that sizes are chosen for.
_SHORT, _MIDDLING, _LONGEST = 0.006, 0.03, 0.5
_LONG = 0.06
# Calls of the longest bound, each where the peers take least long over it.
_LONGEST_OPS = {
    "reference, in order": "alltoall",
    "one-switch, shuffled": "allreduce",
    "two-by-two, shuffled": "alltoall",
    "fast-uplinks, shuffled": "bcast",
    "deep-buffers, in order": "allgather",
    "tiny-buffers, shuffled": "alltoall",
    "reference, shuffled, BBR": "alltoall",
}
_PAYLOAD = 1448 / 1514

RANKS = 16
MEAN_FROM, MEAN_TO = 4 * KIB, 2 * MIB
ESTIMATED_FROM = 32 * KIB


@dataclass(frozen=True)
class Cluster:
    """A file in examples/topologies. The figures only choose sizes and predict the run's length."""

    name: str
    ranks_per_host: int = 1
    ranks_per_leaf: int = 4
    host_rate: float = 100e6
    uplink_rate: float = 100e6

    @property
    def path(self) -> Path:
        return SOURCE / "examples/topologies" / f"{self.name}.conf"


REFERENCE = Cluster("reference")
CLUSTERS = (
    REFERENCE,
    Cluster("one-switch", ranks_per_leaf=RANKS),
    Cluster("two-by-two", ranks_per_host=4, ranks_per_leaf=8),
    Cluster("fast-uplinks", host_rate=25e6),
    Cluster("deep-buffers"),
    Cluster("tiny-buffers"),
)
ORDERS = ("shuffled", "switch")
CONGESTIONS = ("cubic", "bbr")


@dataclass(frozen=True)
class Setup:
    """One lab."""

    cluster: Cluster
    order: str
    congestion: str = "cubic"

    def __str__(self) -> str:
        order = "in order" if self.order == "switch" else self.order
        return f"{self.cluster.name}, {order}" + (", BBR" if self.congestion == "bbr" else "")


HEADLINE = Setup(REFERENCE, "shuffled")
SETUPS = (
    *(Setup(cluster, order) for cluster in CLUSTERS for order in ORDERS),
    Setup(REFERENCE, "shuffled", "bbr"),
)


@dataclass(frozen=True)
class Cell:
    setup: Setup
    op: str
    size: int

    @property
    def call(self) -> str:
        return self.op if self.op == "barrier" else f"{self.op} {format_size(self.size)}"

    @property
    def rough_bound(self) -> float:
        return self.size * _seconds_per_byte(self.setup.cluster, self.op)

    @property
    def is_long(self) -> bool:
        return self.rough_bound > _LONG

    @property
    def iterations(self) -> int:
        return 3 if self.is_long else 7

    @property
    def position(self) -> tuple[int, int, int]:
        return SETUPS.index(self.setup), OPS.index(self.op), self.size


def format_size(size: int) -> str:
    for unit, name in ((MIB, "MiB"), (KIB, "KiB")):
        if size >= unit and size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size} B"


def _blocks_across(cluster: Cluster, op: str, inside: int) -> float:
    """Blocks that cross the link above some ranks, in its busier direction."""
    if inside == RANKS or op == "barrier":
        return 0
    if op.startswith("alltoall"):
        return inside * (RANKS - inside)
    if op == "allreduce" and inside == cluster.ranks_per_host:
        return 2 * (1 - inside / RANKS)
    return 1 if op in ("bcast", "reduce", "allreduce") else RANKS - inside


def _seconds_per_byte(cluster: Cluster, op: str) -> float:
    busiest = max(
        _blocks_across(cluster, op, cluster.ranks_per_host) / cluster.host_rate,
        _blocks_across(cluster, op, cluster.ranks_per_leaf) / cluster.uplink_rate,
    )
    return busiest * 8 / _PAYLOAD * (0.5 if op in IRREGULAR_OPS else 1)


def _near(setup: Setup, op: str, bound: float) -> Cell:
    """The power of two whose bound is nearest."""
    return Cell(setup, op, 1 << round(math.log2(bound / _seconds_per_byte(setup.cluster, op))))


def _largest(setup: Setup, op: str) -> Cell:
    """The largest size of four significant bits whose bound is within the limit."""
    size = int(_LONGEST / _seconds_per_byte(setup.cluster, op))
    spare = size.bit_length() - 4
    return Cell(setup, op, size >> spare << spare)


def _headline_cells() -> Iterator[Cell]:
    for op in MAIN_OPS:
        sizes = (8, 512, MEAN_FROM, 32 * KIB, 256 * KIB, MEAN_TO)
        ladder = (Cell(HEADLINE, op, size) for size in sizes)
        yield from (cell for cell in ladder if cell.rough_bound <= _LONGEST)
    yield _largest(HEADLINE, "alltoall")
    for op in RARE_OPS:
        yield Cell(HEADLINE, op, 8)
        yield _near(HEADLINE, op, _MIDDLING)
    yield Cell(HEADLINE, "barrier", 0)


def _other_cells(setup: Setup, turn: int) -> Iterator[Cell]:
    for op in MAIN_OPS:
        yield _near(setup, op, _MIDDLING)
    op = MAIN_OPS[turn // len(ORDERS) % len(MAIN_OPS)]
    yield Cell(setup, op, 8) if setup.order == "shuffled" else _near(setup, op, _SHORT)
    if str(setup) in _LONGEST_OPS:
        yield _largest(setup, _LONGEST_OPS[str(setup)])
    yield _near(setup, RARE_OPS[turn % len(RARE_OPS)], _MIDDLING)


def all_cells() -> list[Cell]:
    """The most telling first: the headline, then every setup's short cells, then the long ones."""
    cells = set(_headline_cells())
    for turn, setup in enumerate(setup for setup in SETUPS if setup != HEADLINE):
        cells.update(_other_cells(setup, turn))
    return sorted(cells, key=lambda cell: (cell.setup != HEADLINE, cell.is_long, cell.position))
