"""The command line of collect."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import unittest

SKIPPED = 77
NEIGHBOUR = "lldp.eth0.via=LLDP\nlldp.eth0.chassis.mac=02:00:00:00:00:01\n"


def collect(*words: str) -> subprocess.CompletedProcess[str]:
    command = [os.environ["COLLECT"], *words]
    return subprocess.run(command, input=NEIGHBOUR, capture_output=True, text=True, timeout=60)


class Options(unittest.TestCase):
    def test_version(self) -> None:
        result = collect("--version")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stdout, r"^torus-topo \d")

    def test_wrong_usage_names_the_word(self) -> None:
        for words, cause in [
            (["-cx"], "unknown option -c\n"),
            (["--switch", "-sx"], "unknown option -s\n"),
            (["--switch=1"], "unknown option --switch=1\n"),
            (["--colour"], "unknown option --colour\n"),
            (["--name"], "no value after --name\n"),
            (["--name", "a b", "-"], "can hold, not a b\n"),
            (["--name", "n[1-2]", "-"], "can hold, not n[1-2]\n"),
        ]:
            result = collect(*words)
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(cause, result.stderr)

    def test_a_switch_keeps_the_name_that_it_announces(self) -> None:
        result = collect("--switch", "--name", "Core 1", "-")
        self.assertEqual(json.loads(result.stdout)["name"], "Core 1")


if __name__ == "__main__":
    if "libjansson-dev" in collect("--help").stderr:
        print("install the package libjansson-dev", file=sys.stderr)
        sys.exit(1 if os.environ.get("CI") == "true" else SKIPPED)
    unittest.main()
