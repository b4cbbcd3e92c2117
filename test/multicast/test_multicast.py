"""Multicast in a lab, whose hosts' firewalls lose, block and count its datagrams."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import forgery
import harness
import jobs
from jobs import Job

APP = str(harness.BUILD / "test/multicast/app")
NOISE = str(Path(__file__).resolve().with_name("noise.py"))
NFT = shutil.which("nft", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin"]))

# As in app.c.
BCASTS = 60
SCATTERS = 20
LARGE = 4 << 20

# Six hosts, so that one of them reports through another.
HOSTS = range(6)
TREE = """\
SwitchName=left Nodes=a[0-2] HostLink=1Gbps Buffer=128KiB
SwitchName=right Nodes=b[0-2] HostLink=1Gbps Buffer=128KiB
SwitchName=top Switches=left,right Buffer=128KiB
"""
FOUR_HOSTS = "SwitchName=s Nodes=a[0-3] HostLink=1Gbps\n"

FORCED = {"bcast_algorithm": "multicast", "scatter_algorithm": "multicast"}
AWAIT_PAUSE = "until [ -e paused ]; do sleep 0.02; done"


def mpirun(steps: str, **parameters: object) -> str:
    parameters = {"multicast": 1, "stats": 1, "verbose": 1, **parameters}
    options = jobs.mca(**{f"coll_torus_{name}": value for name, value in parameters.items()})
    return shlex.join([harness.MPIRUN, *options, APP, *steps.split()])


def firewall(host: int, hook: str, action: str) -> str:
    chain = f"type filter hook {hook} priority 0; ip daddr 239.0.0.0/8 {action};"
    return f"ip netns exec host{host} {NFT} 'table ip test {{ chain {hook} {{ {chain} }}; }}'"


def noise(kind: str) -> str:
    return f"ip netns exec host1 {shlex.join([sys.executable, '-B', NOISE, kind])} >noise &"


class Multicast(jobs.Case):
    def script(self, *lines: str, cluster: str = TREE, lab: str = "--unshaped") -> Job:
        """Runs the lines in a lab, and keeps the counters of its links and firewalls."""
        listing = f"ip -all netns exec {NFT} list ruleset >rules"
        script = "\n".join(["PATH=$PATH:/usr/sbin:/sbin", *lines, listing])
        options = f"--quiet --report links.csv --timeout {harness.PATIENCE - 20} {lab}"
        return Job(self.lab(cluster, options, "sh", "-ec", script, env=jobs.ENVIRONMENT))

    def counted(self) -> list[int]:
        return [int(count) for count in re.findall(r"packets (\d+)", Path("rules").read_text())]

    def total(self, column: str, senders: str) -> int:
        rows = harness.links(Path("links.csv").read_text())
        return sum(row[column] for (name, _), row in rows.items() if re.fullmatch(senders, name))

    def assert_multicast(self, job: Job, calls: dict[str, int]) -> None:
        ran = {stat.op: stat.calls for stat in job.stats if stat.algorithm == "multicast"}
        self.assertEqual(ran, calls, job)

    def test_it_is_chosen_for_a_large_bcast_whose_data_then_leaves_once(self) -> None:
        job = self.script(mpirun("tiny large"), lab="--order shuffled")
        self.assert_right(job)
        ran = [(stat.op, stat.bytes) for stat in job.stats if stat.algorithm == "multicast"]
        self.assertEqual(ran, [("bcast", LARGE)], job)
        self.assertLess(self.total("bytes", "[ab][0-2]"), 1.5 * LARGE)

    def test_nothing_is_sent_unless_it_is_allowed(self) -> None:
        counters = [firewall(host, "output", "counter") for host in range(4)]
        job = self.script(*counters, mpirun("mixed", multicast=0, **FORCED), cluster=FOUR_HOSTS)
        self.assert_right(job)
        self.assert_multicast(job, {})
        self.assertEqual((job.calls()["bcast"], self.counted()), (BCASTS, [0] * 4), job)

    def test_shared_hosts_threads_pieces_and_a_small_mtu(self) -> None:
        job = self.script(
            "ip -n host2 link set eth0 mtu 1000",
            mpirun("threads request", scratch=50001, **FORCED),
            cluster=FOUR_HOSTS,
            lab="--unshaped --order shuffled --ranks-per-host 3",
        )
        self.assert_right(job)
        self.assert_multicast(job, {"bcast": 2 * BCASTS, "scatter": 2 * SCATTERS})
        self.assertEqual(job.calls()["ibcast"], 1, job)
        self.assertIn("with an MTU of 1000", job.stderr)

    def test_one_packet_in_twenty_is_lost(self) -> None:
        singly = [f"ip -n host{host} link set eth0 gso_max_segs 1" for host in HOSTS]
        rule = "numgen random mod 20 0 counter drop"
        losses = [firewall(host, "input", rule) for host in HOSTS]
        job = self.script(*singly, *losses, mpirun("mixed large", **FORCED))
        self.assert_right(job)
        self.assert_multicast(job, {"bcast": BCASTS + 1, "scatter": SCATTERS})
        self.assertGreater(sum(self.counted()), 0.04 * 5 * LARGE / 1500)

    def test_a_link_is_far_slower_than_the_file_says(self) -> None:
        slow = "tc -n host0 qdisc replace dev eth0 root bfifo limit 64m"
        cluster = "SwitchName=s Nodes=a[0-3]\n"
        job = self.script(slow, mpirun("large", **FORCED), cluster=cluster, lab="--rate 200Mbps")
        self.assert_right(job)
        self.assert_multicast(job, {"bcast": 1})
        self.assertGreater(self.total("drops", "s"), 0)
        self.assertLess(self.total("bytes", "a[0-3]"), 2.5 * LARGE)

    def test_all_agree_on_unicast_if_one_host_is_blocked(self) -> None:
        job = self.script(firewall(5, "input", "drop"), mpirun("mixed", **FORCED))
        self.assert_right(job)
        self.assert_multicast(job, {})
        self.assertEqual(job.calls()["bcast"], BCASTS, job)
        self.assertIn("no multicast: datagrams do not reach rank 5", job.stderr)

    def test_only_the_first_communicator_waits_long_for_a_blocked_host(self) -> None:
        blocked = firewall(2, "input", "counter drop")
        job = self.script(blocked, mpirun("groups", **FORCED), cluster=FOUR_HOSTS)
        self.assertEqual((job.status, job.stdout), (0, "0 groups\n0 groups\nright\n"), job)
        self.assert_multicast(job, {})
        communicators = job.stderr.count("datagrams do not reach rank 2")
        self.assertGreater(communicators, 32, job)
        self.assertEqual(self.counted(), [7 + 2 * (communicators - 1)])

    def test_all_agree_on_unicast_if_one_host_cannot_join(self) -> None:
        deaf = "ip -n host2 link set eth0 multicast off"
        job = self.script(deaf, mpirun("tiny", **FORCED), cluster=FOUR_HOSTS)
        self.assert_right(job)
        self.assert_multicast(job, {})
        self.assertIn("no multicast: rank 2 cannot join", job.stderr)

    def test_a_host_is_blocked_in_mid_job(self) -> None:
        job = self.script(
            mpirun("tiny pause large mixed", **FORCED) + " &",
            AWAIT_PAUSE,
            firewall(2, "input", "drop"),
            firewall(2, "output", "drop"),
            "touch resume; wait $!",
        )
        self.assert_right(job)
        ran = {stat.op: stat.calls for stat in job.stats if stat.algorithm == "multicast"}
        self.assertIn(ran["bcast"], range(2, BCASTS), job)
        self.assertIn("no multicast: datagrams do not reach rank 2", job.stderr)

    def test_two_jobs_on_one_network(self) -> None:
        command = mpirun("pause mixed large", **FORCED)
        job = self.script(
            "mkdir other",
            f"(cd other && APP_SEED=1 {command} >stdout 2>stderr) & other=$!",
            "until [ -e other/paused ]; do sleep 0.02; done",
            f"APP_SEED=2 {command} &",
            AWAIT_PAUSE,
            "touch resume other/resume; wait $!; wait $other",
            cluster=FOUR_HOSTS,
        )
        self.assert_right(job)
        self.assert_multicast(job, {"bcast": BCASTS + 1, "scatter": SCATTERS})
        self.assertEqual(Path("other/stdout").read_text(), "right\n")
        self.assertIn(f"bcast multicast calls={BCASTS + 1} ", Path("other/stderr").read_text())

    def test_garbage_and_stale_datagrams(self) -> None:
        job = self.script(
            mpirun("tiny pause large mixed large", **FORCED) + " & job=$!",
            AWAIT_PAUSE,
            noise("garbage"),
            "wait $job; touch done; wait $!",
            cluster=FOUR_HOSTS,
        )
        self.assert_right(job)
        self.assert_multicast(job, {"bcast": BCASTS + 3, "scatter": SCATTERS + 1})
        self.assertGreater(int(Path("noise").read_text()), 40)

    def test_forged_datagrams_change_no_result(self) -> None:
        # Were the forger's SipHash wrong, its guesses would fail whatever the key.
        tag = forgery.siphash(0x0706050403020100, 0x0F0E0D0C0B0A0908, bytes(range(15)))
        self.assertEqual(int.from_bytes(tag, "little"), 0xA129CA6149BE45E5)
        job = self.script(
            mpirun("tiny pause large large large", **FORCED) + " & job=$!",
            AWAIT_PAUSE,
            # Rank 0 is every call's root, so all that comes from elsewhere is forged.
            firewall(2, "input", "ip saddr != a0 counter"),
            noise("forgeries"),
            "wait $job; touch done; wait $!",
            cluster="SwitchName=s Nodes=a[0-3] HostLink=100Mbps\n",
        )
        self.assert_right(job)
        self.assert_multicast(job, {"bcast": 4, "scatter": 1})
        self.assertGreater(self.counted()[0], 100)
        # Hosts that took a forgery for the next transfer would ask for the rest by unicast.
        self.assertLess(self.total("bytes", "a[0-3]"), 1.5 * 3 * LARGE)

    def test_groups_are_bounded_and_left_when_freed(self) -> None:
        job = self.script(mpirun("groups tiny", **FORCED), cluster=FOUR_HOSTS)
        self.assertEqual((job.status, job.stdout), (0, "32 groups\n0 groups\nright\n"), job)
        self.assert_multicast(job, {"bcast": 33, "scatter": 1})
        self.assertEqual(job.stderr.count("is in 32 groups already"), 3, job)


if __name__ == "__main__":
    if NFT is None:
        harness.unavailable("the program 'nft' is missing: install the package nftables")
        sys.exit(77)
    harness.main()
