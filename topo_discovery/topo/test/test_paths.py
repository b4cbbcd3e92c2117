"""convert, from lists of paths."""

from topo_case import Case, main, path_of, random_tree, topo

LIST = "# racks\nn[1-2] /top/a\nn3\t/top/b/  # new\n\nn4: /top/b\nn5,/top/b\nn1 /top/a\n"


class Paths(Case):
    def test_list_with_rates(self) -> None:
        self.assertEqual(
            self.convert(LIST, "--host-link=25G", "--uplink=2x100G"),
            "SwitchName=a Nodes=n[1-2] HostLink=25Gbps Uplink=2x100Gbps\n"
            "SwitchName=b Nodes=n[3-5] HostLink=25Gbps Uplink=2x100Gbps\n"
            "SwitchName=top Switches=a,b\n",
        )

    def test_random_trees(self) -> None:
        for seed in range(10):
            parents, homes = random_tree(seed)
            paths = {host: path_of(parents, leaf) for host, leaf in homes.items()}
            text = "".join(f"{host} {path}\n" for host, path in paths.items())
            self.assertEqual(self.paths(self.convert(text)), paths)

    def test_one_name_under_two_parents(self) -> None:
        result = topo("convert", self.file("a /east/r1\n", "one"), self.file("b /west/r1\n", "two"))
        self.assertEqual(self.paths(result.stdout), {"a": "/top/east/r1", "b": "/top/west/west-r1"})
        self.assertIn("two:1: warning: ", result.stderr)

    def test_hosts_beside_switches(self) -> None:
        paths = self.paths(self.convert("a /core\nb /core/leaf\n"))
        self.assertEqual(paths, {"a": "/core/core-hosts", "b": "/core/leaf"})

    def test_added_leaf_is_no_bottleneck(self) -> None:
        text = "n[1-8] /top\nm /top/a\n"
        self.assertIn("=top-hosts Nodes=n[1-8] Uplink=80Gbps\n", self.convert(text))
        self.assertIn("HostLink=25Gbps Uplink=200Gbps\n", self.convert(text, "--host-link=25G"))
        bonded = self.convert(text, "--host-link=2x25G")
        self.assertIn("HostLink=2x25Gbps Uplink=400Gbps\n", bonded)
        slurm = self.output("show", "--format=slurm", "-", stdin=self.convert(text))
        self.assertNotIn("Uplink", slurm + self.convert("m /top/a\n"))

    def test_columns(self) -> None:
        for line in (
            "n1,n2 /top/a",
            "n[1,2],/top/a,,",
            "n1,n2;/top/a",
            '"n1,n2","/top/a"',
            "n1: n1 /top/a\nn2: /top/a",
        ):
            with self.subTest(line):
                self.assertEqual(self.paths(self.convert(line)), {"n1": "/top/a", "n2": "/top/a"})

    def test_extra_columns(self) -> None:
        before = ("n1 10.0.0.1 ", "n1,4,", "n1;4;", "n1\t4\t", '"n1","4",', "n1: n2 ", "n1, 4, ")
        lines = [hosts + "/top/a" for hosts in before]
        lines += ["n1 /top/a" + rest for rest in (",25G", ";25G", " 25G", ",/top/b")]
        self.refuses("paths", [("n0 /top/a\n" + line, 2, "column") for line in lines])

    def test_reads_what_show_prints(self) -> None:
        site = r"SwitchName=a: Nodes=n\#[1-2],m\\x" + "\n"
        shown = self.output("show", "--format=paths", self.file(site))
        self.assertEqual(shown.splitlines(), [r"n\#1 /a:", r"n\#2 /a:", r"m\\x /a:"])
        self.assertEqual(self.convert(shown), site)

    def test_odd_switch_names(self) -> None:
        self.assertEqual(self.convert("a /Gi1%2F0\n"), "SwitchName=Gi1/0 Nodes=a\n")
        self.assertEqual(self.convert("a /x%0ANodes=b\n"), "SwitchName=x_x0aNodes_b Nodes=a\n")

    def test_however_saved(self) -> None:
        self.reads_however_saved(LIST, "convert")

    def test_errors(self) -> None:
        self.refuses(
            "paths",
            [
                ("a /x\nb\n", 2, "expected HOST /top/leaf"),
                ("a x/y\n", 1, "expected HOST /top/leaf"),
                ("a /x\nA /y\n", 2, 'on switch "x" already'),
                ("a /\n", 1, "no switch"),
                ("a /x y\n", 1, "space"),
                ("a\x9b /x\n", 1, "not printable"),
                ("a " + "/x" * 100000, 1, "more than 32 levels"),
                ("a /" + "x" * 256, 1, "255 bytes"),
                ("r[1-900]n[1-1000] /x\n" * 2, 2, "more than 1000000 hosts"),
                ("# none\n", 0, "no host"),
            ],
        )


if __name__ == "__main__":
    main()
