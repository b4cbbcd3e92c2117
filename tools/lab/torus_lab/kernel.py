"""The Linux calls that Python 3.9 lacks."""

from __future__ import annotations

import ctypes
import os
import signal

NEW_MOUNT = 0x00020000
NEW_UTS = 0x04000000
NEW_IPC = 0x08000000
NEW_USER = 0x10000000
NEW_PID = 0x20000000
NEW_NET = 0x40000000

MS_NOSUID = 0x2
MS_NODEV = 0x4
MS_NOEXEC = 0x8
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000

_PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, what: str) -> None:
    if result != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code), what)


def unshare(flags: int) -> None:
    _check(_libc.unshare(flags), "unshare")


def join(namespace: str) -> None:
    """Moves this thread into the namespace at a path."""
    with open(namespace, "rb") as file:
        _check(_libc.setns(file.fileno(), 0), f"entering {namespace}")


def mount(source: str, target: str, kind: str = "", flags: int = 0) -> None:
    texts = map(os.fsencode, (source, target, kind))
    _check(_libc.mount(*texts, ctypes.c_ulong(flags), None), f"mounting {target}")


def keep_namespace(kind: str, path: str) -> None:
    """Gives this thread's namespace of a kind a path, which keeps it alive."""
    with open(path, "xb"):
        mount(f"/proc/thread-self/ns/{kind}", path, flags=MS_BIND)


def die_with_parent() -> None:
    _check(_libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL)), "prctl")
