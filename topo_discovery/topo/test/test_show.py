"""show, in the formats that need no library."""

from topo_case import SITE, Case, main, topo


class Show(Case):
    def test_tree(self) -> None:
        self.assertEqual(
            self.output("show", self.file(SITE)),
            "top: 6 hosts\n"
            "|-- leaf0: 4 hosts at 25Gbps, uplink 2x25Gbps, oversubscription 2:1, buffer 1MiB\n"
            "|     n[00-03]\n"
            "`-- leaf1: 2 hosts at 25Gbps, uplink 100Gbps, oversubscription 0.5:1, latency 4ms\n"
            "      n[04-05]\n",
        )

    def test_upper_switch_is_fed_by_its_childrens_uplinks(self) -> None:
        text = SITE.replace("leaf[0-1]", "leaf[0-1] Uplink=50G") + "SwitchName=core Switches=top"
        shown = self.output("show", self.file(text))
        self.assertIn("`-- top: 6 hosts, uplink 50Gbps, oversubscription 3:1\n    |-- leaf0", shown)

    def test_defaults_are_marked(self) -> None:
        text = "SwitchName=a Nodes=n[1-4]\nSwitchName=s1 Switches=a\nSwitchName=s2 Switches=a"
        shown = self.output("show", self.file(text))
        self.assertIn("a: 4 hosts at 10Gbps*, uplink 2x10Gbps*, oversubscription 2:1*", shown)
        self.assertIn("* assumed", shown)

    def test_bond(self) -> None:
        name = self.file(SITE.replace("HostLink=25", "HostLink=2x25"))
        shown = self.output("show", name)
        self.assertIn("4 hosts at 2x25Gbps, uplink 2x25Gbps, oversubscription 4:1", shown)
        self.assertIn('"n00" [label="2x25Gbps"]', self.output("show", "--format=dot", name))

    def test_paths(self) -> None:
        expected = {f"n0{i}": f"/top/leaf{i // 4}" for i in range(6)}
        self.assertEqual(self.paths(SITE), expected)

    def test_slurm_has_no_other_keys(self) -> None:
        self.assertEqual(
            self.output("show", "--format", "slurm", self.file(SITE)),
            "SwitchName=leaf0 Nodes=n[00-03]\nSwitchName=leaf1 Nodes=n[04-05]\n"
            "SwitchName=top Switches=leaf[0-1]\n",
        )

    def test_slurm_says_what_it_leaves_out(self) -> None:
        self.assertEqual(topo("show", "--format=slurm", self.file(SITE)).stderr, "")
        text = SITE + "SwitchName=s2 Switches=leaf0\nSwitchName=core Switches=top,leaf1\n"
        result = topo("show", "--format=slurm", self.file(text))
        self.assertEqual(result.returncode, 0)
        self.assertIn('in:4: warning: switch "s2" is left out', result.stderr)
        self.assertIn('in:5: warning: the link to switch "leaf1" is left out', result.stderr)

    def test_names_stay_text(self) -> None:
        name = self.file(b"SwitchName=a\xc2\x9b2J\xe2\x80\xae\xff/\xc3\xa9 Nodes=n\xc2\x9b")
        shown = self.output("show", name)
        self.assertIn("a\\xc2\\x9b2J\\xe2\\x80\\xae\\xff/\u00e9: 1 host", shown)
        self.assertEqual(
            self.output("show", "--format=paths", name),
            "n\\xc2\\x9b /a%C2%9B2J%E2%80%AE%FF%2F\u00e9\n",
        )
        self.refused(topo("show", "--format=slurm", name), "in: ", "not printable")

    def test_dot_escapes(self) -> None:
        name = self.file(r"SwitchName=x Nodes=x,<b>&lt\\N\\ HostLink=1G")
        shown = self.output("show", "--format=dot", name)
        self.assertIn(r'[label="<b>&amp;lt\\N\\", role="host"]', shown)
        self.assertIn('"x[switch]" -- "x" [label="1Gbps"];', shown)

    def test_error_has_file_and_line(self) -> None:
        name = self.file(SITE.replace("leaf[0-1]", "leaf[0-2]").replace("\n", "\r\n"))
        self.refused(topo("show", name), "in:3: ", '"leaf2"')

    def test_however_saved(self) -> None:
        self.reads_however_saved(SITE, "show")


if __name__ == "__main__":
    main()
