"""Raises the network: a namespace a node, a bridge a switch, a veth pair a link.

    host0                 switch1                   switch0
    eth0 ---------- host0 [bridge] uplink ---- switch1 [bridge]

A port is named after the node that it leads down to. The namespaces are those of `ip netns`.

If any link has parallel cables, every switch is a router instead, and each cable a veth pair.
Spines share one namespace. All switches hash alike, so a connection that goes up a leaf's second
cable comes down the other leaf's second, as it would through a spine of its own.
"""

from __future__ import annotations

import fcntl
import os
import socket
import struct
import time
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from . import LabError, delay, kernel, subnets
from .cluster import FRAME, MAX_CABLES, Cluster, Node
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
_GATEWAY = "169.254.0.1"  # stands for the other end of any routed cable
_MACS = {True: "02:00:00:00:00:01", False: "02:00:00:00:00:02"}  # by Port.is_upward
# Addresses and ports. A switch adds the protocol, so its choice is independent of the host's.
_HOST_HASH, _SWITCH_HASH = 0x33, 0x37


@dataclass(frozen=True)
class Settings:
    congestion: str = "cubic"
    shaped: bool = True
    ports: tuple[int, int] | None = None
    slowdown: float = 1


@dataclass(frozen=True)
class Port:
    """The sending end of a directed cable."""

    node: Node
    peer: Node
    cable: int

    @property
    def is_upward(self) -> bool:
        return self.peer is self.node.parent

    @property
    def rate(self) -> float:
        return (self.node if self.is_upward else self.peer).rate

    @property
    def interface(self) -> str:
        name = _upward_interface(self.node) if self.is_upward else self.peer.label
        return f"{name}-{self.cable}" if self.cable else name

    @property
    def opposite(self) -> Port:
        return Port(self.peer, self.node, self.cable)


def ports(node: Node) -> Iterator[Port]:
    yield from _upward_ports(node)
    for child in node.children:
        yield from (port.opposite for port in _upward_ports(child))


def _upward_ports(node: Node) -> list[Port]:
    return [Port(node, node.parent, cable) for cable in range(node.cables) if node.parent]


def namespace(node: Node) -> str:
    return f"{_NAMESPACES}/{node.label}"


def build(cluster: Cluster, settings: Settings, tools: dict[str, str]) -> None:
    """Returns once every link carries packets, with this thread in one of the namespaces."""
    delayed = delay.plan(cluster.switches, tools) if settings.shaped else {}
    is_routed = cluster.is_routed
    os.mkdir(_NAMESPACES)
    for node in cluster.nodes:
        _new_namespace(namespace(node))
        _set_sysctls(node, settings, is_routed)
    for switch in cluster.switches:
        kernel.join(namespace(switch))
        batch(tools["ip"], _device_commands(switch, delayed))
    for switch, make in delayed.items():
        for port in _upward_ports(switch):
            _new_namespace(f"{_NAMESPACES}/wire{switch.number}-{port.cable}")
            upper = delay.End(port.peer.label, port.opposite.interface)
            make((delay.End(switch.label, port.interface), upper))
    members = subnets.members(cluster)
    for node in cluster.nodes:
        kernel.join(namespace(node))
        commands = ["link set lo up", *_bundle_commands(node, cluster, settings)]
        if is_routed:
            commands += _routing_commands(node, members, settings)
        else:
            commands += [*_bridge_commands(node), *_address_commands(node, members, settings)]
        batch(tools["ip"], commands)
        if not node.is_host and not is_routed:
            batch(tools["bridge"], _forwarding_commands(node, members[node.site]))
        batch(tools["tc"], (_queue_command(port, settings) for port in ports(node)))
    for node in cluster.nodes:
        kernel.join(namespace(node))
        for port in ports(node):
            _await_carrier(port)


def _upward_interface(node: Node) -> str:
    return HOST_INTERFACE if node.is_host else "uplink"


def _new_namespace(path: str) -> None:
    kernel.unshare(kernel.NEW_NET)
    kernel.keep_namespace("net", path)
    # IPv6 would chatter in the counters, and bridged packets need not visit the firewall.
    optional = {"ipv6/conf/default/disable_ipv6": 1, "bridge/bridge-nf-call-iptables": 0}
    for name, value in optional.items():
        setting = Path("/proc/sys/net", name)
        if setting.exists():
            setting.write_text(str(value))


