"""Inside a lab: `traffic.py BYTES RECEIVER SENDER...` makes TCP flows between hosts, all at once.

Hosts are given by number. Prints the seconds taken, and the congestion control of every socket.
"""

import ctypes
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

TCP_CONGESTION = 13  # mypy does not know the one in socket


def socket_on(host: int, kind: int = socket.SOCK_STREAM) -> socket.socket:
    with open(f"/run/netns/host{host}") as namespace:
        assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
    return socket.socket(type=kind)


def address_of(host: int) -> str:
    with open("/etc/hosts") as names:
        return names.readlines()[1 + host].split()[0]  # after localhost


def main(size: int, receiver: int, *senders: int) -> None:
    listener = socket_on(receiver)
    listener.bind((address_of(receiver), 0))
    listener.listen()
    sending = [socket_on(host) for host in senders]
    for end in sending:
        end.connect(listener.getsockname())
    receiving = [listener.accept()[0] for _ in senders]
    start = time.monotonic()
    with ThreadPoolExecutor(2 * len(senders)) as pool:
        for end in sending:
            pool.submit(end.sendall, bytes(size))
        for data in [pool.submit(end.recv, size, socket.MSG_WAITALL) for end in receiving]:
            assert len(data.result()) == size
    print(time.monotonic() - start)
    for end in sending + receiving:
        print(end.getsockopt(socket.IPPROTO_TCP, TCP_CONGESTION, 16).rstrip(b"\0").decode())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
