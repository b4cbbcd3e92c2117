"""Links with a Latency: two interfaces, and between them a namespace that holds each frame back.

    netem         uplink --veth-- [netem, bridge, netem] --veth-- switch1
    wirefilter    uplink --tap--- [a process]            ---tap-- switch1

Either way the link's ends keep their queues, so rates, buffers and counters work as on any link.
"""

from __future__ import annotations

import os
import socket
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import STATE, LabError, programs, say
from .cluster import FRAME, Node

_TUN = "/dev/net/tun"
_SHORTEST_FRAME = 60
_TAP_QUEUE_SECONDS = 1  # for which wirefilter may lack a processor without losing frames
_MIN_QUEUE, _MAX_NETEM_QUEUE = 1000, (1 << 31) - 1
_MAX_TAP_QUEUE = (1 << 15) - 1  # some kernels refuse a longer txqueuelen
_SIDES = ("lower", "upper")

# Kept, since wirefilter ends when its standard input closes. They all end with the lab.
_filters: list[subprocess.Popen[bytes]] = []


@dataclass(frozen=True)
class End:
    """An interface to be made."""

    namespace: str
    interface: str


# Makes a link from its two ends, with this thread in the link's own namespace.
Maker = Callable[[tuple[End, End]], None]


def plan(switches: list[Node], tools: dict[str, str]) -> dict[Node, Maker]:
    """The switches whose uplinks get a delay. Leaves a queue in this thread's namespace."""
    distant = [switch for switch in switches if switch.parent and switch.latency > 0]
    if not distant or _has_netem(tools):
        return {switch: partial(_by_netem, tools, switch) for switch in distant}
    rounded = [s for s in distant if abs(_milliseconds(s) - s.latency * 1e3) > 1e-6]
    if rounded:
        say(
            "the kernel lacks sch_netem, so each Latency is rounded to whole milliseconds: "
            f"that of '{rounded[0].name}' to {_milliseconds(rounded[0])}ms"
        )
    return {
        switch: partial(_by_wirefilter, tools, _find_wirefilter(), switch)
        for switch in distant
        if _milliseconds(switch) > 0
    }


def _milliseconds(switch: Node) -> int:
    """wirefilter's clock has no finer step."""
    return int(switch.latency * 1e3 + 0.5)


def _has_netem(tools: dict[str, str]) -> bool:
    try:
        programs.batch(tools["tc"], ["qdisc add dev lo root netem"])
    except LabError:
        return False
    return True


def _find_wirefilter() -> str:
    problem = "cannot emulate Latency: the kernel lacks sch_netem, and"
    wirefilter = programs.find("wirefilter")
    if wirefilter is None:
        raise LabError(
            f"{problem} the program 'wirefilter' is missing: install the package vde-wirefilter"
        )
    try:
        os.close(os.open(_TUN, os.O_RDWR))
    except OSError as error:
        raise LabError(f"{problem} wirefilter cannot open {_TUN}: {error.strerror}") from error
    return wirefilter


def _by_netem(tools: dict[str, str], switch: Node, ends: tuple[End, End]) -> None:
    links = ["link add name bridge up type bridge forward_delay 0 mcast_snooping 0"]
    for index, (side, end) in enumerate(zip(_SIDES, ends), 10000):  # unlike the peer's index
        links.append(
            f"link add name {side} index {index} type veth "
            f"peer name {end.interface} netns {end.namespace}"
        )
        links.append(f"link set dev {side} master bridge up")
    programs.batch(tools["ip"], links)
    # Twice what the link can have under way, since a drop here would not be counted.
    frames = round(2 * switch.latency * switch.rate / 8 / _SHORTEST_FRAME)
    limit = min(_MIN_QUEUE + frames, _MAX_NETEM_QUEUE)
    queue = f"netem delay {switch.latency * 1e6:.3f}us limit {limit}"
    programs.batch(tools["tc"], (f"qdisc add dev {side} root {queue}" for side in _SIDES))


def _by_wirefilter(
    tools: dict[str, str], wirefilter: str, switch: Node, ends: tuple[End, End]
) -> None:
    # The first plug's name cannot hold a colon, so it is left empty and read from the home folder.
    home = Path(STATE, f"wire-{ends[1].interface}")
    (home / ".vde2").mkdir(parents=True)
    (home / ".vde2/default.switch").write_text(f"tap://{_SIDES[0]}\n")
    with open(home / "log", "wb") as log:
        process = subprocess.Popen(
            [wirefilter, "-v", f":tap://{_SIDES[1]}", "-d", str(_milliseconds(switch))],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env={**programs.ENVIRONMENT, "HOME": str(home)},
            start_new_session=True,  # or Ctrl-C would cut the link while the command finishes up
        )
    _filters.append(process)
    if not _await_taps(process):
        cause = " ".join((home / "log").read_text(errors="replace").split())
        raise LabError(f"cannot delay the link of '{switch.name}': wirefilter failed: {cause}")
    frames = round(_TAP_QUEUE_SECONDS * switch.rate / 8 / FRAME)
    length = min(_MIN_QUEUE + frames, _MAX_TAP_QUEUE)
    moves = (
        f"link set dev {side} netns {end.namespace} name {end.interface} txqueuelen {length}"
        for side, end in zip(_SIDES, ends)
    )
    programs.batch(tools["ip"], moves)


def _await_taps(process: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + 30
    while process.poll() is None and time.monotonic() < deadline:
        if {name for _, name in socket.if_nameindex()}.issuperset(_SIDES):
            return True
        time.sleep(0.005)
    return False
