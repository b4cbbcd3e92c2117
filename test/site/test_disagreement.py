"""Hosts that disagree fall back together, and the job says once what to put right."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import harness
import jobs
from jobs import CALLS, HOSTS, TREE, app, each_host, mca

STATS = mca(coll_torus_stats=1)
STRICT = mca(coll_torus_strict=1)
# Each has another rank 0 or other members, and so another chance to repeat a warning.
COMMUNICATORS = ("world", "dup", "reversed")

STALE = TREE.replace("alpha[0-1]", "alpha0,beta1").replace("beta[0-1]", "beta0,alpha1")
BROKEN = TREE.replace("beta[0-1] HostLink=1Gbps", "beta[0-1] HostLink=fast")


def hosts(
    files: Mapping[str, str | None] = {}, shell: Mapping[str, str] = {}, usual: str | None = TREE
) -> list[str]:
    return each_host({**dict.fromkeys(HOSTS, usual), **files}, shell)


class Case(jobs.Case):
    def assert_falls_back(self, words: list[str], *patterns: str, lab: str = "") -> str:
        job = self.mpirun(*STATS, *words, *app(*COMMUNICATORS), lab=lab)
        self.assert_ran(job, [])
        for op in CALLS:
            self.assertGreaterEqual(job.calls(handed_on=True)[op], len(COMMUNICATORS), job)
        return self.assert_warning(job, *patterns)

    def assert_aborts(self, words: list[str], *patterns: str) -> None:
        self.assert_aborted(self.mpirun(*STRICT, *words, *app(*COMMUNICATORS)), *patterns)


class Files(Case):
    def test_copies_that_say_the_same_agree(self) -> None:
        retyped = f"# The same network.\n{TREE}".replace("1Gbps", "1000Mbps").replace("\n", "\r\n")
        job = self.mpirun(*STATS, *STRICT, *hosts({"beta0": retyped}), *app())
        self.assert_ran(job)
        self.assert_silent(job)

    def test_missing(self) -> None:
        for host in ("alpha0", "beta0"):
            with self.subTest(host):
                self.assert_falls_back(hosts({host: None}), host, "site.conf", "No such file")

    def test_unreadable(self) -> None:
        # Root reads any file, unless it gives that right up.
        humble = 'set -- setpriv --bounding-set -dac_override,-dac_read_search "$@"'
        words = hosts(shell={"beta1": humble})
        Path("beta1/site.conf").chmod(0)
        self.assert_falls_back(words, "beta1", "site.conf", "Permission denied")

    def test_stale(self) -> None:
        for host in ("alpha0", "beta0"):
            with self.subTest(host):
                self.assert_falls_back(hosts({host: STALE}), host, "site.conf", "differ")

    def test_stale_in_a_figure_alone(self) -> None:
        words = hosts({"alpha1": TREE.replace("1Gbps", "10Gbps")})
        self.assert_falls_back(words, "alpha1", "site.conf", "differ")

    def test_cut_short(self) -> None:
        for text, cause in (
            (TREE.splitlines()[0], "differ"),
            (TREE[: TREE.index("beta[0") + 6], r"site\.conf:2: "),
            ("", "the file is empty"),
        ):
            with self.subTest(text):
                self.assert_falls_back(hosts({"beta1": text}), "beta1", "site.conf", cause)

    def test_several_ranks_on_the_odd_host(self) -> None:
        lab = "--order shuffled --ranks-per-host 2"
        self.assert_falls_back(hosts({"beta0": None}), "beta0", "No such file", lab=lab)

    def test_bad_on_every_host(self) -> None:
        warning = self.assert_falls_back(hosts(usual=BROKEN), r"site\.conf:2: HostLink=fast: ")
        self.assertEqual(warning.count("site.conf:2"), 1, warning)

    def test_missing_on_every_host(self) -> None:
        warning = self.assert_falls_back(hosts(usual=None), "site.conf", "No such file")
        self.assertEqual(warning.count("No such file"), 1, warning)

    def test_with_only_basic_to_fall_back_on(self) -> None:
        self.assert_falls_back([*mca(coll="torus,basic"), *hosts({"beta0": STALE})], "beta0")

    def test_a_job_that_makes_no_call_on_the_world(self) -> None:
        job = self.mpirun(*hosts(usual=BROKEN), *app("alternate"))
        self.assert_right(job)
        self.assertEqual(self.assert_warning(job).count("site.conf:2"), 1, job)


class Settings(Case):
    def test_settings_that_differ(self) -> None:
        for host, setting in (
            ("beta0", "alltoall_algorithm=bruck"),
            ("alpha0", "segment=4096"),
            ("beta1", "force=1"),
            ("alpha1", "priority=5"),
            ("beta0", "priority=-1"),
        ):
            with self.subTest(setting):
                words = hosts(shell={host: f"export OMPI_MCA_coll_torus_{setting}"})
                self.assert_falls_back(words, rf"host {host} \(coll_torus_{setting}\) differ")

    def test_modes_that_differ(self) -> None:
        words = hosts(shell={"alpha0": "export OMPI_MCA_coll_torus_mode=compare"})
        self.assert_falls_back(words, "alpha0", "coll_torus_mode=")

    def test_tuned_outranks_torus_on_one_host(self) -> None:
        words = hosts(shell={"beta0": "export OMPI_MCA_coll_tuned_priority=50"})
        # Or Open MPI itself would run tuned on that host, and han on the others.
        words = [*mca(coll_han_priority=0), *words]
        self.assert_falls_back(words, r"host beta0 \(.*tuned.*\) differ")

    def test_settings_that_only_print_may_differ(self) -> None:
        words = hosts(shell={"alpha0": "export OMPI_MCA_coll_torus_stats=1"})
        job = self.mpirun(*words, *app())
        self.assert_ran(job)
        self.assert_silent(job)


class Plugin(Case):
    def lacking(self, *names: str) -> list[str]:
        shell = f"export OMPI_MCA_mca_base_component_path={jobs.without_plugin()}"
        return hosts(shell=dict.fromkeys(names, shell))

    def test_one_host_lacks_it(self) -> None:
        self.assert_falls_back(self.lacking("beta0"), "beta0", "plug-in")

    def test_a_mode_sends_nothing_to_a_host_that_lacks_it(self) -> None:
        for mode in ("compare", "observe"):
            for name in ("alpha0", "beta0"):
                with self.subTest(mode=mode, host=name):
                    words = [*mca(coll_torus_mode=mode), *self.lacking(name)]
                    self.assert_right(self.mpirun(*words, *app(*COMMUNICATORS)))

    def test_records_that_are_fetched_on_demand(self) -> None:
        on_demand = mca(pmix_base_async_modex=1, pmix_base_collect_data=0)
        self.assert_ran(self.mpirun(*on_demand, *mca(coll_torus_stats=1), *app()))
        self.assert_falls_back([*on_demand, *self.lacking("beta0")], "beta0", "plug-in")

    def test_records_that_one_rank_reads_for_all(self) -> None:
        lab = "--ranks-per-host 3"
        self.assert_ran(self.mpirun(*STATS, *app(), lab=lab))
        for name in ("alpha0", "beta0"):
            with self.subTest(name):
                job = self.mpirun(*self.lacking(name), *app(*COMMUNICATORS), lab=lab)
                self.assert_right(job)
                self.assert_warning(job, name, "plug-in")

    def test_the_host_of_rank_0_lacks_it(self) -> None:
        """The stats are rank 0's to print, so there are none."""
        for names in (HOSTS[:1], HOSTS[:3]):
            with self.subTest(names):
                job = self.mpirun(*self.lacking(*names), *app(*COMMUNICATORS))
                self.assert_right(job)
                self.assert_warning(job, "alpha0", "plug-in")


class Strict(Case):
    def test_a_missing_file(self) -> None:
        self.assert_aborts(hosts({"beta0": None}), "beta0", "site.conf", "No such file")

    def test_a_stale_file(self) -> None:
        self.assert_aborts(hosts({"alpha1": STALE}), "alpha1", "site.conf", "differ")

    def test_one_strict_host_is_enough(self) -> None:
        words = hosts({"alpha1": STALE}, {"beta1": "export OMPI_MCA_coll_torus_strict=1"})
        self.assert_aborted(self.mpirun(*words, *app()), "alpha1")

    def test_a_bad_file_on_every_host(self) -> None:
        self.assert_aborts(hosts(usual=BROKEN), r"site\.conf:2: HostLink=fast: ")


if __name__ == "__main__":
    harness.main()
