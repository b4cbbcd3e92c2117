"""Asks the surrounding lab for its counters. Imports little, so that it starts quickly."""

import socket
import sys

from . import STATE, say

SOCKET = f"{STATE}/counters"


def main(question: str) -> int:
    """Prints the lab's answer to "drops" or "counters"."""
    with socket.socket(socket.AF_UNIX) as lab:
        try:
            lab.connect(SOCKET)
        except (FileNotFoundError, ConnectionRefusedError):
            say(f"'{question}' works only inside a lab, under 'torus-lab run'")
            return 1
        lab.sendall(f"{question}\n".encode())
        answer = lab.makefile("rb").read()
    if not answer:
        say("the lab could not read its counters")
        return 1
    sys.stdout.buffer.write(answer)
    return 0
