"""Runs torus-topo, which TORUS_TOPO names, on files in a folder of the test's own."""

import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import TYPE_CHECKING, Union

if TYPE_CHECKING:
    Result = subprocess.CompletedProcess[str]
else:
    Result = subprocess.CompletedProcess

PROGRAM = os.environ["TORUS_TOPO"]

SITE = """\
SwitchName=leaf0 Nodes=n[00-03] HostLink=25Gbps Uplink=2x25Gbps Buffer=1MiB
SwitchName=leaf1 Nodes=n[04-05] HostLink=25Gbps Uplink=100Gbps Latency=4ms
SwitchName=top Switches=leaf[0-1]
"""


def topo(*arguments: str, stdin: str = "") -> Result:
    return subprocess.run(
        [PROGRAM, *arguments], input=stdin, capture_output=True, encoding="utf-8", timeout=60
    )


def random_tree(seed: int) -> tuple[dict[str, str], dict[str, str]]:
    """The parent of each switch but s0, and the leaf of each host."""
    chance = random.Random(seed)
    parents = {f"s{i}": f"s{chance.randrange(i)}" for i in range(1, chance.randint(2, 14))}
    leaves = [name for name in parents if name not in parents.values()]
    homes = leaves + chance.choices(leaves, k=20)
    return parents, {f"h{i}": leaf for i, leaf in enumerate(homes)}


def path_of(parents: dict[str, str], switch: str) -> str:
    return (path_of(parents, parents[switch]) if switch in parents else "") + "/" + switch


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def file(self, content: Union[str, bytes], name: str = "in") -> str:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def output(self, *arguments: str, stdin: str = "") -> str:
        result = topo(*arguments, stdin=stdin)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def convert(self, text: str, *options: str) -> str:
        return self.output("convert", self.file(text), *options)

    def paths(self, topology: str) -> dict[str, str]:
        lines = self.output("show", "--format=paths", "-", stdin=topology).splitlines()
        return dict(line.split(" ") for line in lines)

    def refused(self, result: Result, start: str, cause: str, status: int = 1) -> None:
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertTrue(result.stderr.startswith(start), result.stderr)
        self.assertIn(cause, result.stderr)

    def refuses(self, source: str, cases: list[tuple[str, int, str]]) -> None:
        """Each case is a file, the line at fault or 0, and a part of the cause."""
        for text, line, cause in cases:
            with self.subTest(cause):
                result = topo("convert", "--from", source, self.file(text))
                self.refused(result, f"in:{line}: " if line else "in: ", cause)

    def reads_however_saved(self, text: str, *command: str) -> None:
        expected = self.output(*command, self.file(text))
        for ending, encoding in (
            ("\r\n", "utf-8"),
            ("\r", "utf-8"),
            ("\n", "utf-8-sig"),
            ("\r\n", "utf-16-le"),
            ("\n", "utf-16-be"),
        ):
            with self.subTest(ending=ending, encoding=encoding):
                mark = "\ufeff" if "16" in encoding else ""
                saved = (mark + text.rstrip().replace("\n", ending)).encode(encoding)
                self.assertEqual(self.output(*command, self.file(saved)), expected)


def main(source: str = "", package: str = "") -> None:
    """Skips the tests if torus-topo says that it lacks the package for this source."""
    if source and f"package {package}," in topo("convert", "--from", source, "-", stdin="x").stderr:
        print(f"torus-topo was built without {package}")
        sys.exit(1 if os.environ.get("CI") == "true" else 77)
    unittest.main()
