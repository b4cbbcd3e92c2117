"""Inside a lab: `echo.py HOSTS` sends datagrams from each of the first hosts to each other one.

Prints JSON: for each sender and receiver, the routers passed and the least seconds taken, one way.
"""

from __future__ import annotations

import json
import socket
import sys
import time

from traffic import address_of, socket_on

IP_RECVTTL = 12  # Python lacks it
TTL = 64
TRIES = 3


def trip(sender: socket.socket, receiver: socket.socket) -> tuple[int, float]:
    start = time.monotonic()
    sender.sendto(b"?", receiver.getsockname())
    _, ((_, _, ttl),), _, _ = receiver.recvmsg(1, socket.CMSG_SPACE(4))
    return TTL - int.from_bytes(ttl, sys.byteorder), time.monotonic() - start


def main(hosts: int) -> None:
    ends = [socket_on(host, socket.SOCK_DGRAM) for host in range(hosts)]
    for host, end in enumerate(ends):
        end.bind((address_of(host), 0))
        end.setsockopt(socket.IPPROTO_IP, socket.IP_TTL, TTL)
        end.setsockopt(socket.IPPROTO_IP, IP_RECVTTL, 1)
        end.settimeout(30)
    print(json.dumps([[min(trip(a, b) for _ in range(TRIES)) for b in ends] for a in ends]))


if __name__ == "__main__":
    main(int(sys.argv[1]))
