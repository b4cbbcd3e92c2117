"""usage: noise.py garbage|forgeries

Runs on a host of a lab, reads the datagrams of the job's group there, and sends others to it: old,
cut and random ones, or altered copies.

It starts once the job has paused, resumes the job, and prints how many datagrams it has sent when
the file "done" appears.
"""

from __future__ import annotations

import os
import random
import socket
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

from forgery import forgeries

# Of this many datagrams, one is answered. More would fill the hosts' sockets, and be plain loss.
ONE_IN = {"garbage": 8, "forgeries": 64}


def bound_group() -> tuple[str, int]:
    for line in Path("/proc/net/udp").read_text().splitlines()[1:]:
        address, port = (int(part, 16) for part in line.split()[1].split(":"))
        host = socket.inet_ntoa(struct.pack("=I", address))
        if host.startswith("239."):
            return host, port
    sys.exit("this host is in no group")


def garbage(datagram: bytes, earlier: list[bytes], draw: random.Random) -> Iterator[bytes]:
    yield draw.choice(earlier)
    yield datagram[: draw.randrange(len(datagram))]
    yield draw.randbytes(draw.randrange(1472))


def main() -> None:
    if "TORUS_LAB" not in os.environ:
        sys.exit("this runs only inside torus-lab")
    kind = sys.argv[1]
    group = bound_group()
    membership = struct.pack("=4s4xi", socket.inet_aton(group[0]), socket.if_nametoindex("eth0"))
    draw = random.Random(1)
    earlier: list[bytes] = []
    sent = 0
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as endpoint:
        endpoint.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        endpoint.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, membership)
        endpoint.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_LOOP, 0)
        endpoint.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        endpoint.bind(group)
        endpoint.settimeout(0.05)
        Path("resume").touch()
        while not Path("done").exists():
            try:
                earlier.append(endpoint.recv(2048))
            except socket.timeout:
                continue
            if len(earlier) % ONE_IN[kind] == 0:
                real = earlier[-1]
                made = garbage(real, earlier, draw) if kind == "garbage" else forgeries(real)
                for datagram in made:
                    endpoint.sendto(datagram, group)
                    sent += 1
    print(sent)


if __name__ == "__main__":
    main()
