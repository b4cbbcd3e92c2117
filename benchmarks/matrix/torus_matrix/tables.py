"""The tables of benchmarks/matrix/results.md."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean

from .cells import HEADLINE, MAIN_OPS, MEAN_FROM, MEAN_TO, SETUPS, format_size
from .contenders import DEFAULT, ESTIMATE, FORCED, FULL, HAN, MPICH, PEERS, TORUS
from .results import FAILED, OK, WRONG
from .summary import LOSS, RESOLUTION, TOLERANCE, WIN, Row

_NAMES = {DEFAULT: "Default", FORCED: "Best forced", HAN: "han", MPICH: "MPICH", TORUS: "torus"}
_NOTHING = "–"


def _table(head: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    body = [f"| {' | '.join(map(str, line))} |" for line in lines]
    if not body:
        return "None."
    return "\n".join([f"| {' | '.join(head)} |", "|---" * len(head) + "|", *body])


def _ms(seconds: float | None) -> str:
    if not seconds:
        return _NOTHING
    return f"{1000 * seconds:.{0 if seconds >= 0.1 else 1 if seconds >= 0.01 else 2}f}"


def _call(row: Row) -> str:
    return row.cell.call + ("" if row.is_resolved else " †")


def _entry(row: Row, contender: str) -> str:
    result = row.results.get(contender)
    if result is None or result.status != OK:
        return f"**{result.status}**" if result and result.status in (WRONG, FAILED) else _NOTHING
    drops = f" ({result.drops})" if result.drops else ""
    algorithm = re.sub(r"[^\w/-]", "?", result.algorithm)
    return f"{_ms(result.seconds)}{drops} {algorithm}".rstrip()


def _speed(row: Row) -> str:
    if row.speed is None:
        return _NOTHING
    # Three decimals, so that a loss is never rounded up to the limit.
    return f"**{row.speed:.3f}**" if row.is_loss else f"{row.speed:.2f}"


def _tally(label: str, rows: list[Row]) -> list[object]:
    judged = [row for row in rows if row.is_resolved and row.speed]
    speeds = [row.speed for row in judged if row.speed]
    wins, losses = sum(row.is_win for row in judged), sum(row.is_loss for row in judged)
    figures = [f"{min(speeds):.2f}", f"{geometric_mean(speeds):.2f}"] if speeds else [_NOTHING] * 2
    return [label, len(rows), len(judged), wins, len(judged) - wins - losses, losses, *figures]


def _score(rows: list[Row]) -> Iterator[str]:
    yield "## Wins and losses"
    yield (
        f"torus's speed as a multiple of the best peer's: a win is above {WIN}, and a loss below "
        f"{LOSS}.\nA cell is judged if its bound is at least {1000 * RESOLUTION:g} ms, and both "
        "torus and a peer have a time."
    )
    groups = ((str(setup), [row for row in rows if row.cell.setup == setup]) for setup in SETUPS)
    yield _table(
        ("Setup", "Cells", "Judged", "Wins", "Level", "Losses", "Worst", "Geometric mean"),
        [*(_tally(label, own) for label, own in groups if own), _tally("**All**", rows)],
    )


def _loss_table(rows: Iterable[Row]) -> str:
    return _table(
        ("Setup", "Call", "Bound, ms", "Best peer", "Its time, ms", "torus, ms", "Speed"),
        (
            (row.cell.setup, _call(row), _ms(row.bound), _NAMES[row.best_peer])
            + (_entry(row, row.best_peer), _entry(row, TORUS), _speed(row))
            for row in sorted(rows, key=lambda row: row.speed or 0)
            if row.is_loss and row.best_peer
        ),
    )


def _losses(rows: list[Row]) -> Iterator[str]:
    yield "### Every loss"
    yield _loss_table(row for row in rows if row.is_resolved)
    yield "### Slower in cells that the lab cannot resolve"
    yield _loss_table(row for row in rows if not row.is_resolved)
    yield "### Wrong results, crashes and hangs"
    yield _table(
        ("Setup", "Call", "Contender", "Status"),
        (
            (row.cell.setup, _call(row), name, result.status)
            for row in rows
            for name, result in row.results.items()
            if result.status in (WRONG, FAILED)
        ),
    )


def _mean_line(label: str, rows: list[Row]) -> list[object]:
    line: list[object] = [label, len(rows)]
    for peer in (DEFAULT, FORCED):
        for times in ([row.results[TORUS].seconds for row in rows], [row.bound for row in rows]):
            ratios = (row.results[peer].seconds / time for row, time in zip(rows, times))
            line.append(f"{geometric_mean(ratios):.2f}×")
    return line


def _means(rows: list[Row]) -> Iterator[str]:
    chosen = [
        row
        for row in rows
        if row.cell.setup == HEADLINE and row.cell.op in MAIN_OPS
        if MEAN_FROM <= row.cell.size <= MEAN_TO
        if row.bound and all(map(row.seconds, (DEFAULT, FORCED, TORUS)))
    ]
    groups = {op: [row for row in chosen if row.cell.op == op] for op in MAIN_OPS}
    groups["**All**"] = chosen
    groups["All but †"] = [row for row in chosen if row.is_resolved]
    yield "## The reference cluster, shuffled"
    yield (
        f"Geometric means of torus's speed from {format_size(MEAN_FROM)} to "
        f"{format_size(MEAN_TO)}. *At the bound* is what a call that took\njust its link bound "
        "would reach. In cells marked †, latency puts that far out of reach."
    )
    yield _table(
        ("Collective", "Cells", "Over default", "At the bound", "Over forced", "At the bound"),
        (_mean_line(label, own) for label, own in groups.items() if own),
    )


def _estimates(rows: list[Row]) -> Iterator[str]:
    errors = [(row, row.estimate_error) for row in rows if row.estimate_error is not None]
    misses = [(row, error) for row, error in errors if abs(error) > TOLERANCE]
    yield "## torus-plan's estimates"
    yield (
        f"{len(errors) - len(misses)} of {len(errors)} estimates are within {TOLERANCE:.0%} of "
        "torus's time with the full file. The others:"
    )
    yield _table(
        ("Setup", "Call", "Estimate, ms", "Measured, ms", "Error"),
        (
            (row.cell.setup, _call(row), _entry(row, ESTIMATE), _entry(row, FULL), f"{error:+.0%}")
            for row, error in misses
        ),
    )


def _cells(rows: list[Row]) -> Iterator[str]:
    yield "## Every cell"
    yield (
        "Milliseconds, with packets dropped in brackets. A dash was not measured, or there is "
        "nothing to\nforce. *Speed* is that of torus over the best peer's, in bold for a loss."
    )
    for setup in SETUPS:
        own = [row for row in rows if row.cell.setup == setup]
        if own:
            yield f"### {setup}"
            yield _table(
                ("Call", "Bound", *_NAMES.values(), "Speed", "Full file", "Estimate"),
                (
                    (_call(row), _ms(row.bound), *(_entry(row, name) for name in (*PEERS, TORUS)))
                    + (_speed(row), _entry(row, FULL), _ms(row.seconds(ESTIMATE)))
                    for row in own
                ),
            )


def markdown(rows: list[Row]) -> str:
    sections = (_score, _losses, _means, _estimates, _cells)
    return "\n\n".join(block for section in sections for block in section(rows))
