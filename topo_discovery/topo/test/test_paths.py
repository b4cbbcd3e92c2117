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