def _set_sysctls(node: Node, settings: Settings, is_routed: bool) -> None:
    values: dict[str, object] = {}
    if node.is_host and settings.ports:
        values["ip_local_port_range"] = "%d %d" % settings.ports
    if node.is_host and settings.slowdown > 1:  # a pause is longer, but TCP's timers are not
        values["tcp_slow_start_after_idle"] = 0
    if node.is_site or (is_routed and not node.is_host):
        values["ip_forward"] = 1
    if is_routed:
        if not os.path.exists("/proc/sys/net/ipv4/fib_multipath_hash_fields"):
            raise LabError("parallel cables need Linux 5.14 with CONFIG_IP_ROUTE_MULTIPATH")
        # Policy 1 would follow the socket's own hash, which changes at each timeout.
        values["fib_multipath_hash_policy"] = 3
        values["fib_multipath_hash_fields"] = _HOST_HASH if node.is_host else _SWITCH_HASH
        values["conf/all/rp_filter"] = values["conf/default/rp_filter"] = 0
    for name, value in values.items():
        Path("/proc/sys/net/ipv4", name).write_text(str(value))


def _device_commands(switch: Node, delayed: Container[Node]) -> Iterator[str]:
    yield "link add name bridge index 2 up type bridge forward_delay 0 mcast_snooping 0"
    # The kernel reports a carrier up to a second late if both ends have the same index.
    for index, port in enumerate(ports(switch), 3 + MAX_CABLES):
        if not port.is_upward and port.peer not in delayed:
            yield (
                f"link add name {port.interface} index {index} type veth peer "
                f"name {port.opposite.interface} index {3 + port.cable} netns {port.peer.label}"
            )


def _bridge_commands(node: Node) -> Iterator[str]:
    for port in ports(node):
        if not node.is_host and not (port.is_upward and node.is_site):
            yield f"link set dev {port.interface} master bridge up"


def _routing_commands(
    node: Node, sites: Iterable[Node | None], settings: Settings
) -> Iterator[str]:
    def over(paths: Iterable[Port]) -> str:
        return " ".join(f"nexthop via {_GATEWAY} dev {port.interface} onlink" for port in paths)

    for port in ports(node):
        device = f"dev {port.interface}"
        yield f"link set {device} address {_MACS[port.is_upward]} up"
        yield f"neighbour add {_GATEWAY} lladdr {_MACS[not port.is_upward]} {device} nud permanent"
    upward = over(_upward_ports(node))
    if node.is_host:
        address, length = subnets.address(node), subnets.subnet(node.site).prefixlen
        yield f"address add {address}/{length} dev {HOST_INTERFACE} noprefixroute"
        route = f"src {address} congctl {settings.congestion} {upward}"
        yield from (f"route add {subnets.subnet(site)} {route}" for site in sites)
    elif node.parent:
        yield f"route add default {upward}"
    for child in node.children:
        paths = [port.opposite for port in _upward_ports(child)]
        # Each path takes a range of hashes. Repeating a bond's keeps them apart from the spines'.
        if child.is_host and child.cables > 1:
            paths *= min(node.cables, MAX_CABLES // child.cables)
        yield from (f"route add {subnets.address(host)} {over(paths)}" for host in child.hosts())


def _forwarding_commands(switch: Node, stations: list[Station]) -> Iterator[str]:
    """A switch that had to learn would flood, and put bytes on links that they do not cross."""
    for station in stations:
        if station.node is not switch:
            below = station.node
            while below.parent and below.parent is not switch:
                below = below.parent
            port = below.label if below.parent else "uplink"
            yield f"fdb add {station.mac} dev {port} master static"


def _bundle_commands(node: Node, cluster: Cluster, settings: Settings) -> Iterator[str]:
    if node.is_host and settings.shaped:
        # A queue takes or drops a bundle of frames whole, so it must hold several bundles.
        frames = max(1, min(switch.buffer for switch in cluster.switches) // (4 * FRAME))
        # Faster links have larger bursts, and need larger bundles to spare the processors.
        burst = _burst(min(other.rate for other in cluster.nodes if other.parent))
        bundle = min(_GSO_BYTES * burst // _MIN_BURST, _MAX_GSO_BYTES)
        limits = f"gso_max_size {bundle} gso_max_segs {min(frames, 64)}"
        yield from (f"link set dev {port.interface} {limits}" for port in ports(node))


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
