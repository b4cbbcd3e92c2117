"""A lab that stays up for many jobs, and the settings that make a job one contender's."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import BenchmarkError
from .clusters import Cluster

DEFAULT = "default"
PLAIN, NO_FILE, RATED = TORUS = ("plain", "no-file", "rated")

_HOSTFILE = "/run/torus-lab/hostfile"
_ENTER = "/run/torus-lab/enter"
_COMPONENT_PATH = "OMPI_MCA_mca_base_component_path"
_LIBRARIES = "ompi/mca/coll/torus/.libs"
_SOURCE = re.compile(r"torus: communicator \d+: \d+ ranks .*?, from (.*)")
QUICK_START = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_odls_base_sigkill_timeout": "0"}


def add_build_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("build", type=Path, metavar="BUILD", help="a build folder, for any Open MPI")
    add("--prefix", type=Path, metavar="DIR", help="of Open MPI (the one that BUILD is for)")
    add("--plugin", type=Path, metavar="DIR", help="the plug-in's folder (the one in BUILD)")
    add("--work", type=Path, metavar="DIR", help="for logs and inputs (BUILD/sites)")
    add("--order", choices=("switch", "dealt", "shuffled"), default="switch", help="(switch)")


class Build:
    def __init__(self, options: argparse.Namespace) -> None:
        self.folder: Path = options.build.resolve()
        self.order: str = options.order
        self.plugin: Path = (options.plugin or self.folder / _LIBRARIES).resolve()
        self.file(self.plugin / "mca_coll_torus.so")
        self.release = self._configured("OMPI_RELEASE")
        named = options.prefix and options.prefix.resolve() / "bin/mpirun"
        self.mpirun = self.file(named or self._configured("MPIRUN"))
        self.work: Path = (options.work or self.folder / "sites").resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        self.components = self._link_components()

    def _link_components(self) -> Path:
        """Open MPI's, but for the MTLs: MPI_T loads even those excluded, and PSM sleeps 0.2 s."""
        command = [str(self.mpirun.with_name("ompi_info")), "--path", "pkglibdir", "--parsable"]
        answer = subprocess.run(command, capture_output=True, text=True).stdout
        found = re.search("^path:pkglibdir:(.+)", answer, re.MULTILINE)
        if not found:
            raise BenchmarkError(f"{command[0]} does not say where Open MPI's components are")
        folder = self.work / "components"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for path in Path(found[1]).glob("mca_*.so"):
            if not path.name.startswith(("mca_mtl_", "mca_coll_torus")):
                (folder / path.name).symlink_to(path)
        return folder

    def file(self, name: str | Path) -> Path:
        path = self.folder / name
        if not path.exists():
            raise BenchmarkError(f"{path} is missing")
        return path

    def _configured(self, name: str) -> str:
        found = re.search(f"^{name} = (.+)", self.file("Makefile").read_text(), re.MULTILINE)
        if not found:
            raise BenchmarkError(f"{self.folder} is not a build folder of torus")
        return found[1]


@dataclass(frozen=True)
class Outcome:
    status: int
    seconds: float
    text: str  # stdout and stderr
    log: Path


