"""How the plug-in gets into a job, and what it tells an administrator who asks."""

import os
import re

import harness
import jobs
from jobs import BLOCK, CALLS, PLUGIN, app, mca

STATS = mca(coll_torus_stats=1)


class Library(harness.Case):
    def tool(self, *words: str) -> str:
        result = harness.run(*words, env={**jobs.ENVIRONMENT, "LC_ALL": "C"})
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_only_the_component_is_exported(self) -> None:
        symbols = self.tool("nm", "--dynamic", "--defined-only", "--format=posix", str(PLUGIN))
        names = [line.split()[0] for line in symbols.splitlines()]
        self.assertEqual(names, ["mca_coll_torus_component"])

    def test_only_libc_and_open_mpi_are_linked(self) -> None:
        section = self.tool("readelf", "--dynamic", str(PLUGIN))
        needed = set(re.findall(r"\(NEEDED\).*\[(?!ld-)(.*?)\.so", section))
        self.assertLessEqual({"libc", "libmpi"}, needed)
        self.assertLessEqual(needed, {"libc", "libmpi", "libopen-pal", "libopen-rte"})

    def test_ompi_info_shows_the_parameters(self) -> None:
        text = self.tool(os.environ["OMPI_INFO"], *"--param coll torus --level 9".split())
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
        words = mca(coll_torus_topology="absent.conf", coll_torus_strict=1)
        text = self.tool(os.environ["OMPI_INFO"], *words, *"--param coll torus --level 9".split())
        self.assertIn('"absent.conf"', text)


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

    def test_nothing_is_printed_unless_asked_for(self) -> None:
        for words in ([], mca(coll="torus,basic")):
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
        found = sorted((stat.op, stat.algorithm, stat.calls) for stat in job.stats)
        expected = [("allgather", "fallback", 3), ("alltoall", "shift", 3), ("bcast", "chain", 3)]
        self.assertEqual(found, expected)
        self.assertIn(jobs.Stat("bcast", "chain", 3, 3 * BLOCK), job.stats)

    def test_verbose_gives_a_line_a_communicator(self) -> None:
        job = self.mpirun(*mca(coll_torus_verbose=1), *app("world", "world", "alternate"))
        self.assert_right(job)


if __name__ == "__main__":
    harness.main()
