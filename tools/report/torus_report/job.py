"""What a report says about one job. torus-report.1 describes the fields.

All text here is printable, and all numbers are finite: reader sees to that.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    seconds: float
    uncertainty: float


@dataclass(frozen=True)
class Node:
    """A switch or a host, and the link to its parent."""

    name: str
    is_host: bool
    parent: int | None  # comes earlier in the job's nodes
    ranks: int
    rate: float | None
    measured_rate: float | None
    bytes_up: int
    bytes_down: int
    resends: int | None
    timeouts: int | None
    is_slow: bool

    @property
    def bytes(self) -> int:
        return max(self.bytes_up, self.bytes_down)

    @property
    def busy_seconds(self) -> float | None:
        """The least time that the busier direction needed, if the link's rate is known."""
        if not self.rate:
            return None
        rate = self.measured_rate if self.is_slow and self.measured_rate else self.rate
        return 8 * self.bytes / rate


@dataclass(frozen=True)
class Kind:
    """Calls that are counted together. The kind that takes the overflow has only a collective."""

    collective: str
    min_bytes: int | None
    max_bytes: int | None
    ranks: int | None
    hosts: int | None


@dataclass(frozen=True)
class Calls:
    kind: Kind
    form: str
    algorithm: str | None
    reason: str | None
    count: int
    bytes: int
    rank_seconds: tuple[float, float] | None  # the least and the most
    job_seconds: float | None
    fraction_of_bound: float | None


@dataclass(frozen=True)
class Saving:
    kind: Kind
    stock_seconds: float
    torus_seconds: float


@dataclass(frozen=True)
class Job:
    mode: str
    saving: Estimate | None
    slow_hosts: list[str]
    slow_links: list[str]
    torus: str
    program: str
    id: str | None
    pml: str | None
    ranks: int
    hosts: int
    wall_seconds: float
    collective_seconds: float
    declined: str | None
    rules: bool
    in_switch_order: bool
    source: str
    omitted_nodes: int
    nodes: list[Node]
    calls: list[Calls]
    savings: list[Saving]

    @property
    def links(self) -> list[Node]:
        return [node for node in self.nodes if node.parent is not None]

    @property
    def has_requests(self) -> bool:
        """Whether there are collectives whose time is not in collective_seconds."""
        return any(calls.form != "blocking" for calls in self.calls)

    @property
    def untimed_share(self) -> float:
        """The share of the collectives' bytes that requests moved."""
        untimed = sum(calls.bytes for calls in self.calls if calls.form != "blocking")
        return share(untimed, sum(calls.bytes for calls in self.calls))

    def is_one_sided(self, row: Saving) -> bool:
        """Whether the sides took turns, but only one of them ran this kind of call."""
        return self.mode == "compare" and row.stock_seconds == row.torus_seconds

    @property
    def stock_seconds(self) -> float:
        """The job's time without torus. In mode compare, it already had half of the saving."""
        if self.mode == "compare" and self.saving:
            return max(self.wall_seconds + self.saving.seconds / 2, self.wall_seconds / 2)
        return self.wall_seconds


def share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else 0.0
