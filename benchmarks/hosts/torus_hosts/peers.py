"""Small and middling calls on quick links, beside the peers."""

from __future__ import annotations

import argparse
import contextlib

from torus_sites import calls, lab
from torus_sites.cells import Cell
from torus_sites.clusters import Cluster
from torus_sites.figures import Row, Sample
from torus_sites.lab import Build

from . import TOOL, print_table
from .contenders import HAN, HAN_5, OWN, TORUS, TORUS_5, TUNED, TUNED_5, Launcher

CLUSTERS = {
    "2x8": Cluster("2x8", TOOL / "two-hosts.conf", 1, 2, 8, 1000, 1000),
    "4x4": Cluster("4x4", TOOL / "four-hosts.conf", 1, 4, 4, 1000, 1000),
    "3x5": Cluster("3x5", TOOL / "three-hosts.conf", 1, 3, 5, 700, 700),
}
OPS = ["allreduce", "alltoall", "allgather", "alltoallv", "bcast"]
SIZES = [8, 256, 4 << 10, 64 << 10]

_MAX_SMALL = 256
_BURST_SECONDS = 0.01
_STOCK = {TORUS: (TUNED, HAN), TORUS_5: (TUNED_5, HAN_5)}


def _jobs(options: argparse.Namespace, cluster: Cluster) -> list[tuple[list[Row], int]]:
    """The rows of each job, and its number of calls."""
    rows = [Row(Cell(cluster, op, size)) for size in options.size for op in options.op]
    small = [row for row in rows if row.cell.size <= _MAX_SMALL]
    large = [row for row in rows if row.cell.size > _MAX_SMALL]
    return [job for job in ((small, options.calls), (large, options.large_calls)) if job[0]]


def _checked(sample: Sample) -> Sample:
    """Only a burst can beat the bound, so a long call that does has gone round the lab's links."""
    bound, seconds = sample.bound_seconds or 0, sample.later_seconds
    is_too_quick = seconds and bound > _BURST_SECONDS and seconds < 0.8 * bound
    return Sample("bypassed the links") if is_too_quick else sample


def _speed(row: Row, own: str, peers: list[str]) -> tuple[str, str]:
    """Over the quickest of those peers, and its name."""
    times = [(seconds, name) for name in peers if (seconds := row.later(name))]
    seconds = row.later(own)
    return (f"{min(times)[0] / seconds:.2f}", min(times)[1]) if times and seconds else ("-", "-")


def _first_speed(row: Row, own: str) -> str:
    """In the calls before those, over the quicker of tuned and han."""
    times = [seconds for name in _STOCK[own] if (seconds := row.first(name))]
    seconds = row.first(own)
    return f"{min(times) / seconds:.2f}" if times and seconds else "-"


def _columns(row: Row, contenders: list[str]) -> dict[str, str]:
    columns = {"Call": str(row.cell)}
    for name in contenders:
        seconds = row.later(name)
        columns[name] = f"{1e6 * seconds:.0f}" if seconds else "-"
    peers = [name for name in contenders if name not in OWN]
    for own, stock in _STOCK.items():
        if own in contenders:
            columns[f"{own} over tuned and han"] = _speed(row, own, list(stock))[0]
            columns[f"{own}, first calls"] = _first_speed(row, own)
            columns[f"{own} over the best"] = _speed(row, own, peers)[0]
    columns["Best peer"] = _speed(row, contenders[0], peers)[1]
    return columns


def measure(
    options: argparse.Namespace, build: Build, build_5: Build | None, cluster: Cluster
) -> list[Row]:
    jobs = _jobs(options, cluster)
    rows = sorted((row for job, _ in jobs for row in job), key=lambda row: OPS.index(row.cell.op))
    with contextlib.ExitStack() as stack:
        site = stack.enter_context(lab.raised(build, cluster))
        site_5 = stack.enter_context(lab.raised(build_5, cluster)) if build_5 else None
        launcher = Launcher(site, options.prefix_5, site_5)
        launcher.prepare(options.contender, [row.cell for row in rows])
        for turn in range(1, 1 + (options.jobs or 3)):
            for job, count in jobs:
                cells = [row.cell for row in job]
                for name in options.contender:
                    samples = calls.read_samples(launcher.run(name, cells, count, turn), cells)
                    for row, sample in zip(job, samples):
                        row.samples.setdefault(name, []).append(_checked(sample))
    lines = [_columns(row, options.contender) for row in rows]
    print_table(
        f"{cluster.hosts_per_leaf} hosts of {cluster.ranks_per_host} ranks: microseconds a call,"
        " and torus's speed",
        list(lines[0]),
        (list(line.values()) for line in lines),
    )
    return rows
