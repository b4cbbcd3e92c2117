"""The CSV of results: a row for each cell and contender, of which the last counts."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import MatrixError
from .cells import OPS, SETUPS, Cell
from .contenders import CONTENDERS

OK, UNAVAILABLE, WRONG, FAILED = _STATUSES = ("ok", "unavailable", "wrong", "failed")

_COLUMNS = (
    *("cluster", "order", "congestion", "op", "bytes", "contender", "status", "algorithm"),
    *("iterations", "median_seconds", "min_seconds", "max_seconds", "bound_seconds", "drops"),
)
_SETUPS = {(setup.cluster.name, setup.order, setup.congestion): setup for setup in SETUPS}

Key = tuple[Cell, str]


@dataclass(frozen=True)
class Result:
    status: str
    algorithm: str = ""
    iterations: int = 0
    seconds: float = 0
    fastest: float = 0
    slowest: float = 0
    bound: float = 0
    drops: int = 0


def parse_result(row: dict[str, str]) -> Result:
    """Reads the columns that this file shares with torus-bench's."""
    names = ("median_seconds", "min_seconds", "max_seconds", "bound_seconds")
    median, fastest, slowest, bound = times = [float(row[name] or 0) for name in names]
    if row["status"] not in _STATUSES:
        raise ValueError(f"unknown status {row['status']!r}")
    if not all(0 <= time < math.inf for time in times) or (row["status"] == OK and median == 0):
        raise ValueError("a time is missing, negative or not finite")
    count, drops = int(row["iterations"] or 0), int(row["drops"] or 0)
    return Result(row["status"], row["algorithm"], count, median, fastest, slowest, bound, drops)


def _parse(words: list[str]) -> tuple[Key, Result]:
    if len(words) != len(_COLUMNS):
        raise ValueError(f"{len(words)} columns, not {len(_COLUMNS)}")
    row = dict(zip(_COLUMNS, words))
    setup = _SETUPS.get((row["cluster"], row["order"], row["congestion"]))
    if setup is None:
        raise ValueError(f"unknown setup {','.join(words[:3])!r}")
    for name, known in (("op", OPS), ("contender", CONTENDERS)):
        if row[name] not in known:
            raise ValueError(f"unknown {name} {row[name]!r}")
    return (Cell(setup, row["op"], int(row["bytes"])), row["contender"]), parse_result(row)


def _words(key: Key, result: Result) -> list[object]:
    cell, contender = key
    times = (result.seconds, result.fastest, result.slowest, result.bound)
    return [
        *(cell.setup.cluster.name, cell.setup.order, cell.setup.congestion, cell.op, cell.size),
        *(contender, result.status, result.algorithm, result.iterations or ""),
        *(f"{time:.6g}" if time else "" for time in times),
        result.drops or "",
    ]


def read(path: Path) -> dict[Key, Result]:
    with path.open(newline="", encoding="utf-8") as file:
        reader = csv.reader(file)
        try:
            if tuple(next(reader, ())) != _COLUMNS:
                raise ValueError(f"the header is not {','.join(_COLUMNS)}")
            return dict(map(_parse, reader))
        except (ValueError, csv.Error) as error:
            raise MatrixError(f"{path}:{reader.line_num}: {error}") from error


def _put(path: Path, mode: str, rows: Iterable[Iterable[object]]) -> None:
    with path.open(mode, newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def append(path: Path, key: Key, result: Result) -> None:
    _put(path, "a", [_words(key, result)])


def write(path: Path, results: dict[Key, Result]) -> None:
    keys = sorted(results, key=lambda key: (key[0].position, CONTENDERS.index(key[1])))
    draft = path.with_name(f"{path.name}~")
    _put(draft, "w", [_COLUMNS, *(_words(key, results[key]) for key in keys)])
    draft.replace(path)
