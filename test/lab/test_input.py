"""Bad input and wrong usage. These are refused before a lab is raised, so they run anywhere."""

import os
from pathlib import Path

import harness
from harness import LAB, PAIR, run


class Input(harness.Case):
    def refused(self, result: harness.Result, status: int, cause: str) -> None:
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertIn(cause, result.stderr)
        self.assertNotIn("Traceback", result.stderr)

    def test_help_and_version(self) -> None:
        self.assertIn("--ranks-per-host", run(LAB, "run", "--help").stdout)
        self.assertRegex(run(LAB, "--version").stdout, r"^torus-lab \d+\.\d+")

    def test_wrong_usage(self) -> None:
        self.refused(run(LAB), 2, "usage")
        self.refused(run(LAB, "check", "now"), 2, "no arguments")
        self.refused(run(LAB, "run", "lab.conf", "mpirun", "-n", "2"), 2, "after '--'")
        for option in (
            "--order sorted",
            "--rate 100",
            "--rate 100MBps",
            "--rate 1kbps",
            "--buffer 1200B",
            "--ranks-per-host 0",
            "--ranks-per-host 257",
            "--ports 5000-4000",
            "--ports 80-90",
            "--timeout 0",
            "--timeout nan",
            "--slowdown 0.5",
            "--slowdown 500x",
            "--slowdown 2 --unshaped",
            "--fast",
        ):
            with self.subTest(option):
                self.refused(self.lab(PAIR, option, "true"), 2, option.split()[-1])

    def test_bad_files(self) -> None:
        self.refused(run(LAB, "run", "absent.conf", "--", "true"), 1, "absent.conf")
        self.refused(run(LAB, "run", "/dev/stdin", "--", "true", input=PAIR), 1, "regular file")
        for topology, cause in (
            ("", "lab.conf"),
            ("\nSwitchName=s Nodes=a HostLink=fast\n", "lab.conf:2: "),
            ("SwitchName=s Nodes=n[0-256]\n", "257 hosts, but a lab holds 1 to 256"),
            ("SwitchName=s Nodes=a HostLink=2kbps\n", "the link of 'a'"),
            ("SwitchName=s Nodes=a Buffer=2GiB\n", "the buffer of 's'"),
            ("SwitchName=s Nodes=a HostLink=65x1Gbps\n", "65 cables, but a lab holds 64"),
        ):
            with self.subTest(topology):
                self.refused(self.lab(topology, "", "true"), 1, cause)

    def test_too_much_slowdown(self) -> None:
        self.refused(self.lab(PAIR, "--slowdown 20000", "true"), 1, "10Tbps after --slowdown 20000")
        distant = PAIR + "SwitchName=t Nodes=c Latency=1s\n"
        self.refused(self.lab(distant, "--slowdown 61", "true"), 1, "'t' delays by more than 60s")

    def test_bad_report(self) -> None:
        self.refused(self.lab(PAIR, "--report no/r.csv", "echo", "ran"), 1, "no/r.csv: No such")
        self.refused(self.lab(PAIR, "--report lab.conf", "true"), 1, "overwrite")
        self.assertEqual(Path("lab.conf").read_text(), PAIR)

    def test_host_names_that_mpirun_would_misread(self) -> None:
        hostile = ("a;id>x", "$(id>x)", "`id>x`", "../x", "-n")
        for name in (*hostile, "slots", "1.2.3.4", "a" * 50, "a1" * 32):
            with self.subTest(name):
                self.refused(self.lab(f"SwitchName=s Nodes=b,{name}\n", "", "true"), 1, "lab.conf")
        self.assertEqual(os.listdir(), ["lab.conf"])

    def test_counters_outside_a_lab(self) -> None:
        self.refused(run(LAB, "drops"), 1, "only inside a lab")
        self.refused(run(LAB, "counters"), 1, "only inside a lab")


if __name__ == "__main__":
    harness.main(needs_lab=False)
