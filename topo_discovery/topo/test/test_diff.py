"""diff."""

from topo_case import SITE, Case, main, topo

MOVED = SITE.replace("00-03", "00-02").replace("04-05", "03-05")
LEAVES = "".join(f"SwitchName=l{i} Nodes=n{i} Uplink=2x100G\n" for i in range(3))


def fabric(**spines: str) -> str:
    return LEAVES + "".join(f"SwitchName={s} Switches=l[{x}]\n" for s, x in spines.items())


class Diff(Case):
    def diff(self, old: str, new: str) -> list[str]:
        return self.output("diff", self.file(old, "old"), self.file(new, "new")).splitlines()

    def test_spelling_and_order_do_not_count(self) -> None:
        new = "\n".join(reversed(SITE.splitlines())).replace("n[04-05]", "N05,n04.example.org")
        new = new.replace("HostLink=25Gbps", "").replace("leaf[0-1]", "leaf1,leaf0 HostLink=25G")
        self.assertEqual(self.diff(SITE, new), [])
        self.assertEqual(topo("diff", "--exit-code", "old", "new").returncode, 0)

    def test_moved_host(self) -> None:
        self.assertEqual(self.diff(SITE, MOVED), ["host n03: moved from /top/leaf0 to /top/leaf1"])
        self.assertEqual(topo("diff", "--exit-code", "old", "new").returncode, 1)

    def test_moved_switch_does_not_move_its_hosts(self) -> None:
        leaves = "SwitchName=a Nodes=a1\nSwitchName=b Nodes=b1\nSwitchName=c Nodes=c1\n"
        pods = "SwitchName=x Switches={}\nSwitchName=y Switches={}\n"
        self.assertEqual(
            self.diff(leaves + pods.format("a,b", "c"), leaves + pods.format("a", "b,c")),
            ["switch b: moved from /top/x to /top/y"],
        )

    def test_a_bond_differs_from_one_cable_of_its_rate(self) -> None:
        self.assertEqual(
            self.diff(SITE, SITE.replace("05] HostLink=25", "05] HostLink=2x12.5")),
            ["switch leaf1: HostLink changed from 25Gbps to 2x12.5Gbps"],
        )

    def test_figures(self) -> None:
        new = SITE.replace("2x25Gbps", "25Gbps").replace("4ms", "5ms")
        self.assertEqual(
            self.diff(SITE, new.replace("05] HostLink=25", "05] HostLink=10")),
            [
                "switch leaf0: Uplink changed from 2x25Gbps to 25Gbps",
                "switch leaf1: HostLink changed from 25Gbps to 10Gbps",
                "switch leaf1: Latency changed from 4ms to 5ms",
            ],
        )

    def test_added_and_removed(self) -> None:
        new = SITE.replace("leaf1", "leaf2").replace("0-1", "0,2").replace("n[04", "m[05")
        self.assertEqual(
            self.diff(SITE, new),
            [
                "switch leaf1: removed from /top",
                "switch leaf2: added to /top",
                "host n04: removed from /top/leaf1",
                "host n05: removed from /top/leaf1",
                "host m05: added to /top/leaf2",
            ],
        )

    def test_move_is_found_among_renamed_switches(self) -> None:
        self.assertEqual(
            self.diff(SITE, MOVED.replace("leaf", "sw").replace("top", "core")),
            [
                "switch top: renamed to core",
                "switch leaf0: renamed to sw0, with n[00-02]",
                "switch leaf1: renamed to sw1, with n[03-05]",
                "host n03: moved from /top/leaf0 to /core/sw1",
            ],
        )

    def test_moved_uplink(self) -> None:
        for old, new, change in (
            (fabric(s1="0-2", s2="0-2"), fabric(s1="0-2", s2="1-2"), "s[1-2] to s1"),
            (fabric(s1="0-2", s2="1-2"), fabric(s1="1-2", s2="0-2"), "s1 to s2"),
        ):
            self.assertEqual(self.diff(old, new), [f"switch l0: parents changed from {change}"])
            self.assertEqual(topo("diff", "--exit-code", "old", "new").returncode, 1)

    def test_link_that_the_tree_leaves_out(self) -> None:
        old = SITE + "SwitchName=core Switches=top"
        self.assertEqual(
            self.diff(old, old + ",leaf0"), ["switch leaf0: parents changed from top to top,core"]
        )

    def test_order_of_spines_does_not_count(self) -> None:
        self.assertEqual(self.diff(fabric(s1="0-2", s2="1-2"), fabric(s2="1-2", s1="0-2")), [])

    def test_renamed_spines(self) -> None:
        self.assertEqual(
            self.diff(fabric(s1="0-2", s2="1-2"), fabric(x="1-2", y="0-2")),
            ["switch s1: renamed to y", "switch s2: renamed to x"],
        )

    def test_spine_comes_and_goes(self) -> None:
        one, two = fabric(s2="0-2"), fabric(s1="0", s2="0-2")
        self.assertEqual(
            self.diff(one, two),
            ["switch l0: parents changed from s2 to s[1-2]", "switch s1: added beside s2"],
        )
        self.assertIn("switch s1: removed from beside s2", self.diff(two, one))

    def test_moved_uplink_in_an_included_file(self) -> None:
        self.file(fabric(s1="0-2", s2="0-1"), "more")
        self.assertEqual(
            self.diff(fabric(s1="0-2", s2="0-2"), "Include more"),
            ["switch l2: parents changed from s[1-2] to s1"],
        )

    def test_bad_file(self) -> None:
        self.refused(topo("diff", self.file(SITE, "old"), self.file("x=1", "new")), "new:1: ", "x")


if __name__ == "__main__":
    main()
