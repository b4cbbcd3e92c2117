"""What each directed link has carried and dropped, read from the queue at its sending end."""

from __future__ import annotations

import contextlib
import csv
import io
import os
import socket
import struct
import threading
from collections.abc import Iterator
from typing import NamedTuple

from . import kernel, network, printable, query
from .cluster import Cluster, Node

_RTM_GETQDISC, _DUMP_REQUEST = 38, 0x301
_NLMSG_ERROR, _NLMSG_DONE = 2, 3
_TCA_STATS = 3
_TC_H_ROOT = 0xFFFFFFFF
_HEADER = struct.Struct("IHHII")  # nlmsghdr
_QUEUE = struct.Struct("4xiIII")  # tcmsg
_ATTRIBUTE = struct.Struct("HH")  # rtattr
_STATS = struct.Struct("QII")  # the start of tc_stats


class Row(NamedTuple):
    source: str
    target: str
    bytes: int
    packets: int
    drops: int


_COLUMNS = ("from", "to", "bytes", "packets", "drops")


class Counters:
    """Holds a netlink socket into each namespace: running tc in each takes far longer."""

    def __init__(self, cluster: Cluster) -> None:
        self._lock = threading.Lock()
        self._sockets: dict[Node, socket.socket] = {}
        self._indexes: dict[tuple[Node, Node, int], int] = {}
        for node in cluster.nodes:
            kernel.join(network.namespace(node))
            self._sockets[node] = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)
            for port in network.ports(node):
                self._indexes[node, port.peer, port.cable] = socket.if_nametoindex(port.interface)
        self._links = [
            (source, target, cable)
            for node in cluster.hosts + cluster.switches
            if node.parent
            for cable in range(node.cables)
            for source, target in ((node, node.parent), (node.parent, node))
        ]
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(query.SOCKET)
        self._listener.listen(socket.SOMAXCONN)

    def read(self) -> list[Row]:
        with self._lock:
            queues = {node: dict(_queues(netlink)) for node, netlink in self._sockets.items()}
        # A link that the command has taken away counts as empty.
        return [
            Row(
                _end_name(node, peer, cable),
                _end_name(peer, node, cable),
                *queues[node].get(self._indexes[node, peer, cable], (0, 0, 0)),
            )
            for node, peer, cable in self._links
        ]

    def serve(self) -> None:
        """Answers `torus-lab drops` and `torus-lab counters` from now on."""
        threading.Thread(target=self._answer_all, daemon=True).start()

    def _answer_all(self) -> None:
        while True:
            client, _ = self._listener.accept()
            with client, contextlib.suppress(OSError):  # the client reports a missing answer
                question = client.recv(64)
                rows = self.read()
                answer = f"{total_drops(rows)}\n" if question == b"drops\n" else as_csv(rows)
                client.sendall(answer.encode())


def _end_name(node: Node, peer: Node, cable: int) -> str:
    """The upper end of a parallel cable has its number, in brackets, which no switch's name has."""
    return f"{node.name}[{cable}]" if peer.parent is node and peer.cables > 1 else node.name


def _queues(netlink: socket.socket) -> Iterator[tuple[int, tuple[int, int, int]]]:
    """Each interface's index, with the bytes, packets and drops of its root queue."""
    size = _HEADER.size + _QUEUE.size
    netlink.send(_HEADER.pack(size, _RTM_GETQDISC, _DUMP_REQUEST, 0, 0) + bytes(_QUEUE.size))
    while True:
        for kind, body in _records(netlink.recv(1 << 16), _HEADER):
            if kind == _NLMSG_DONE:
                return
            if kind == _NLMSG_ERROR:
                code = -struct.unpack_from("i", body)[0]
                raise OSError(code, os.strerror(code), "reading the counters")
            index, _, parent, _ = _QUEUE.unpack_from(body)
            if parent == _TC_H_ROOT:
                stats = dict(_records(body[_QUEUE.size :], _ATTRIBUTE))[_TCA_STATS]
                sent, packets, drops = _STATS.unpack_from(stats)
                yield index, (sent, packets, drops)


def _records(data: bytes, header: struct.Struct) -> Iterator[tuple[int, bytes]]:
    """Netlink's messages and attributes both start with a length and a type, and align to 4."""
    offset = 0
    while offset < len(data):
        length, kind = header.unpack_from(data, offset)[:2]
        yield kind, data[offset + header.size : offset + length]
        offset += (length + 3) & ~3


def total_drops(rows: list[Row]) -> int:
    return sum(row.drops for row in rows)


def as_csv(rows: list[Row]) -> str:
    def text(name: str) -> str:
        is_formula = name.startswith(("=", "+", "-", "@"))  # to a spreadsheet
        return "'" * is_formula + printable(name)

    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(_COLUMNS)
    writer.writerows((text(row.source), text(row.target), *row[2:]) for row in rows)
    return output.getvalue()


def as_table(rows: list[Row]) -> str:
    cells = [list(_COLUMNS), *([printable(str(value)) for value in row] for row in rows)]
    cells.append(["total", "", "", "", str(total_drops(rows))])
    widths = [max(map(len, column)) for column in zip(*cells)]
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip("<<>>>", widths)) + "\n"
    return "".join(layout.format(*line) for line in cells)
