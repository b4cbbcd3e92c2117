"""Runs jobs in the lab as a site's users would, and reads what the plug-in printed."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import harness
from harness import MPIRUN

PLUGIN = harness.BUILD / "ompi/mca/coll/torus/.libs/mca_coll_torus.so"
APP = str(harness.BUILD / "test/site/app")
CALLS = ("alltoall", "allgather", "bcast")
BLOCK = 200_000  # large enough that torus wants every call

HOSTS = ("alpha0", "alpha1", "beta0", "beta1")
TREE = """\
SwitchName=left Nodes=alpha[0-1] HostLink=1Gbps
SwitchName=right Nodes=beta[0-1] HostLink=1Gbps
SwitchName=top Switches=left,right
"""

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("OMPI_MCA_")},
    "OMPI_MCA_mca_base_component_path": f"{PLUGIN.parent}:SYSTEM_DEFAULT",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMP_NUM_THREADS": "1",
}

_STATS = re.compile(r"torus: stats ([a-z_]+) ([a-z_]+) calls=([1-9][0-9]*) bytes=([0-9]+)")


def app(*communicators: str, calls: Iterable[str] = CALLS, block: int = BLOCK) -> list[str]:
    return [APP, str(block), ",".join(calls), *(communicators or ["world"])]


def mca(**parameters: object) -> list[str]:
    return [word for name, value in parameters.items() for word in ("--mca", name, str(value))]


def without_plugin() -> str:
    """A component path that has all of Open MPI's components but torus, installed or not."""
    folder = Path("stock").resolve()
    folder.mkdir(exist_ok=True)
    for component in Path(os.environ["OMPI_COMPONENT_DIR"]).glob("mca_*.so"):
        if "torus" not in component.name and not (folder / component.name).exists():
            (folder / component.name).symlink_to(component)
    return str(folder)


@dataclass(frozen=True)
class Stat:
    op: str
    algorithm: str
    calls: int
    bytes: int


class Job:
    """A job that has ended. Its stderr is split into stats and the other messages."""

    def __init__(self, result: harness.Result) -> None:
        self.status = result.returncode
        self.stdout = result.stdout
        self.stderr = result.stderr
        self.stats: list[Stat] = []
        self.messages: list[str] = []
        for line in result.stderr.splitlines():
            if match := _STATS.fullmatch(line):
                self.stats.append(Stat(match[1], match[2], int(match[3]), int(match[4])))
            else:
                self.messages.append(line)

    def __str__(self) -> str:
        return f"exit status {self.status}\n{self.stdout[-4000:]}{self.stderr[-8000:]}"

    def calls(self, handed_on: bool = False) -> Counter[str]:
        """How often torus ran each collective, or how often it handed each on."""
        counts: Counter[str] = Counter()
        for stat in self.stats:
            if (stat.algorithm == "fallback") == handed_on:
                counts[stat.op] += stat.calls
        return counts


class Case(harness.Case):
    def mpirun(self, *arguments: str, cluster: str = TREE, lab: str = "") -> Job:
        options = f"--quiet --unshaped --timeout {harness.PATIENCE - 20} {lab}"
        return Job(self.lab(cluster, options, MPIRUN, *arguments, env=ENVIRONMENT))

    def assert_right(self, job: Job) -> None:
        self.assertEqual((job.status, job.stdout), (0, "right\n"), job)

    def assert_ran(self, job: Job, calls: Iterable[str] = CALLS, times: int = 1) -> None:
        """The results are right, and of app's calls torus ran just these."""
        self.assert_right(job)
        ran = {op: count for op, count in job.calls().items() if op in CALLS}
        self.assertEqual(ran, dict.fromkeys(calls, times), job)

    def assert_silent(self, job: Job) -> None:
        self.assertEqual(job.messages, [], job)

    def assert_says(self, job: Job, pattern: str) -> None:
        """The job printed one line, which matches."""
        self.assertEqual(len(job.messages), 1, job)
        self.assertRegex(job.messages[0], f"^torus: .*{pattern}")

    def assert_warning(self, job: Job, *patterns: str) -> str:
        """The job printed one short warning, in which every pattern occurs."""
        self.assertIn(len(job.messages), range(1, 5), job)
        self.assertEqual(len(job.messages), len(set(job.messages)), job)
        for line in job.messages:
            self.assertTrue(line.startswith("torus: "), job)
        warning = "\n".join(job.messages)
        for pattern in patterns:
            self.assertRegex(warning, pattern)
        return warning

    def assert_aborted(self, job: Job, *patterns: str) -> None:
        self.assertEqual((job.status, job.stdout), (1, ""), job)
        ours = "\n".join(line for line in job.messages if line.startswith("torus: "))
        for pattern in (*patterns, "coll_torus_strict"):
            self.assertRegex(ours, pattern, job)


def each_host(files: Mapping[str, str | None], shell: Mapping[str, str] = {}) -> list[str]:
    """Gives each host a folder with its own site.conf. Returns the words that start ranks there.

    A host's shell commands run just before its ranks do.
    """
    for host, text in files.items():
        Path(host).mkdir(exist_ok=True)
        Path(host, "profile").write_text(shell.get(host, ""))
        Path(host, "site.conf").unlink(missing_ok=True)
        if text is not None:
            Path(host, "site.conf").write_text(text)
    script = 'cd "$(uname -n)" && . ./profile && exec "$@"'
    return [*mca(coll_torus_topology="site.conf"), "sh", "-c", script, "sh"]
