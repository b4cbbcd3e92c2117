"""Unless it is forced, torus keeps out of the way where it cannot help."""

import harness
import jobs
from harness import PAIR
from jobs import CALLS, app, mca

STATS = mca(coll_torus_stats=1)
FORCE = mca(coll_torus_force=1)


class NoHarm(jobs.Case):
    def test_one_host(self) -> None:
        words = ["-n", "3", *STATS, *mca(btl="tcp,self"), *app()]
        job = self.mpirun(*words, lab="--ranks-per-host 3")
        self.assert_ran(job, [])
        self.assert_silent(job)
        self.assert_ran(self.mpirun(*FORCE, *words, lab="--ranks-per-host 3"))

    def test_an_algorithm_that_the_user_forced_on_tuned(self) -> None:
        tuned = mca(coll_tuned_use_dynamic_rules=1, coll_tuned_alltoall_algorithm="pairwise")
        job = self.mpirun(*STATS, *tuned, *app())
        self.assert_ran(job, ["allgather", "bcast"])
        self.assertEqual(job.calls(handed_on=True)["alltoall"], 1, job)
        self.assert_silent(job)
        self.assert_ran(self.mpirun(*STATS, *FORCE, *tuned, *app()))

    def test_an_algorithm_that_tuned_itself_ignores(self) -> None:
        tuned = mca(coll_tuned_alltoall_algorithm="pairwise")
        self.assert_ran(self.mpirun(*STATS, *tuned, *app()))

    def test_a_priority_below_tuned(self) -> None:
        job = self.mpirun(*STATS, *mca(coll_torus_priority=20), *app())
        self.assert_ran(job, [])
        self.assert_silent(job)

    def test_a_small_alltoall_fits_in_fewer_ports_than_open_mpis_own(self) -> None:
        """Connecting every pair of ranks takes 72 ports a host, and each rank listens on one."""
        lab = "--ranks-per-host 12 --ports 40000-40047"
        words = app(calls=["alltoall"], block=512)
        stock = self.mpirun(*mca(coll="^torus"), *words, cluster=PAIR, lab=f"{lab} --timeout 10")
        self.assertNotEqual(stock.status, 0, stock)
        self.assertIn("Address already in use", stock.stderr)
        job = self.mpirun(*STATS, *words, cluster=PAIR, lab=lab)
        self.assert_ran(job, ["alltoall"])
        self.assert_silent(job)


if __name__ == "__main__":
    harness.main()
