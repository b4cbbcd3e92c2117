"""torus beside its peers, over clusters, collectives and sizes, in the lab."""

import sys
from pathlib import Path

TOOL = Path(__file__).resolve().parents[1]
SOURCE = TOOL.parents[1]


class MatrixError(Exception):
    """A problem that the user can mend."""


def say(text: str) -> None:
    print(f"matrix: {text}", file=sys.stderr, flush=True)
