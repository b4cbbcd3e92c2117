"""torus-lab: runs a command on an emulated cluster of namespaces, bridges and shaped links."""

import sys

# Exists only inside a lab, on a file system that goes with it.
STATE = "/run/torus-lab"


class LabError(Exception):
    """A problem in the input or the machine, worded for the user."""


def printable(text: str) -> str:
    """The text, with whatever a terminal would act on spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(message: object) -> None:
    print(f"torus-lab: {printable(str(message))}", file=sys.stderr, flush=True)
