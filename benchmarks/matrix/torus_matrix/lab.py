"""Commands that run in a lab, with the plug-in of a build folder."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from . import MatrixError
from .cells import Cluster, Setup

HOSTFILE = "/run/torus-lab/hostfile"  # inside a lab: the host of each rank
TOPOLOGY = "OMPI_MCA_coll_torus_topology"
TORUS_OFF = {"OMPI_MCA_coll_torus_priority": "-1"}


@dataclass(frozen=True)
class Build:
    folder: Path
    work: Path  # for logs, plain topology files and programs built with MPICH

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not path.exists():
            raise MatrixError(f"{path} is missing: run make in {self.folder}")
        return path

    def environment(self) -> dict[str, str]:
        plugin = self.file("ompi/mca/coll/torus/.libs/mca_coll_torus.so")
        path = f"{plugin.parent}:SYSTEM_DEFAULT"
        return {**os.environ, "OMPI_MCA_mca_base_component_path": path}

    def lab(self, setup: Setup, *options: str) -> list[str]:
        """The words before a command."""
        return [
            *(str(self.file("tools/lab/torus-lab")), "run", str(setup.cluster.path), "--quiet"),
            *("--order", setup.order, "--congestion", setup.congestion),
            *("--ranks-per-host", str(setup.cluster.ranks_per_host), *options, "--"),
        ]

    def plain_file(self, cluster: Cluster) -> Path:
        """Writes the cluster's file as Slurm would have it, with no rates and no buffers."""
        path = self.work / f"{cluster.name}-plain.conf"
        extras = r" +(HostLink|Uplink|Buffer|Latency)=\S+|#.*\n"
        path.write_text(re.sub(extras, "", cluster.path.read_text()))
        return path
