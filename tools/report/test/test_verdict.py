"""The verdict on one job, and the sums over many."""

from __future__ import annotations

import unittest

import reports
from reports import calls, report, run, save

NO_HELP = "Next: torus will not help this program."


class OneJob(reports.Case):
    def test_measured_gain(self) -> None:
        self.assert_says(
            [report()],
            "spent 60% of its time in collectives",
            "Measured: with torus it would end 40 s sooner, give or take 2 s.",
            "That is 33% of stock Open MPI's 120 s.",
            "Next: Turn torus on.",
            "between stock's and torus's",
        )

    def test_predicted_gain(self) -> None:
        self.assert_says([report(mode="observe")], "Predicted:", "is 40%", "Next: Measure the gain")

    def test_loss(self) -> None:
        self.assert_says([report(-10)], "10 s later", NO_HELP, "--mca coll ^torus")

    def test_promises_no_doubtful_gain(self) -> None:
        for job, why, step in (
            (report(0.9, 0.1), "under 1% of the job", NO_HELP),
            (report(1.2, 1.3), "within its uncertainty", NO_HELP),
            (report(0, 0, mode="observe"), "no difference", NO_HELP),
            (report(10, 10), "within its uncertainty", "Next: Compare a longer run."),
            (report(10, 11, mode="observe"), "within its uncertainty", "Next: Measure the saving."),
        ):
            with self.subTest(step):
                self.assertNotIn("sooner", self.assert_says([job], why, step))

    def test_a_longer_run_is_no_use_if_only_one_side_ran_the_calls(self) -> None:
        row = {**reports.kind("bcast", 1 << 20), "stock_seconds": 50, "torus_seconds": 50}
        self.assert_says([report(0, 25, savings=[row])], "Next: Time whole runs.", "one side only")

    def test_says_which_links_have_too_few_peers(self) -> None:
        self.assertNotIn("two hosts", self.assert_says([report()], "only two uplinks"))
        wider = report(topology=reports.topology(leaves=3))
        self.assertNotIn("only two", self.assert_says([wider], "Next:"))

    def test_requests_may_hide_a_gain(self) -> None:
        request = {**calls("alltoall", 10**7, 0, form="nonblocking"), "seconds": None}
        job = report(0, 0)
        job["calls"].append({**request, "job_seconds": None})
        said = self.assert_says([job], "does not show what torus saves", "Next: Time whole runs.")
        self.assertNotIn("no difference", said)
        self.assert_says([job, job], "not timed", "Next: Time whole runs of pw.x.")

    def test_mode_on(self) -> None:
        job = report(None, None, mode="on", savings=[])
        self.assert_says([job], "does not show what torus saves", "Next: Nothing.")
        self.assert_says([{**job, "calls": job["calls"][:1]}], NO_HELP, "handed every call on")
        self.assert_says([{**job, "in_switch_order": False}], "Next: Order the hosts by switch.")
        idle = {**job, "collective_seconds": 0.5}
        self.assert_says([idle], NO_HELP, "almost no time")
        request = {**calls("bcast", 8, 0, form="nonblocking", job_seconds=None), "seconds": None}
        self.assert_says([{**idle, "calls": [request]}], "Next: Nothing.", "not timed", "ibcast")

    def test_slow_links_come_first(self) -> None:
        job = report(slow_hosts=["n0"], slow_links=["leaf1"], declined="why", in_switch_order=False)
        job["topology"]["nodes"][2]["measured_bits_per_second"] = 2.4e7
        self.assert_says(
            [job],
            "the link of n0 carried 24 Mbit/s, and its peers 94 Mbit/s",
            "Next: Mend the link of n0 and the uplink of leaf1.",
            "declined this job: why",
            "not in switch order",
        )

    def test_declined(self) -> None:
        job = report(0, 0, declined="UCX runs on RDMA; do this")
        self.assert_says([job], "Next: See why torus declined this job: UCX runs on RDMA; do this")

    def test_job_that_did_nothing(self) -> None:
        job = report(0, 0, wall_seconds=0, collective_seconds=0, calls=[], savings=[])
        self.assert_says([job], "0% of its time", NO_HELP)


class ManyJobs(reports.Case):
    def test_sums_by_program(self) -> None:
        self.assert_says(
            [
                report(40, 3),
                report(40, 4),
                report(None, None, mode="on", ranks=72, collective_seconds=20),
                *[report(3, 4, mode="observe", program="lmp")] * 2,
                report(-10, program="gmx"),
            ],
            "6 jobs of 3 programs",
            "pw.x 3 4 40% 0.8 0.05 33% gains 2 measured lmp 2 2 60% 0.06 0.08 3% unclear",
            "Next: Turn torus on for pw.x.",
            "Leave torus out of gmx",
        )

    def test_counts_slow_links(self) -> None:
        jobs = [report(slow_hosts=["n3"]), report(slow_hosts=["n3"], slow_links=["leaf0"])]
        self.assert_says([*jobs, report()], "Mend the link of n3 and", "n3 2 3 leaf0 uplink 1 3")

    def test_bad_file_loses_no_other(self) -> None:
        files = save(report(), "a"), save(b"{", "b"), save(report(), "c"), "./a"
        result = run(*files, "--html", "site.html")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"\Atorus-report: b: the file is cut short.*\n\Z")
        with open("site.html", encoding="utf-8") as page:
            for text in (result.stdout, page.read()):
                self.assertIn("2 jobs of 1 program", text)
                self.assertIn("1 unreadable file", text)


if __name__ == "__main__":
    unittest.main()
