"""Raises the network: a namespace a node, a bridge a switch, a veth pair a link.

    host0                 switch1                   switch0
    eth0 ---------- host0 [bridge] uplink ---- switch1 [bridge]

A port is named after the node that it leads down to. The namespaces are those of `ip netns`.
"""

from __future__ import annotations

import fcntl
import ipaddress
import os
import shutil
import socket
import struct
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import LabError, kernel
from .cluster import FRAME, Cluster, Node

HOST_INTERFACE = "eth0"
SUBNET = ipaddress.IPv4Network("10.77.0.0/16")

_NAMESPACES = "/run/netns"
_PACKAGES = {
    "ip": "iproute2",
    "tc": "iproute2",
    "bridge": "iproute2",
    "nsenter": "util-linux",
    "unshare": "util-linux",
    "mount": "mount",
}
_CARD_QUEUE = 64 << 20  # a network card pushes back, it does not drop
_MIN_BURST = 8192
_BURST_SECONDS = _MIN_BURST * 8 / 100e6  # what a late timer may cost without losing rate
_GSO_BYTES = 7500  # five frames travel as one, which still fits a burst
_MOST_GSO_BYTES = 65536
_SIOCGIFFLAGS, _IFF_RUNNING = 0x8913, 0x40


@dataclass(frozen=True)
class Settings:
    congestion: str = "cubic"
    shaped: bool = True
    ports: tuple[int, int] | None = None


@dataclass(frozen=True)
class Port:
    """The sending end of a directed link."""

    node: Node
    peer: Node
    interface: str
    rate: float


def ports(node: Node) -> Iterator[Port]:
    if node.parent:
        yield Port(node, node.parent, _upward_interface(node), node.rate)
    for child in node.children:
        yield Port(node, child, child.label, child.rate)


def address(host: Node) -> str:
    return str(SUBNET[host.number + 1])


def namespace(node: Node) -> str:
    return f"{_NAMESPACES}/{node.label}"


def find_tools() -> dict[str, str]:
    search = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin", "/usr/bin", "/bin"])
    tools = {}
    for name, package in _PACKAGES.items():
        path = shutil.which(name, path=search)
        if path is None:
            raise LabError(f"the program '{name}' is missing: install the package {package}")
        tools[name] = path
    return tools


def build(cluster: Cluster, settings: Settings, tools: dict[str, str]) -> None:
    """Returns once every link carries packets, with this thread in one of the namespaces."""
    os.mkdir(_NAMESPACES)
    for node in cluster.nodes:
        kernel.unshare(kernel.NEW_NET)
        kernel.keep_namespace("net", namespace(node))
        _set_sysctls(node, settings)
    for node in cluster.nodes:
        kernel.join(namespace(node))
        if node.is_host:
            _batch(tools["ip"], _host_commands(cluster, node, settings))
        else:
            _batch(tools["ip"], _switch_commands(node))
            _batch(tools["bridge"], _forwarding_commands(cluster, node))
        _batch(tools["tc"], (_queue_command(port, settings) for port in ports(node)))
    for node in cluster.nodes:
        kernel.join(namespace(node))
        for port in ports(node):
            _await_carrier(port)


def _upward_interface(node: Node) -> str:
    return HOST_INTERFACE if node.is_host else "uplink"


def _mac(host: Node) -> str:
    return "02:00:" + SUBNET[host.number + 1].packed.hex(":")


def _set_sysctls(node: Node, settings: Settings) -> None:
    # IPv6 would chatter in the counters, and bridged packets need not visit the firewall.
    optional = {"ipv6/conf/default/disable_ipv6": 1, "bridge/bridge-nf-call-iptables": 0}
    for name, value in optional.items():
        path = Path("/proc/sys/net", name)
        if path.exists():
            path.write_text(str(value))
    if node.is_host and settings.ports:
        Path("/proc/sys/net/ipv4/ip_local_port_range").write_text("%d %d" % settings.ports)


