"""Long calls over parallel cables, as a fraction of the bound of all of them."""

from __future__ import annotations

import argparse
import statistics

from torus_sites import SOURCE, calls, lab
from torus_sites.cells import Cell
from torus_sites.clusters import Cluster
from torus_sites.figures import Row
from torus_sites.lab import PLAIN, RATED, Build

from . import TOOL, bench, bench_words, log_of, patience, print_table

CLUSTERS = {
    "bonded": Cluster("bonded", SOURCE / "examples/topologies/bonded.conf", 1, 4, 4, 200, 200),
    "four-spines": Cluster("four-spines", TOOL / "four-spines.conf", 4, 1, 4, 100, 100),
    "odd-bond": Cluster("odd-bond", TOOL / "odd-bond.conf", 1, 3, 5, 150, 150),
}

_OPS = ("allreduce", "bcast")
# Two cores cannot keep faster spines busy, so a shorter vector keeps those jobs short.
_SIZES = {"bonded": 2 << 20, "four-spines": 512 << 10, "odd-bond": 1 << 20}
_LEARNING_CALLS = 10
_TIMED_CALLS = 2


def _forced(allreduce: str, bcast: str) -> dict[str, str]:
    return {
        "OMPI_MCA_coll_torus_allreduce_algorithm": allreduce,
        "OMPI_MCA_coll_torus_bcast_algorithm": bcast,
        "OMPI_MCA_coll_torus_learn": "off",
    }


# Each way's file and settings. A forced algorithm learns no weights, so the last is not forced.
_WAYS: dict[str, dict[str, tuple[str, dict[str, str]]]] = {
    "bonded": {"rated": (RATED, {}), "plain": (PLAIN, {})},
    "odd-bond": {"rated": (RATED, {}), "plain": (PLAIN, {})},
    "four-spines": {
        "no-rails": (RATED, _forced("ring", "chain")),
        "rails-alone": (RATED, _forced("rails", "rails")),
        "chosen-paths": (RATED, {}),
    },
}


def _line(row: Row, way: str) -> list[str]:
    fractions = [
        sample.bound_seconds / seconds
        for sample in row.samples[way]
        if sample.bound_seconds and (seconds := sample.later_seconds)
    ]
    summaries = (statistics.median(fractions), min(fractions), max(fractions)) if fractions else ()
    shown = [f"{value:.2f}" for value in summaries] or ["-"] * 3
    return [str(row.cell), way, *shown, row.algorithm(way)]


def measure(options: argparse.Namespace, build: Build, cluster: Cluster) -> list[Row]:
    """A cell has its own jobs, since what torus learns stays for the whole of one."""
    rows = [Row(Cell(cluster, op, _SIZES[cluster.name])) for op in _OPS if op in options.op]
    ways = _WAYS[cluster.name]
    with lab.raised(build, cluster) as site:
        for turn in range(1, 1 + (options.jobs or 5)):
            for row in rows:
                job = [row.cell]
                for way, (file, settings) in ways.items():
                    # What learns nothing needs only TCP's windows open.
                    before = _TIMED_CALLS if settings else _LEARNING_CALLS
                    words = bench_words(True, job, _TIMED_CALLS, before)
                    log, seconds = log_of(site, way, job, turn), patience(job, _LEARNING_CALLS)
                    outcome = site.mpirun(file, [bench(site), *words], log, seconds, **settings)
                    row.samples.setdefault(way, []).extend(calls.read_samples(outcome, job))
    print_table(
        f"{cluster.name}: fraction of the bound of all cables",
        ["Call", "Way", "Median", "Least", "Most", "Algorithms"],
        (_line(row, way) for row in rows for way in ways),
    )
    return rows
