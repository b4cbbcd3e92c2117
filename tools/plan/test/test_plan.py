"""Runs torus-plan, which TORUS_PLAN names, on the example topologies and on generated ones."""

import csv
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

EXAMPLES = Path(os.environ["TOPOLOGIES"])
REFERENCE = EXAMPLES / "reference.conf"
RATE = 100e6 / 8 * 1448 / 1514
OPS = "alltoall allgather bcast allreduce reduce reduce_scatter gather scatter barrier".split()


def run(topology: Path, words: str) -> "subprocess.CompletedProcess[str]":
    command = [os.environ["TORUS_PLAN"], "--topology", str(topology), *words.split()]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)


def numbers(output: str, key: str) -> list[float]:
    line = next(line for line in output.splitlines() if line.startswith(key))
    return [float(number) for number in re.findall(r"[\d.]+", line)]


class Plan(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def output(self, topology: Path, words: str) -> str:
        result = run(topology, words)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def rows(self, topology: Path, words: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.output(topology, words + " --csv").splitlines()))

    def choice(self, op: str, size: int, topology: Path = REFERENCE) -> list[str]:
        rows = self.rows(topology, f"{op} --bytes {size}")
        return [row["algorithm"] for row in rows if row["chosen"] == "1"]

    def tree(self, hosts: int) -> Path:
        leaves = [f"SwitchName=l{i} Nodes=n{i}x[0-15]\n" for i in range(hosts // 16)]
        path = Path(f"{hosts}.conf")
        path.write_text("".join(leaves) + f"SwitchName=top Switches=l[0-{len(leaves) - 1}]\n")
        return path

    def test_the_bound_is_the_busiest_links(self) -> None:
        self.assertIn("leaf0 -> top", self.output(REFERENCE, "alltoall --bytes 32K"))
        for options, blocks in ("", 48), ("--hosts n[00-02]", 2), ("--ranks-per-host 2", 192):
            row = self.rows(REFERENCE, f"alltoall --bytes 32K {options}")[0]
            self.assertAlmostEqual(float(row["bound_seconds"]), blocks * 32768 / RATE)

    def test_the_least_estimate_is_chosen(self) -> None:
        gigabit = Path("gigabit.conf")
        gigabit.write_text(REFERENCE.read_text().replace("100Mbps", "1Gbps"))
        self.assertIn("short burst", self.output(REFERENCE, "alltoall --bytes 8"))
        for op in OPS:
            for topology, size in (gigabit, "8"), (REFERENCE, "1M"):
                rows = self.rows(topology, f"{op} --bytes {size}")
                chosen = [float(row["estimate_seconds"]) for row in rows if row["chosen"] == "1"]
                # Open MPI's Reduce can be linear too, and a Bcast's size always takes the tree.
                linear = "direct" if op in ("reduce", "bcast") else None
                names = [row["algorithm"] for row in rows]
                # The table hands a call on by a quicker model than the one that the row shows.
                rivals = [row for row in rows if row["algorithm"] not in (linear, "fallback")]
                least = min(float(row["estimate_seconds"]) for row in rivals)
                self.assertEqual(len(chosen), 1)
                if any(row["chosen"] == "1" for row in rows if row["algorithm"] != "fallback"):
                    self.assertEqual(chosen, [least])
                self.assertEqual("fallback" in names, op in ("allreduce", "reduce", "barrier"))

    def test_an_assumed_buffer_sends_no_middling_call_round_a_thousand_hosts(self) -> None:
        wide = Path("wide.conf")
        wide.write_text("SwitchName=top Nodes=n[0-1023] HostLink=25Gbps\n")
        self.assertEqual(self.choice("allgather", 2 << 10, wide), ["bruck"])
        self.assertEqual(self.choice("allreduce", 2 << 20, wide), ["halving"])
        self.assertEqual(self.choice("allgather", 1 << 20, wide), ["ring"])

    def test_a_wary_choice_is_explained(self) -> None:
        self.assertIn("bruck (safe on faster", self.output(self.tree(16), "allgather --bytes 24K"))
        words = "reduce_scatter_block --bytes 4K --ranks-per-host 2"
        self.assertIn("choice      halving", self.output(self.tree(16), words))

    def test_handing_on_ends_at_a_power_of_two(self) -> None:
        for op in "allreduce", "reduce_scatter_block":
            last = max(2**n for n in range(20) if self.choice(op, 2**n) == ["fallback"])
            self.assertEqual(self.choice(op, last - 1), ["fallback"])
            self.assertNotEqual(self.choice(op, last + 1), ["fallback"])

    def test_the_choice_is_the_tables(self) -> None:
        for op in OPS:
            lines = self.output(REFERENCE, f"{op} --table").splitlines()
            pattern = rf"{op} from (\d+) bytes: (\w+), window 0, segment 0"
            ranges = [re.findall(pattern, line)[0] for line in lines]
            self.assertEqual(ranges[0][0], "0")
            for (_, before), (start, name) in zip(ranges, ranges[1:]):
                self.assertEqual(self.choice(op, int(start) - 1), [before])
                self.assertEqual(self.choice(op, int(start)), [name])

    def test_rules_choose_unless_a_parameter_is_forced(self) -> None:
        rules = (
            "Version=1\nTopology=any\nShape=any Ranks=16 Hosts=16\n"
            "Collective=allreduce From=0 Algorithm=fallback\n"
            "Collective=allreduce From=1MiB Algorithm=binomial Window=32KiB Segment=4KiB\nEnd\n"
        )
        Path("r").write_text(rules)
        self.assertEqual(
            self.output(REFERENCE, "allreduce --rules r --table"),
            "allreduce from 0 bytes: fallback, window 0, segment 0\n"
            "allreduce from 1048576 bytes: binomial, window 32768, segment 4096\n",
        )
        for words, expected in (
            ("512K", "choice +fallback: .* own plan is \\w*ring"),
            ("1M", r"binomial \(by a rule\)\nrecipe +window 32768, segment 4096"),
            ("1M --window 16K", "recipe +window 16384, segment 4096"),
            ("1M --algorithm ring", r"ring \(forced\)\nbottleneck"),
        ):
            output = self.output(REFERENCE, f"allreduce --rules r --bytes {words}")
            self.assertRegex(output, expected)
        Path("r").write_text(rules.replace("Topology=any", "Topology=none"))
        result = run(REFERENCE, "barrier --rules r")
        self.assertEqual(result.returncode, 1)
        self.assertIn("another topology", result.stderr)

    def test_nothing_is_chosen_on_one_host(self) -> None:
        words = "allreduce --bytes 1M --hosts n00 --ranks-per-host 4"
        self.assertIn("none: on one host", self.output(REFERENCE, words))
        self.assertIn("none: on one host", self.output(REFERENCE, words + " --table"))
        self.assertEqual({row["chosen"] for row in self.rows(REFERENCE, words)}, {"0"})

    def test_a_barriers_messages_are_listed(self) -> None:
        output = self.output(REFERENCE, "barrier --phases")
        self.assertEqual(len(re.findall(r"n\d+->n\d+", output)), 16 * 4)

    def test_only_the_blocks_beyond_a_slow_uplink_count_at_its_rate(self) -> None:
        for root, blocks in (0, 3), (7, 5):
            words = f"gather --bytes 128K --root {root} --algorithm direct"
            output = self.output(EXAMPLES / "slow-uplinks.conf", words)
            seconds = numbers(output, "estimate")[0] / 1000
            self.assertAlmostEqual(seconds / (blocks * 131072 / (RATE / 5)), 1, delta=0.03)

    def test_phases_hold_each_pair_once(self) -> None:
        output = self.output(REFERENCE, "alltoall --bytes 32K --algorithm phases --phases")
        pairs = re.findall(r"n\d+->n\d+", output)
        self.assertEqual((len(pairs), len(set(pairs))), (240, 240))
        self.assertEqual(len(re.findall(r"^  \d+:", output, re.MULTILINE)), 48)

    def test_plans_are_proved_and_simulated_near_their_bound(self) -> None:
        for op in OPS[:-1]:
            size = "2M" if op in ("bcast", "reduce", "allreduce") else "64K"
            output = self.output(EXAMPLES / "uneven.conf", f"{op} --bytes {size} --verify --svg p")
            self.assertIn("no deadlock", output)
            ratio = numbers(output, "simulation")[0] / numbers(output, "bound")[0]
            self.assertTrue(1 <= ratio < 1.3, (op, ratio))

    def test_long_ordered_vectors_are_halved_and_uncut_ones_are_not(self) -> None:
        for op in "allreduce", "reduce", "reduce_scatter":
            output = self.output(REFERENCE, f"{op} --bytes 256K --ordered --verify")
            self.assertRegex(output, "choice +halving")
            self.assertIn("no deadlock", output)
        for topology in REFERENCE, EXAMPLES / "slow-uplinks.conf":
            output = self.output(topology, "allreduce --bytes 1M --uncut")
            self.assertRegex(output, "choice +binomial")

    def test_names_stay_text_in_the_picture(self) -> None:
        Path("odd").write_bytes(b"SwitchName=<b>&\xff Nodes=<a>&amp\xc3\xa9,x\n")
        self.output(Path("odd"), "bcast --bytes 1K --svg p")
        text = "".join(ElementTree.parse("p").getroot().itertext())
        self.assertIn("<a>&amp\u00e9 \u2192 <b>&\ufffd", text)

    def test_illegal_utf8_passes_for_no_character(self) -> None:
        for name in b"\xc1\x81", b"\xe0\x81\x81", b"\xed\xa0\x80", b"\xf8\x90\x80\x80":
            Path("odd").write_bytes(b"SwitchName=s Nodes=a" + name + b"z,x\n")
            self.output(Path("odd"), "bcast --bytes 1K --svg p")
            text = "".join(ElementTree.parse("p").getroot().itertext())
            self.assertRegex(text, "a\ufffd+z \u2192")

    def test_a_large_tree_gets_a_small_picture(self) -> None:
        self.output(self.tree(512), "bcast --bytes 1K --svg p")
        self.assertLess(int(ElementTree.parse("p").getroot().attrib["height"]), 1000)

    def test_schedules_grow_linearly(self) -> None:
        trees = self.tree(1024), self.tree(4096)
        for op in OPS:
            for row in self.rows(trees[0], f"{op} --bytes 1M"):
                if row["algorithm"] != "fallback":
                    words = f"{op} --bytes 1M --algorithm {row['algorithm']} --rank 0"
                    small, large = (numbers(self.output(t, words), "schedule")[:2] for t in trees)
                    # Bruck's Alltoall copies log2 P times.
                    self.assertLessEqual(sum(large), 5 * sum(small), words)

    def test_refusals_name_their_cause(self) -> None:
        for topology, words, status, cause in (
            (REFERENCE, "alltoall", 2, "--bytes is missing"),
            (REFERENCE, "alltoall --bytes 3X", 2, "'3X'"),
            (REFERENCE, "barrier --verify=1", 2, "--verify takes no value"),
            (REFERENCE, "barrier --ver", 2, "ambiguous option --ver"),
            (REFERENCE, "barrier --csv -xy", 2, "unknown option -x"),
            (REFERENCE, "barrier --svg=", 2, "--svg is empty"),
            (REFERENCE, "barrier --table --csv", 2, "--table excludes"),
            (REFERENCE, "barrier --rules missing", 1, "missing"),
            (REFERENCE, "scan --bytes 1", 2, "'scan'"),
            (REFERENCE, "bcast --bytes 1 --algorithm ring", 2, "chain"),
            (REFERENCE, "bcast --bytes 1 --rank 0 --verify", 2, "exclude --rank"),
            (REFERENCE, "bcast --bytes 1 --ordered", 2, "need a reduction"),
            (REFERENCE, "reduce --bytes 1 --ordered --algorithm chain", 1, "order of operands"),
            (REFERENCE, "bcast --bytes 1 --root 16", 1, "last rank is 15"),
            (REFERENCE, "bcast --bytes 1 --hosts other", 1, "host other"),
            (REFERENCE, "bcast --bytes 1 --svg none/p", 1, "none/p"),
            (REFERENCE, "bcast --bytes 1 --ranks-per-host 100000", 1, "1048576 ranks"),
            (REFERENCE, "bcast --bytes 1 --ranks-per-host 512 --verify", 1, "4096 ranks"),
            (REFERENCE, "alltoall --bytes 1G --verify", 1, "segments"),
            (REFERENCE, "alltoall --bytes 1 --algorithm by_host", 1, "does not apply"),
            (Path("missing"), "barrier", 1, "missing"),
        ):
            with self.subTest(words):
                result = run(topology, words)
                self.assertEqual(result.returncode, status)
                self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
