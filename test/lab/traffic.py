"""Inside a lab: `traffic.py BYTES RECEIVER SENDER...` makes TCP flows between hosts, all at once.

Hosts are given by number. Prints the seconds taken, and the congestion control of every socket.
"""

import ctypes
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor


def socket_on(host):
    with open(f"/run/netns/host{host}") as namespace:
        assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
    return socket.socket()


def main(size, receiver, *senders):
    listener = socket_on(receiver)
    listener.bind((f"10.77.0.{receiver + 1}", 0))
    listener.listen()
    sending = [socket_on(host) for host in senders]
    for end in sending:
        end.connect(listener.getsockname())
    receiving = [listener.accept()[0] for _ in senders]
    start = time.monotonic()
    with ThreadPoolExecutor(2 * len(senders)) as pool:
        for end in sending:
            pool.submit(end.sendall, bytes(size))
        for data in pool.map(lambda end: end.recv(size, socket.MSG_WAITALL), receiving):
            assert len(data) == size
    print(time.monotonic() - start)
    for end in sending + receiving:
        print(end.getsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, 16).rstrip(b"\0").decode())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