def _switch_commands(switch: Node) -> Iterator[str]:
    yield "link set lo up"
    yield "link add name bridge index 2 up type bridge forward_delay 0 mcast_snooping 0"
    for place, child in enumerate(switch.children):
        # The kernel reports a carrier up to a second late if both ends have the same index.
        yield (
            f"link add name {child.label} index {4 + place} type veth "
            f"peer name {_upward_interface(child)} index 3 netns {child.label}"
        )
    for port in ports(switch):
        yield f"link set dev {port.interface} master bridge up"


def _forwarding_commands(cluster: Cluster, switch: Node) -> Iterator[str]:
    """A switch that had to learn would flood, and put bytes on links that they do not cross."""
    below = {host: child.label for child in switch.children for host in child.hosts()}
    for host in cluster.hosts:
        yield f"fdb add {_mac(host)} dev {below.get(host, 'uplink')} master static"


def _host_commands(cluster: Cluster, host: Node, settings: Settings) -> Iterator[str]:
    device = f"dev {HOST_INTERFACE}"
    yield "link set lo up"
    if settings.shaped:
        # A queue takes or drops a bundle of frames whole, so it must hold several bundles.
        frames = max(1, min(switch.buffer for switch in cluster.switches) // (4 * FRAME))
        # Faster links have larger bursts, and need larger bundles to spare the processors.
        burst = _burst(min(node.rate for node in cluster.nodes if node.parent))
        bundle = min(_GSO_BYTES * burst // _MIN_BURST, _MOST_GSO_BYTES)
        yield f"link set {device} gso_max_size {bundle} gso_max_segs {min(frames, 64)}"
    yield f"link set {device} address {_mac(host)} up"
    yield f"address add {address(host)}/{SUBNET.prefixlen} {device} noprefixroute"
    # Unlike the sysctl, a route may name an algorithm that tcp_allowed_congestion_control lacks.
    yield f"route add {SUBNET} {device} src {address(host)} congctl {settings.congestion}"
    # Full queues drop ARP too, and connections then fail.
    for peer in cluster.hosts:
        if peer is not host:
            yield f"neighbour add {address(peer)} lladdr {_mac(peer)} {device} nud permanent"


def _burst(rate: float) -> int:
    return min(max(_MIN_BURST, round(rate / 8 * _BURST_SECONDS)), _CARD_QUEUE)


def _queue_command(port: Port, settings: Settings) -> str:
    if settings.shaped:
        
        limit = _CARD_QUEUE if port.node.is_host else port.node.buffer
        queue = f"tbf rate {round(port.rate)}bit burst {_burst(port.rate)} limit {limit}"
    else:
        queue = f"bfifo limit {_CARD_QUEUE}"  # only there to count
    return f"qdisc add dev {port.interface} root {queue}"


def _batch(tool: str, commands: Iterator[str]) -> None:
    lines = list(commands)
    result = subprocess.run(
        [tool, "-batch", "-"],
        input="\n".join(lines) + "\n",
        text=True,
        capture_output=True,
        env={"LC_ALL": "C"},  # the caller's LD_PRELOAD is meant for the ranks
    )
    if result.returncode != 0:
        cause, _, line = result.stderr.strip().partition("Command failed -:")
        command = lines[int(line) - 1] if line.isdigit() else "-batch"
        raise LabError(
            f"cannot raise a lab: '{os.path.basename(tool)} {command}' failed: "
            f"{' '.join(cause.split())} (a lab needs the kernel's veth, bridge and sch_tbf, and "
            "the chosen congestion control)"
        )


def _await_carrier(port: Port) -> None:
    request = struct.pack("40s", port.interface.encode())
    deadline = time.monotonic() + 30
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        while time.monotonic() < deadline:
            (flags,) = struct.unpack_from("H", fcntl.ioctl(probe, _SIOCGIFFLAGS, request), 16)
            if flags & _IFF_RUNNING:
                return
            time.sleep(0.005)
    raise LabError(f"the link from '{port.node.name}' to '{port.peer.name}' did not come up")
