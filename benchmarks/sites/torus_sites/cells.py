"""The calls that are timed on a cluster, and which of them can share a job."""

from __future__ import annotations

from dataclasses import dataclass

from .clusters import Cluster

OPS = ["alltoall", "alltoallv", "allgather", "bcast", "reduce", "allreduce", "reduce_scatter"]
LARGEST = "largest"

_SMALLEST = 8
_MAX_SIZE = 2 << 20
_MAX_BOUND = 0.18  # seconds
# torus learns for the whole job once about 1 MiB has crossed a communicator's busiest link.
_SHARED_BYTES = 640 << 10


@dataclass(frozen=True)
class Cell:
    cluster: Cluster
    op: str
    size: int

    def __str__(self) -> str:
        for unit, shift in (("MiB", 20), ("KiB", 10)):
            if self.size % (1 << shift) == 0:
                return f"{self.op} {self.size >> shift} {unit}"
        return f"{self.op} {self.size} B"

    def _bytes_over(self, below: int) -> float:
        """On a link with so many ranks beneath it. Sizes that vary are half of the most."""
        above = self.cluster.ranks - below
        blocks = {
            "alltoall": below * above,
            "alltoallv": below * above / 2,
            "allgather": max(below, above),
            "allreduce": 2 * max(below, above) / self.cluster.ranks,
            "reduce_scatter": max(below, above) / 2,
        }
        return self.size * blocks.get(self.op, 1) if above else 0

    @property
    def _loads(self) -> tuple[float, float]:
        on_host = self.cluster.ranks_per_host
        return self._bytes_over(on_host), self._bytes_over(on_host * self.cluster.hosts_per_leaf)

    @property
    def rough_bound(self) -> float:
        host, uplink = self._loads
        return 8e-6 * max(host / self.cluster.host_mbps, uplink / self.cluster.uplink_mbps)

    def can_share(self, calls: int) -> bool:
        return calls * max(self._loads) <= _SHARED_BYTES

    @property
    def is_largest(self) -> bool:
        return self.size >= _largest(self.cluster, self.op)


def _largest(cluster: Cluster, op: str) -> int:
    size = _MAX_SIZE
    while Cell(cluster, op, size).rough_bound > _MAX_BOUND:
        size //= 2
    return size


def _usual_sizes(cluster: Cluster, op: str) -> list[int]:
    """Three that share a job of 10 calls, and two that do not."""
    largest = _largest(cluster, op)
    shared = largest // 32
    while not Cell(cluster, op, shared).can_share(10):
        shared //= 2
    middle = 1 << (_SMALLEST.bit_length() + shared.bit_length() - 1) // 2
    return [_SMALLEST, middle, shared, largest // 8, largest]


def choose(cluster: Cluster, ops: list[str], sizes: list[int | str] | None) -> list[Cell]:
    """Without sizes, reference has only the one call that has a target there."""
    if not sizes and cluster.name == "reference":
        return [Cell(cluster, op, 32 << 10) for op in ops if op == "alltoall"]
    cells = (
        Cell(cluster, op, size if isinstance(size, int) else _largest(cluster, op))
        for op in ops
        for size in sizes or _usual_sizes(cluster, op)
    )
    return list(dict.fromkeys(cells))


def into_jobs(cells: list[Cell], calls: int) -> list[list[Cell]]:
    shared = [cell for cell in cells if cell.can_share(calls)]
    return ([shared] if shared else []) + [[cell] for cell in cells if cell not in shared]
