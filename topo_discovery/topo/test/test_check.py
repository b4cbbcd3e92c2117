"""check."""

import os

from topo_case import SITE, Case, main, topo


class Check(Case):
    def test_sound_file(self) -> None:
        self.assertEqual(
            self.output("check", "--strict", self.file(SITE)),
            "in: 6 hosts, 3 switches, 2 levels: 0 errors, 0 warnings\n",
        )

    def test_cycle(self) -> None:
        name = self.file("SwitchName=a Switches=b\nSwitchName=b Switches=a\n")
        self.refused(topo("check", name), "in:", "cycle")

    def test_warnings(self) -> None:
        spines = "SwitchName=t2 Switches=leaf0\nSwitchName=t3 Switches=leaf0\n"
        for text, line, cause in (
            (SITE.replace("04-05", "03-05"), 2, 'listed twice, and stays on switch "leaf0"'),
            (SITE.replace("n[04-05]", "n00.example"), 2, "may be one machine"),
            (SITE.replace("Nodes=n[04-05]", ""), 2, '"leaf1" is empty'),
            (SITE.replace("leaf[0-1]", "leaf[0-1] Uplink=1G"), 3, "has no parent"),
            (SITE.replace("2x25Gbps", "1Gbps"), 1, "slower than one of its hosts"),
            (SITE.replace("4ms", "4s"), 2, "Latency=4s is unlikely"),
            (SITE.replace("1MiB", "1KiB"), 1, "Buffer=1KiB is unlikely"),
            (SITE.replace("HostLink=25Gbps", "HostLink=25kbps", 1), 1, "25kbps is unlikely"),
            (SITE.replace("HostLink=25Gbps", "", 1), 1, "no HostLink, though others do"),
            (SITE.replace("Uplink=100Gbps", ""), 2, "no Uplink, though others do"),
            (SITE.replace("HostLink=25Gbps", ""), 0, "no switch has a HostLink"),
            (SITE + spines, 1, "3 parents but 2 cables"),
            (SITE + "SwitchName=core Switches=top,leaf0", 4, '"leaf0" is left out'),
            (SITE + "SwitchName=far Nodes=f1", 4, '"far" is one of several roots'),
            ("BlockName=b Nodes=n1", 1, "NVLink"),
        ):
            with self.subTest(cause):
                start = f"in:{line}: warning: " if line else "in: warning: "
                lines = self.output("check", self.file(text)).splitlines()
                self.assertTrue(any(x.startswith(start) and cause in x for x in lines), lines)
        self.assertEqual(topo("check", "--strict", "in").returncode, 1)

    def test_warning_in_an_included_file(self) -> None:
        os.mkdir("etc")
        self.file("\nSwitchName=spare\n", "etc/more.conf")
        name = self.file(SITE + "Include more.conf\n", "etc/site.conf")
        self.assertIn('etc/more.conf:2: warning: switch "spare" is', self.output("check", name))

    def test_hostfile(self) -> None:
        self.file(SITE, "site")
        hosts = (
            "# job\nn00 slots=4\nme@N01.example.org\nn02:8 // old\n/* gone\ngone2 */\n^gone\n"
            "+n1\nrank 0=n03 slot=1\nn[04-05]\nn00\n"
        )
        self.reads_however_saved(hosts, "check", "--strict", "site", "--hostfile")
        result = topo("check", "site", "--hostfile", self.file(hosts + "n06 slots=2\nn06\n"))
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr, 'in:12: host "n06" is not in site\n')
        self.assertIn("1 error,", result.stdout)

    def test_hostfile_with_two_names_for_a_host(self) -> None:
        hosts = self.file("n00.a\nn00.b")
        shown = self.output("check", self.file(SITE, "site"), "--hostfile", hosts)
        self.assertIn('in:2: warning: "n00.a" and "n00.b" both match', shown)

    def test_bad_hostfile(self) -> None:
        self.file(SITE, "site")
        for text, start, cause in (
            ("# none\n", "in: ", "no host"),
            ("n00\nn[1-\n", "in:2: ", "never closed"),
            ("r[1-900]n[1-1000]\n" * 2, "in:2: ", "more than 1000000 hosts"),
        ):
            self.refused(topo("check", "site", "--hostfile", self.file(text)), start, cause)


if __name__ == "__main__":
    main()
