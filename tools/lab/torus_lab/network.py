"""Raises the network: a namespace a node, a bridge a switch, a veth pair a link.

    host0                 switch1                   switch0
    eth0 ---------- host0 [bridge] uplink ---- switch1 [bridge]

A port is named after the node that it leads down to. The namespaces are those of `ip netns`.
"""

from __future__ import annotations

import fcntl
import os
import socket
import struct
import time
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import LabError, delay, kernel, subnets
from .cluster import FRAME, Cluster, Node
from .programs import batch
from .subnets import Station

HOST_INTERFACE = "eth0"

_NAMESPACES = "/run/netns"
_CARD_QUEUE = 64 << 20  # a network card pushes back, it does not drop
_MIN_BURST = 8192
_BURST_SECONDS = _MIN_BURST * 8 / 100e6  # what a late timer may cost without losing rate
_GSO_BYTES = 7500  # five frames travel as one, which still fits a burst
_MAX_GSO_BYTES = 65536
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


def namespace(node: Node) -> str:
    return f"{_NAMESPACES}/{node.label}"


def build(cluster: Cluster, settings: Settings, tools: dict[str, str]) -> None:
    """Returns once every link carries packets, with this thread in one of the namespaces."""
    delayed = delay.plan(cluster.switches, tools) if settings.shaped else {}
    os.mkdir(_NAMESPACES)
    for node in cluster.nodes:
        _new_namespace(namespace(node))
        _set_sysctls(node, settings)
    for switch in cluster.switches:
        kernel.join(namespace(switch))
        batch(tools["ip"], _device_commands(switch, delayed))
    for switch, make in delayed.items():
        _new_namespace(f"{_NAMESPACES}/wire{switch.number}")
        make(_uplink_ends(switch))
    members = subnets.members(cluster)
    for node in cluster.nodes:
        kernel.join(namespace(node))
        commands = _host_commands(cluster, settings) if node.is_host else _switch_commands(node)
        batch(tools["ip"], [*commands, *_address_commands(node, members, settings)])
        if not node.is_host:
            batch(tools["bridge"], _forwarding_commands(node, members[node.site]))
        batch(tools["tc"], (_queue_command(port, settings) for port in ports(node)))
    for node in cluster.nodes:
        kernel.join(namespace(node))
        for port in ports(node):
            _await_carrier(port)


def _upward_interface(node: Node) -> str:
    return HOST_INTERFACE if node.is_host else "uplink"


def _uplink_ends(switch: Node) -> tuple[delay.End, delay.End]:
    assert switch.parent
    lower = delay.End(switch.label, _upward_interface(switch))
    return lower, delay.End(switch.parent.label, switch.label)


def _new_namespace(path: str) -> None:
    kernel.unshare(kernel.NEW_NET)
    kernel.keep_namespace("net", path)
    # IPv6 would chatter in the counters, and bridged packets need not visit the firewall.
    optional = {"ipv6/conf/default/disable_ipv6": 1, "bridge/bridge-nf-call-iptables": 0}
    for name, value in optional.items():
        setting = Path("/proc/sys/net", name)
        if setting.exists():
            setting.write_text(str(value))


def _set_sysctls(node: Node, settings: Settings) -> None:
    if node.is_host and settings.ports:
        Path("/proc/sys/net/ipv4/ip_local_port_range").write_text("%d %d" % settings.ports)
    if node.is_site:
        Path("/proc/sys/net/ipv4/ip_forward").write_text("1")


def _device_commands(switch: Node, delayed: Container[Node]) -> Iterator[str]:
    yield "link add name bridge index 2 up type bridge forward_delay 0 mcast_snooping 0"
    for place, child in enumerate(switch.children):
        if child in delayed:
            continue
        # The kernel reports a carrier up to a second late if both ends have the same index.
        yield (
            f"link add name {child.label} index {4 + place} type veth "
            f"peer name {_upward_interface(child)} index 3 netns {child.label}"
        )


def _switch_commands(switch: Node) -> Iterator[str]:
    yield "link set lo up"
    for port in ports(switch):
        if port.peer is not switch.parent or not switch.is_site:
            yield f"link set dev {port.interface} master bridge up"


def _forwarding_commands(switch: Node, stations: list[Station]) -> Iterator[str]:
    """A switch that had to learn would flood, and put bytes on links that they do not cross."""
    for station in stations:
        if station.node is not switch:
            below = station.node
            while below.parent and below.parent is not switch:
                below = below.parent
            port = below.label if below.parent else "uplink"
            yield f"fdb add {station.mac} dev {port} master static"


def _host_commands(cluster: Cluster, settings: Settings) -> Iterator[str]:
    device = f"dev {HOST_INTERFACE}"
    yield "link set lo up"
    if settings.shaped:
        # A queue takes or drops a bundle of frames whole, so it must hold several bundles.
        frames = max(1, min(switch.buffer for switch in cluster.switches) // (4 * FRAME))
        # Faster links have larger bursts, and need larger bundles to spare the processors.
        burst = _burst(min(node.rate for node in cluster.nodes if node.parent))
        bundle = min(_GSO_BYTES * burst // _MIN_BURST, _MAX_GSO_BYTES)
        yield f"link set {device} gso_max_size {bundle} gso_max_segs {min(frames, 64)}"


def _address_commands(
    node: Node, members: dict[Node | None, list[Station]], settings: Settings
) -> Iterator[str]:
    for station in subnets.stations_of(node):
        device = f"dev {'bridge' if station.site is node else _upward_interface(node)}"
        subnet = subnets.subnet(station.site)
        # Unlike the sysctl, a route may name an algorithm that is not among the allowed ones.
        route = f"{device} src {station.address} congctl {settings.congestion}"
        yield f"link set {device} address {station.mac} up"
        yield f"address add {station.address}/{subnet.prefixlen} {device} noprefixroute"
        yield f"route add {subnet} {route}"
        for site in members:
            if site is not station.site:
                gateway = subnets.gateway(station.site, site)
                if gateway != station:
                    yield f"route add {subnets.subnet(site)} via {gateway.address} {route}"
        # Full queues drop ARP too, and connections then fail.
        for peer in members[station.site]:
            if peer != station:
                yield f"neighbour add {peer.address} lladdr {peer.mac} {device} nud permanent"


def _burst(rate: float) -> int:
    return min(max(_MIN_BURST, round(rate / 8 * _BURST_SECONDS)), _CARD_QUEUE)


def _queue_command(port: Port, settings: Settings) -> str:
    if settings.shaped:
        limit = _CARD_QUEUE if port.node.is_host else port.node.buffer
        queue = f"tbf rate {round(port.rate)}bit burst {_burst(port.rate)} limit {limit}"
    else:
        queue = f"bfifo limit {_CARD_QUEUE}"  # only there to count
    return f"qdisc add dev {port.interface} root {queue}"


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
