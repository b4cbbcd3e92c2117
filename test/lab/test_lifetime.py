"""How a lab starts and ends, and who may raise one."""

from __future__ import annotations

import os
import select
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

import harness
from harness import LAB, MPIRUN, PAIR, PATIENCE, links, run


def machine_state() -> object:
    names = {folder: sorted(Path(folder).glob("*")) for folder in ("/sys/class/net", "/run/netns")}
    files = {path: Path(path).read_text() for path in ("/proc/self/mounts", "/etc/hosts")}
    return names, files, os.uname().nodename, os.path.exists("/run/torus-lab")


class Lifetime(harness.Case):
    def start(self, options: str, *command: str, **settings: Any) -> subprocess.Popen[str]:
        """A lab whose command has printed its first line."""
        words = self.words(PAIR, f"--quiet {options}", *command)
        pipe = subprocess.PIPE
        lab = subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True, **settings)
        assert lab.stdin and lab.stdout
        self.addCleanup(lab.stdin.close)
        self.addCleanup(lab.stdout.close)
        self.addCleanup(lab.wait)
        self.addCleanup(lab.kill)
        self.assertTrue(select.select([lab.stdout], [], [], PATIENCE)[0])
        self.assertEqual(lab.stdout.readline(), "up\n")
        return lab

    def test_exit_status(self) -> None:
        for command, status in (
            (["sh", "-c", "exit 42"], 42),
            (["sh", "-c", "kill -KILL $$"], 137),
            (["no-such-program"], 127),
            ([MPIRUN, "--host", "b", "sh", "-c", "exit 3"], 3),
        ):
            self.assertEqual(self.lab(PAIR, "", *command).returncode, status, command)

    def test_the_command_runs_on_the_first_host_with_the_callers_files(self) -> None:
        command = ("sh", "-c", 'hostname; pwd; cat; echo "$@"', "sh", "--", "--quiet")
        result = self.lab(PAIR, "--quiet", *command, input="typed\n")
        self.assertEqual(result.stdout, f"a\n{os.getcwd()}\ntyped\n-- --quiet\n")
        self.assertEqual(result.stderr, "")

    def test_timeout_ends_a_command_that_ignores_it(self) -> None:
        result = self.lab(PAIR, "--timeout 0.5", "sh", "-c", "trap '' TERM; sleep 999")
        self.assertEqual(result.returncode, harness.TIMED_OUT)
        self.assertIn("timed out after 0.5 s", result.stderr)

    def test_nothing_is_left_however_the_lab_ends(self) -> None:
        # A daemon on the other host holds the pipe open for as long as it lives.
        daemon = "exec 3>held; setsid sleep 999 </dev/null >/dev/null 2>&1 & echo up"
        script = f"{MPIRUN} --host b sh -c '{daemon}' </dev/null; read -r line"
        os.mkfifo("held")
        before = machine_state()
        for number in (None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with self.subTest(number), open("held", opener=self.without_blocking) as held:
                lab = self.start("--report r.csv", "sh", "-c", script)
                self.assertEqual(machine_state(), before)
                self.assertFalse(select.select([held], [], [], 0)[0])
                if number:
                    lab.send_signal(number)
                else:
                    print(file=lab.stdin, flush=True)
                self.assertEqual(lab.wait(PATIENCE), -number if number else 0)
                self.assertTrue(select.select([held], [], [], PATIENCE)[0])
                self.assertEqual(machine_state(), before)
                if number != signal.SIGKILL:
                    self.assertGreater(links(Path("r.csv").read_text())["b", "s"]["bytes"], 0)

    @staticmethod
    def without_blocking(path: str, flags: int) -> int:
        return os.open(path, flags | os.O_NONBLOCK)

    def test_ctrl_c_lets_the_command_finish_up(self) -> None:
        script = "trap 'trap \"\" INT TERM; sleep 0.2; echo bye; exit' INT TERM; echo up; read -r x"
        lab = self.start(
            "",
            *("sh", "-c", script),
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.killpg(lab.pid, signal.SIGINT)
        self.assertEqual(lab.wait(PATIENCE), -signal.SIGINT)
        assert lab.stdout
        self.assertIn("bye\n", lab.stdout.read())

    def test_two_labs_at_once_share_nothing(self) -> None:
        first = self.start("", "sh", "-c", 'echo up; read -r line; "$TORUS_LAB" counters')
        self.assertEqual(sorted(self.output(PAIR, "", MPIRUN, "hostname").split()), ["a", "b"])
        counters = links(first.communicate("\n", PATIENCE)[0])
        self.assertEqual([row["packets"] for row in counters.values()], [0] * 4)

    def test_installed_copy_without_privilege(self) -> None:
        make = (os.environ.get("MAKE", "make"), "-C", harness.BUILD / "tools/lab")
        installed = run(*make, "install", f"DESTDIR={os.getcwd()}/stage", umask=0o022)
        self.assertEqual(installed.returncode, 0, installed.stderr)
        (lab,) = map(str, Path("stage").resolve().rglob("torus-lab"))
        shutil.copy(harness.HERE / "traffic.py", ".")
        Path("lab.conf").write_text(PAIR)
        for path in (".", "lab.conf", "traffic.py"):
            os.chmod(path, 0o755)
        user: dict[str, Any] = {"env": {"PATH": "/usr/bin:/bin", "HOME": os.getcwd()}}
        if os.geteuid() == 0:
            user.update(user=65534, group=65534, extra_groups=[])
        check = run(lab, "check", **user)
        if "cannot create the lab's namespaces" in check.stderr:
            harness.unavailable(check.stderr)
            self.skipTest("no user namespaces")
        python = Path(lab).read_text().split()[0].removeprefix("#!")
        script = f"{MPIRUN} hostname | sort; {python} traffic.py 1000 0 1 | tail -n 2"
        result = run(lab, "run", "lab.conf", "--", "sh", "-c", script, **user)
        self.assertEqual(result.stdout.split(), ["a", "b", "cubic", "cubic"], result.stderr)

    def test_check_says_what_forbids_a_lab(self) -> None:
        # The limit is lowered in a user namespace of the test's own, not for the machine.
        script = 'echo 0 >/proc/sys/user/max_net_namespaces && exec "$1" check'
        if (allowed := run("unshare", "-Ur", "true")).returncode != 0:
            harness.unavailable(allowed.stderr)
            self.skipTest("no user namespaces")
        result = run("unshare", "-Ur", "sh", "-c", script, "sh", LAB)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("/proc/sys/user/max_*_namespaces", result.stderr)


if __name__ == "__main__":
    harness.main()
