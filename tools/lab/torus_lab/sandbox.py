"""Namespaces that end with the lab.

    torus-lab            waits, and passes signals on
      init               process 1 of the lab; dies with torus-lab
        the command, mpirun's daemons, the ranks

When init ends, however it ends, the kernel kills the rest and drops their mounts and networks.
So nothing here cleans up, and there is no clean-up to fail.
"""

from __future__ import annotations

import errno
import os
import select
import signal
import subprocess
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from . import STATE, LabError, kernel, say

PRIVATE_FOLDERS = ("/run", "/dev/shm")
TIMED_OUT = 124
_GRACE_SECONDS = 3
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def run(body: Callable[[], int]) -> int:
    """Runs body as init and returns its status. A signal that stops the lab ends this process."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, _awaited_signals())
    _unshare()
    lifeline, held = os.pipe()
    init = os.fork()
    if init == 0:
        os.close(held)
        _be_init(body, lifeline)
    stopped_by = None
    while not (ended := os.waitpid(init, os.WNOHANG))[0]:
        received = signal.sigwait(_awaited_signals())
        if received != signal.SIGCHLD:
            stopped_by = received
            os.kill(init, received)
    if stopped_by:
        die_of(stopped_by)
    return _shell_status(ended[1])


def die_of(number: int) -> NoReturn:
    """A shell ends its loop only if the signal killed its child; an exit status is not enough."""
    if number != signal.SIGQUIT:  # which would leave a core file
        signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
        signal.raise_signal(number)
    os._exit(128 + number)


def start(command: Sequence[str], environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Starts the command, with every file that the caller left open for it."""

    def unblock() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, [])

    return subprocess.Popen(command, env=environment, close_fds=False, preexec_fn=unblock)


def wait(command: int, timeout: float | None) -> int:
    """In init: waits for a process and returns its status, or stops it at a signal or timeout."""
    status, received = _wait(command, timeout)
    if status is not None:
        return status
    if received is None:
        say(f"timed out after {timeout:g} s")
    os.kill(command, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    # Ctrl-C arrives twice, from the terminal and from torus-lab, and must not cut the grace short.
    while status is None and time.monotonic() < deadline:
        status, _ = _wait(command, deadline - time.monotonic())
    return 128 + received if received else TIMED_OUT


def _wait(command: int, timeout: float | None) -> tuple[int | None, int | None]:
    """The command's status, or the signal that came first, or neither. Reaps orphans meanwhile."""
    deadline = time.monotonic() + (timeout or 0)
    while True:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == command:
                return _shell_status(ended[1]), None
        if timeout is None:
            info = signal.sigwaitinfo(_awaited_signals())
        elif timed := signal.sigtimedwait(_awaited_signals(), max(0, deadline - time.monotonic())):
            info = timed
        else:
            return None, None
        if info.si_signo != signal.SIGCHLD:
            return None, info.si_signo


def _awaited_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGCHLD, *(s for s in _STOP_SIGNALS if s != signal.SIGHUP or not under_nohup)]


def _shell_status(wait_status: int) -> int:
    code = os.waitstatus_to_exitcode(wait_status)
    return code if code >= 0 else 128 - code


def _unshare() -> None:
    flags = kernel.NEW_MOUNT | kernel.NEW_NET | kernel.NEW_PID | kernel.NEW_UTS | kernel.NEW_IPC
    user, group = os.geteuid(), os.getegid()
    try:
        if user == 0:
            try:
                return kernel.unshare(flags)
            except PermissionError:
                pass  # root of a container, who may still be allowed a user namespace
        kernel.unshare(flags | kernel.NEW_USER)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"0 {user} 1")
        Path("/proc/self/gid_map").write_text(f"0 {group} 1")
    except OSError as error:
        if error.errno == errno.ENOSPC:
            cause = "a limit in /proc/sys/user/max_*_namespaces is zero or reached"
        elif error.errno == errno.EINVAL:
            cause = "the kernel was built without them"
        else:
            cause = (
                f"{error.strerror}; run as root or in a privileged container, or allow user "
                "namespaces (sysctl kernel.unprivileged_userns_clone=1, "
                "kernel.apparmor_restrict_unprivileged_userns=0)"
            )
        raise LabError(f"this user cannot create the lab's namespaces: {cause}") from error


def _be_init(body: Callable[[], int], lifeline: int) -> NoReturn:
    status = 1
    try:
        kernel.die_with_parent()
        parent_died_already = select.select([lifeline], [], [], 0)[0]
        if not parent_died_already:
            _mount_private_folders()
            status = body()
    except (LabError, OSError) as error:
        say(describe(error))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)


def _mount_private_folders() -> None:
    plain = kernel.MS_NOSUID | kernel.MS_NODEV
    try:
        kernel.mount("none", "/", flags=kernel.MS_REC | kernel.MS_PRIVATE)
        kernel.mount("proc", "/proc", "proc", plain | kernel.MS_NOEXEC)
        for folder in PRIVATE_FOLDERS:
            kernel.mount("tmpfs", folder, "tmpfs", plain)
    except OSError as error:
        advice = "a container must be privileged, and a chroot must be a mount point"
        raise LabError(f"cannot raise a lab: {describe(error)} ({advice})") from error
    os.mkdir(STATE)
