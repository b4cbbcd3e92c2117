"""The programs that raise a lab."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterable

from . import LabError

ENVIRONMENT = {"LC_ALL": "C"}  # the caller's LD_PRELOAD is meant for the ranks

_PACKAGES = {
    "ip": "iproute2",
    "tc": "iproute2",
    "bridge": "iproute2",
    "nsenter": "util-linux",
    "unshare": "util-linux",
    "mount": "mount",
}


def find(name: str) -> str | None:
    search = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin", "/usr/bin", "/bin"])
    return shutil.which(name, path=search)


def find_required() -> dict[str, str]:
    tools = {}
    for name, package in _PACKAGES.items():
        path = find(name)
        if path is None:
            raise LabError(f"the program '{name}' is missing: install the package {package}")
        tools[name] = path
    return tools


def batch(tool: str, commands: Iterable[str]) -> None:
    """Gives commands to one of iproute2's programs, in this thread's namespace."""
    lines = list(commands)
    result = subprocess.run(
        [tool, "-batch", "-"],
        input="\n".join(lines) + "\n",
        text=True,
        capture_output=True,
        env=ENVIRONMENT,
    )
    if result.returncode != 0:
        cause, _, line = result.stderr.strip().partition("Command failed -:")
        command = lines[int(line) - 1] if line.isdigit() else "-batch"
        raise LabError(
            f"cannot raise a lab: '{os.path.basename(tool)} {command}' failed: "
            f"{' '.join(cause.split())} (a lab needs the kernel's veth, bridge and sch_tbf, and "
            "the chosen congestion control)"
        )
