"""What a job tells a communicator beyond the file: its siblings, and its hosts' cards."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import harness
import jobs
from jobs import HOSTS, TREE, app, each_host, mca

VERBOSE = mca(coll_torus_stats=1, coll_torus_verbose=1)
PLAIN = TREE.replace(" HostLink=1Gbps", "")

# The shape is the one that torus-bench writes for a rank on each leaf of the plain file.
RULES = """\
Version=1
Topology=any
Shape=60b99bc321acf96c Ranks=2 Hosts=2
Collective=alltoall From=0 Algorithm=pairwise
End
"""


def card(megabits: int) -> str:
    """Shell commands after which a rank sees a made-up card, in a mount namespace of its own."""
    return f"""\
mkdir -p net/eth0/device
echo {megabits} >net/eth0/speed
ip -brief link show eth0 | awk '{{ print $3 }}' >net/eth0/address
set -- unshare --mount sh -c 'mount --bind net /sys/class/net && exec "$@"' sh "$@"
"""


def hosts(shell: Mapping[str, str]) -> list[str]:
    return each_host(dict.fromkeys(HOSTS, PLAIN), shell)


def lines(job: jobs.Job, words: str) -> list[str]:
    return [line for line in job.messages if words in line]


def alltoalls(job: jobs.Job) -> list[str]:
    return [stat.algorithm for stat in job.stats if stat.op == "alltoall"]


class Groups(jobs.Case):
    def test_rules_match_in_spite_of_siblings_and_cards(self) -> None:
        Path("site.rules").write_text(RULES, encoding="utf-8")
        rules = mca(coll_torus_rules=Path("site.rules").resolve())
        cards = {**dict.fromkeys(HOSTS, card(25000)), "beta1": card(1000)}
        job = self.mpirun(*VERBOSE, *rules, *hosts(cards), *app("alternate"))
        self.assert_ran(job)
        self.assertEqual(alltoalls(job), ["pairwise"], job)
        self.assertEqual(len(lines(job, "shares its links with up to 1 other")), 2, job)
        self.assertCountEqual(
            [line.split("cards, ")[1] for line in lines(job, "rates from its hosts' cards")],
            ["1000 to 25000 Mbit/s", "1000 to 25000 Mbit/s", "25000 Mbit/s"],
            job,
        )
        unruled = self.mpirun(*VERBOSE, *hosts(cards), *app("alternate"))
        self.assert_ran(unruled)
        self.assertNotEqual(alltoalls(unruled), ["pairwise"], unruled)

    def test_a_host_without_a_speed_disagrees_with_none(self) -> None:
        cards = {**dict.fromkeys(HOSTS, card(25000)), "beta1": card(-1)}
        job = self.mpirun(*VERBOSE, *mca(coll_torus_strict=1), *hosts(cards), *app())
        self.assert_ran(job)
        self.assertEqual(lines(job, "cards"), [], job)

    def test_an_odd_rank_outside_the_group_ends_the_sharing(self) -> None:
        stock = jobs.without_plugin()
        for setting in ("coll_torus_siblings=0", f"mca_base_component_path={stock}"):
            with self.subTest(setting):
                odd = hosts({"beta1": f"export OMPI_MCA_{setting}"})
                job = self.mpirun(*VERBOSE, *odd, *app("alternate"))
                self.assert_ran(job)
                self.assertEqual(lines(job, "shares its links"), [], job)


if __name__ == "__main__":
    harness.main()
