"""How the plug-in gets into a job, and what it tells an administrator who asks."""

import os
import re

import harness
import jobs
from jobs import BLOCK, CALLS, PLUGIN, app, mca

PLUGINS = (PLUGIN, harness.BUILD / "ompi/mca/topo/torus/.libs/mca_topo_torus.so")
STATS = mca(coll_torus_stats=1)
OMPI_INFO = [os.environ["OMPI_INFO"], *"--param coll torus --level 9".split()]


class Library(harness.Case):
    def tool(self, *words: str) -> str:
        result = harness.run(*words, env={**jobs.ENVIRONMENT, "LC_ALL": "C"})
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_only_the_component_is_exported(self) -> None:
        for plugin in PLUGINS:
            symbols = self.tool("nm", "--dynamic", "--defined-only", "--format=posix", str(plugin))
            names = [line.split()[0] for line in symbols.splitlines()]
            self.assertEqual(names, [f"{plugin.stem}_component"])

    def test_only_libc_and_open_mpi_are_linked(self) -> None:
        for plugin in PLUGINS:
            section = self.tool("readelf", "--dynamic", str(plugin))
            needed = set(re.findall(r"\(NEEDED\).*\[(?!ld-)(.*?)\.so", section))
            self.assertEqual(needed, {"libc", "libmpi"})
            self.assertNotRegex(section, r"\(FLAGS.*NOW")

    def test_ompi_info_shows_the_parameters(self) -> None:
        text = self.tool(*OMPI_INFO)
        self.assertIn("MCA coll: torus", text)
        values = dict(re.findall(r'"coll_torus_(\w+)"\s+\(current\s+value:\s+"([^"]*)"', text))
        for name in ("topology", "window", "segment", "scratch"):
            self.assertIn(name, values)
        for name in ("verbose", "stats", "force", "strict"):
            self.assertIn(values[name], ("0", "false"), name)
        for op in CALLS:
            self.assertEqual(values[f"{op}_algorithm"], "auto")
        self.assertGreater(int(values["priority"]), 35, "han's priority, which is above tuned's")

    def test_ompi_info_does_not_read_the_topology(self) -> None:
        settings = ("OMPI_MCA_coll_torus_topology=absent.conf", "OMPI_MCA_coll_torus_strict=1")
        self.assertIn('"absent.conf"', self.tool("env", *settings, *OMPI_INFO))


class Loading(jobs.Case):
    def test_plain_mpirun(self) -> None:
        job = self.mpirun(*STATS, *app(), lab="--order shuffled --ranks-per-host 2")
        self.assert_ran(job)
        self.assert_silent(job)

    def test_torus_and_basic_alone_even_for_small_calls(self) -> None:
        for block in (BLOCK, 4):
            words = app("world", "dup", "reversed", "alternate", block=block)
            job = self.mpirun("--mca", "coll", "torus,basic", *STATS, *words)
            self.assert_ran(job, times=4)
            self.assert_silent(job)

    def test_libnbc_may_be_named_too(self) -> None:
        job = self.mpirun(*mca(coll="torus,basic,libnbc"), *STATS, *app("dup"))
        self.assert_ran(job)
        self.assert_silent(job)

    def test_nothing_is_printed_unless_asked_for(self) -> None:
        for words in (mca(), mca(coll="torus,basic")):
            job = self.mpirun(*words, *app("world", "reversed"))
            self.assert_right(job)
            self.assertEqual(job.stderr, "")

    def test_stats_sum_up_freed_communicators_by_algorithm(self) -> None:
        forced = mca(
            coll_torus_alltoall_algorithm="shift",
            coll_torus_allgather_algorithm="fallback",
            coll_torus_bcast_algorithm="chain",
        )
        job = self.mpirun(*STATS, *forced, *app("dup", "world", "reversed"))
        self.assert_right(job)
        self.assert_silent(job)
        found = sorted((s.op, s.algorithm, s.calls) for s in job.stats if s.op in CALLS)
        expected = [("allgather", "fallback", 3), ("alltoall", "shift", 3), ("bcast", "chain", 3)]
        self.assertEqual(found, expected)
        self.assertIn(jobs.Stat("bcast", "chain", 3, 3 * BLOCK), job.stats)

    def test_verbose_gives_a_line_a_communicator(self) -> None:
        job = self.mpirun(*mca(coll_torus_verbose=1), *app("world", "world", "alternate"))
        self.assert_right(job)
        lines = sorted(re.sub(r"communicator \d+", "communicator N", line) for line in job.messages)
        line = "torus: communicator N: {0} ranks on {0} hosts under 3 switches, from {1}"
        path = os.path.abspath("lab.conf")
        sharing = ["torus: communicator N: shares its links with up to 1 other group"] * 2
        self.assertEqual(lines, [line.format(ranks, path) for ranks in (2, 2, 4)] + sharing)

    def test_without_a_file_all_hosts_share_a_switch(self) -> None:
        words = [*STATS, *mca(coll_torus_verbose=1), "env", "-u", "OMPI_MCA_coll_torus_topology"]
        job = self.mpirun(*words, *app())
        self.assert_ran(job)
        self.assert_says(job, "4 ranks on 4 hosts under 1 switch, from no topology file")


if __name__ == "__main__":
    harness.main()
