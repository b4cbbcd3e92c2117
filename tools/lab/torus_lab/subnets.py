"""Addresses and routes. Each site is a subnet, and all that lies outside the sites is another.

A site's top switch is also its router, with one address on its bridge and one on its uplink. So a
router adds no link, and the slow link lies between it and the subnet around the site.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network

from .cluster import Cluster, Node

_OUTSIDE = IPv4Network("10.77.0.0/16")
_SITES = list(IPv4Network("10.80.0.0/14").subnets(new_prefix=22))  # one for each possible switch
_FIRST_ROUTER = 512  # past every host


def subnet(site: Node | None) -> IPv4Network:
    return _SITES[site.number] if site else _OUTSIDE


@dataclass(frozen=True)
class Station:
    """A host or a router, as a member of one subnet."""

    node: Node
    site: Node | None

    @property
    def address(self) -> IPv4Address:
        return subnet(self.site)[self.node.number + (1 if self.node.is_host else _FIRST_ROUTER)]

    @property
    def mac(self) -> str:
        return "02:00:" + self.address.packed.hex(":")


def address(host: Node) -> str:
    return str(Station(host, host.site).address)


def stations_of(node: Node) -> Iterator[Station]:
    if node.is_host or node.is_site:
        yield Station(node, node.site)
    if node.is_site and node.parent:
        yield Station(node, node.parent.site)


def members(cluster: Cluster) -> dict[Node | None, list[Station]]:
    """The stations in each site's subnet."""
    result: dict[Node | None, list[Station]] = {None: []}
    for node in cluster.nodes:
        for station in stations_of(node):
            result.setdefault(station.site, []).append(station)
    return result


def gateway(source: Node | None, target: Node | None) -> Station:
    """The router by which packets leave one site's subnet for another's."""
    while target and target.parent:
        if target.parent.site is source:
            return Station(target, source)
        target = target.parent.site
    assert source, "every site lies within the outermost subnet"
    return Station(source, source)
