"""Machines are matched to the file's hosts by name."""

from pathlib import Path

import harness
import jobs
from jobs import app, mca


class HostNames(jobs.Case):
    def place(self, machines: str, left: str, right: str, *words: str) -> jobs.Job:
        """Runs on these machines with a file of two leaves."""
        Path("site.conf").write_text(
            f"SwitchName=left Nodes={left}\nSwitchName=right Nodes={right}\n"
            "SwitchName=top Switches=left,right\n"
        )
        settings = mca(coll_torus_topology="site.conf", coll_torus_stats=1)
        return self.mpirun(*settings, *words, cluster=f"SwitchName=s Nodes={machines}\n")


if __name__ == "__main__":
    harness.main()
