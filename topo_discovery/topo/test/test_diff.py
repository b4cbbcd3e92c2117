"""diff."""

from topo_case import SITE, Case, main, topo

MOVED = SITE.replace("00-03", "00-02").replace("04-05", "03-05")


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

    def test_bad_file(self) -> None:
        self.refused(topo("diff", self.file(SITE, "old"), self.file("x=1", "new")), "new:1: ", "x")


if __name__ == "__main__":
    main()
