"""The command line, and files that cannot be read."""

import os
import subprocess

from topo_case import PROGRAM, SITE, Case, main, topo


class Usage(Case):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.output("--version"), r"^torus-topo \d+\.\d+")
        for command in ("show", "check", "diff", "convert"):
            self.assertIn(f"\n  {command} ", self.output("--help"))
            self.assertIn(f"usage: torus-topo {command} ", self.output(command, "--help"))

    def test_wrong_usage(self) -> None:
        self.file("n1 /a\n")
        for arguments, cause in (
            ("", "usage"),
            ("draw", 'unknown command "draw"'),
            ("show", "a file is missing"),
            ("show in more", '"more": one file too many'),
            ("show in --format", "needs a value"),
            ("show in --format png", '"png"'),
            ("show in --fast", '"--fast": unknown option'),
            ("show in -xy", '"-x": unknown option'),
            ("check in --hostfile a --hostfile b", "twice"),
            ("diff in", "a file is missing"),
            ("convert in --from xml", '"xml"'),
            ("convert in --map in", "only for AWS"),
            ("convert in --uplink 100", "unit"),
            ("convert in in --from yaml", "one file"),
            ("convert in --from dot --hosts n[1", "never closed"),
        ):
            with self.subTest(arguments):
                self.refused(topo(*arguments.split()), "", cause, 2)

    def test_unreadable_files(self) -> None:
        os.mkfifo("pipe")
        os.truncate(self.file("", "huge"), 65 << 20)
        for name, start, cause in (
            ("absent", "absent: ", "No such file"),
            (".", ".: ", "directory"),
            ("pipe", "pipe: ", "empty"),
            ("huge", "huge: ", "64 MiB"),
            (self.file(b"\n\x00", "binary"), "binary:2: ", "NUL"),
        ):
            for command in ("show", "convert"):
                self.refused(topo(command, name), start, cause)

    def test_wrong_command_for_the_format(self) -> None:
        self.refused(topo("show", self.file("n1 /a/b\n")), "in:1: ", "torus-topo convert")
        self.refused(topo("convert", self.file(SITE)), "in: ", "topology file already")
        self.refused(topo("show", self.file("/* a */ // b\n{}")), "in:1: ", "AWS")
        self.refused(topo("convert", self.file("\nhello\n")), "in:2: ", "--from")
        self.refused(topo("convert", self.file("hello", "a.PATHS")), "a.PATHS:1: ", "HOST /top")

    def test_full_disk(self) -> None:
        with open("/dev/full", "wb") as full:
            command = [PROGRAM, "show", self.file(SITE)]
            result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, timeout=60)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"cannot write", result.stderr)


if __name__ == "__main__":
    main()