class Lab:
    def __init__(self, build: Build, cluster: Cluster, agent: subprocess.Popen[str]) -> None:
        self.build, self.cluster, self._agent = build, cluster, agent
        plain = build.work / f"{cluster.name}-plain.conf"
        extras = r" +(HostLink|Uplink|Buffer|Latency)=\S+|#.*\n"
        plain.write_text(re.sub(extras, "", cluster.path.read_text()))
        self._files = {PLAIN: str(plain), NO_FILE: "", RATED: str(cluster.path)}
        # Or TCP would start each job from what it remembers of the one before.
        self.on_each_host("echo 1 >/proc/sys/net/ipv4/tcp_no_metrics_save")

    def run(
        self,
        command: list[str],
        settings: dict[str, str],
        log: Path,
        patience: float,
        last_line: str = "",
    ) -> Outcome:
        """Output that matches last_line, if that is given, ends the command as a success."""
        assert self._agent.stdin and self._agent.stdout
        request = {"command": command, "settings": settings, "patience": patience}
        request.update(output=str(log), folder=str(log.parent), last_line=last_line)
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(request), file=self._agent.stdin, flush=True)
        answer = self._agent.stdout.readline()
        if not answer:
            raise BenchmarkError(f"the lab for {self.cluster.name} has stopped")
        status, seconds = json.loads(answer)
        return Outcome(status, seconds, log.read_text(errors="replace"), log)

    def _shell(self, script: str, *words: str) -> str:
        outcome = self.run(["sh", "-ec", script, "sh", *words], {}, self.build.work / "sh.log", 60)
        if outcome.status != 0:
            raise BenchmarkError(f"a command failed in the lab: {outcome.text.strip()}")
        return outcome.text

    def on_each_host(self, script: str) -> str:
        loop = f'for host in $(sort -u {_HOSTFILE}); do {_ENTER} "$host" sh -c "$1"; done'
        return self._shell(loop, script)

    def drops(self) -> int:
        return int(self._shell('eval "$TORUS_DROPS_COMMAND"'))

    def timeouts(self) -> int:
        """TCP's retransmission timeouts so far, on all hosts together."""
        lines = self.on_each_host("grep ^TcpExt /proc/net/netstat").splitlines()
        column = lines[0].split().index("TCPTimeouts")
        return sum(int(values.split()[column]) for values in lines[1::2])

    def _settings(self, contender: str) -> dict[str, str]:
        if contender not in TORUS:
            return {_COMPONENT_PATH: str(self.build.components)}
        return {
            _COMPONENT_PATH: f"{self.build.plugin}:{self.build.components}",
            "OMPI_MCA_coll_torus_topology": self._files[contender],
            "OMPI_MCA_coll_torus_verbose": "1",
            "OMPI_MCA_coll_torus_stats": "1",
        }

    def _check_identity(self, contender: str, outcome: Outcome) -> None:
        """The lab offers its own, rated file to every job, so ask the plug-in what it read."""
        sources = set(_SOURCE.findall(outcome.text))
        wanted = {self._files[contender] or "no topology file"} if contender in TORUS else set()
        if sources != wanted:
            found = ", ".join(sources) or "nothing"
            raise BenchmarkError(f"{contender}: torus read {found}: see {outcome.log}")

    def mpirun(
        self, contender: str, words: list[str], log: Path, patience: float, **settings: str
    ) -> Outcome:
        """Runs a job in the log's folder. A contender that is not torus's gets Open MPI alone."""
        settings = {**QUICK_START, **self._settings(contender), **settings}
        outcome = self.run([str(self.build.mpirun), *words], settings, log, patience)
        if outcome.status == 0:
            self._check_identity(contender, outcome)
        return outcome


@contextlib.contextmanager
def raised(build: Build, cluster: Cluster) -> Iterator[Lab]:
    command = [
        str(build.file("tools/lab/torus-lab")),
        *("run", str(cluster.wiring or cluster.path), "--quiet"),
        *("--order", build.order, "--ranks-per-host", str(cluster.ranks_per_host)),
        *(*cluster.lab_options, "--", sys.executable, "-IS"),
        str(Path(__file__).with_name("agent.py")),
    ]
    environment = {**os.environ, "PATH": f"{build.mpirun.parent}:{os.environ['PATH']}"}
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as agent:
        try:
            yield Lab(build, cluster, agent)
        except BaseException:
            agent.terminate()
            raise


def algorithms(text: str) -> dict[str, dict[str, int]]:
    """From torus's stats: for each collective, the calls of each algorithm."""
    found: dict[str, dict[str, int]] = {}
    for op, algorithm, calls in re.findall(r"torus: stats (\S+) (\S+) calls=(\d+)", text):
        found.setdefault(op, {})[algorithm] = int(calls)
    return found
