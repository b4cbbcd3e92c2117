"""torus as an administrator would turn it on: untuned, from a job's first call, in the lab."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

TOOL = Path(__file__).resolve().parents[1]
SOURCE = TOOL.parents[1]


class BenchmarkError(Exception):
    """A problem that the user can mend."""


def say(text: str) -> None:
    print(f"{Path(sys.argv[0]).stem}: {text}", file=sys.stderr, flush=True)


def positive(text: str) -> int:
    if text.isascii() and text.isdigit() and int(text) > 0:
        return int(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")


def add_names(
    parser: argparse.ArgumentParser, option: str, choices: list[str], usual: list[str]
) -> None:
    others = " ".join(name for name in choices if name not in usual)
    text = f"({' '.join(usual)})" + (f"; also {others}" if others else "")
    parser.add_argument(
        option, nargs="+", choices=choices, default=usual, metavar="NAME", help=text
    )


def guarded(main: Callable[[], bool]) -> int:
    """The exit status of a benchmark."""
    try:
        return 0 if main() else 1
    except (BenchmarkError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
