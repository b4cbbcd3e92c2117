"""The command line of hosts.py."""

from __future__ import annotations

import argparse
import time
from pathlib import Path

from torus_sites import add_names, calls, figures, lab, positive, say
from torus_sites.cells import LARGEST
from torus_sites.lab import Build

from . import peers, rails
from .contenders import OF_PREFIX, TORUS_5, USUAL


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time collectives with several ranks a host.")
    add = parser.add_argument
    lab.add_build_options(parser)
    add("--prefix-5", type=Path, metavar="DIR", help="of Open MPI 5.0 with UCC, for its peers")
    add("--build-5", type=Path, metavar="DIR", help="a build folder for 5.0, for torus on it")
    clusters = [*peers.CLUSTERS, *rails.CLUSTERS]
    add_names(parser, "--cluster", clusters, clusters)
    add_names(parser, "--op", peers.OPS, peers.OPS)
    names = [*USUAL, *OF_PREFIX, TORUS_5]
    add("--contender", nargs="+", choices=names, metavar="NAME", help=f"({' '.join(names)})")
    add("--size", nargs="+", type=calls.read_size, default=peers.SIZES, help="(8 256 4K 64K)")
    add("--jobs", type=positive, metavar="N", help="for each median (3, and 5 for rails)")
    add("--calls", type=positive, default=40, metavar="N", help="timed up to 256 B (40)")
    add("--large-calls", type=positive, default=10, metavar="N", help="timed above that (10)")
    add("--csv", type=Path, metavar="FILE", help="write every job's figures")
    options = parser.parse_args()

    if LARGEST in options.size:
        parser.error("--size takes only sizes such as 8 or 32K")
    if options.prefix_5:
        options.prefix_5 = options.prefix_5.resolve()
        if not (options.prefix_5 / "bin/prterun").exists():
            parser.error(f"{options.prefix_5} is not the prefix of an Open MPI 5.0")
    possible = [*USUAL, *OF_PREFIX * bool(options.prefix_5), *[TORUS_5] * bool(options.build_5)]
    options.contender = list(dict.fromkeys(options.contender or possible))
    for name in options.contender:
        if name not in possible:
            parser.error(f"{name} needs {'--build-5' if name == TORUS_5 else '--prefix-5'}")
    return options


def main() -> bool:
    """Whether every job ran and was right."""
    options = _parse()
    build, build_5 = Build(options), None
    if TORUS_5 in options.contender:
        own = {"build": options.build_5, "prefix": None, "plugin": None, "work": build.work / "5.0"}
        build_5 = Build(argparse.Namespace(order=options.order, **own))
    rows: list[figures.Row] = []
    for name in options.cluster:
        start = time.monotonic()
        if name in peers.CLUSTERS:
            rows += peers.measure(options, build, build_5, peers.CLUSTERS[name])
        else:
            rows += rails.measure(options, build, rails.CLUSTERS[name])
        say(f"{name} took {time.monotonic() - start:.0f} s")
        if options.csv:
            figures.write_csv(options.csv, rows)
    failed = [row for row in rows if row.failures()]
    for row in failed:
        say(f"{row.cell.cluster.name}, {row.cell}: {'; '.join(row.failures())}")
    return not failed
