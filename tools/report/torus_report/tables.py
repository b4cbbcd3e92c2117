"""One job's tables, each with its largest rows first. terminal and page lay them out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from . import words
from .job import Calls, Job, Saving, share

SHORT = 10  # rows that are shown unasked


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    is_numeric: list[bool]
    rows: list[list[str]]
    legend: str


def table(title: str, columns: str, rows: list[list[str]], legend: str = "") -> Table:
    """columns has headings between bars, with > before numeric ones. Empty columns are dropped."""
    headings = columns.split("|")
    used = [i for i in range(len(headings)) if any(row[i] for row in rows)]
    return Table(
        title,
        [headings[i].lstrip(">") for i in used],
        [headings[i].startswith(">") for i in used],
        [[row[i] for i in used] for row in rows],
        legend,
    )


def _cell(value: float | None, spell: Callable[[float], str]) -> str:
    return "" if value is None else spell(value)


def _collective(calls: Calls) -> str:
    name = calls.kind.collective
    return {"nonblocking": f"i{name}", "persistent": f"{name}_init"}.get(calls.form, name)


def _calls(job: Job) -> Table:
    rows = [
        [
            _collective(calls),
            words.sizes(calls.kind),
            words.shape(calls.kind),
            f"{calls.count:,}",
            _cell(calls.job_seconds, words.seconds),
            _cell(calls.job_seconds, lambda time: words.percent(share(time, job.wall_seconds))),
            *(map(words.seconds, calls.rank_seconds) if calls.rank_seconds else ("", "")),
            _cell(calls.fraction_of_bound, "{:.2f}".format),
            calls.algorithm or ("stock" if calls.reason else ""),
        ]
        for calls in sorted(job.calls, key=lambda c: (c.job_seconds or 0, c.bytes), reverse=True)
    ]
    return table(
        "Time in collectives",
        "Collective|>Size|>Ranks/hosts|>Calls|>Time|>Of job|>Least|>Most|>Bound|Ran",
        rows,
        "Least and Most are one rank's time; a wide gap means that some ranks wait for others."
        " Bound is the speed as a fraction of what the links allow.",
    )


def largest_savings(job: Job) -> list[Saving]:
    return sorted(job.savings, key=lambda row: -abs(row.stock_seconds - row.torus_seconds))


def _savings(job: Job) -> Table:
    rows = [
        [
            row.kind.collective,
            words.sizes(row.kind),
            words.shape(row.kind),
            words.seconds(row.stock_seconds),
            words.seconds(row.torus_seconds),
            "one side only"
            if job.is_one_sided(row)
            else words.seconds(row.stock_seconds - row.torus_seconds),
        ]
        for row in largest_savings(job)
    ]
    return table(
        f"Stock against torus, {'measured' if job.mode == 'compare' else 'predicted'}",
        "Collective|>Size|>Ranks/hosts|>Stock|>torus|>Saving",
        rows,
    )


def _handed_on(job: Job) -> Table:
    groups = defaultdict(list)
    for calls in job.calls:
        if calls.reason:
            groups[calls.reason].append(calls)
    totals = [
        (sum(c.job_seconds or 0 for c in group), sum(c.count for c in group), reason)
        for reason, group in groups.items()
    ]
    rows = [
        [words.seconds(time) if time else "", f"{count:,}", reason]
        for time, count, reason in sorted(totals, reverse=True)
    ]
    return table("Handed on to stock Open MPI", ">Time|>Calls|Reason", rows)


def _links(job: Job) -> Table:
    links = sorted(
        job.links,
        key=lambda n: (n.is_slow, n.busy_seconds or 0, n.bytes, n.timeouts or 0, n.resends or 0),
        reverse=True,
    )
    rows = [
        [
            node.name if node.is_host else f"{node.name} uplink",
            words.size(node.bytes_up),
            words.size(node.bytes_down),
            _cell(node.busy_seconds, lambda time: words.percent(share(time, job.wall_seconds))),
            _cell(node.rate, words.rate),
            _cell(node.measured_rate, words.rate),
            _cell(node.resends, "{:,}".format),
            _cell(node.timeouts, "{:,}".format),
            "SLOW" if node.is_slow else "",
        ]
        for node in links
    ]
    return table(
        "Links",
        "Link|>Up|>Down|>Busy|>Rate|>Measured|>Resends|>Timeouts|State",
        rows,
        "Up and Down are the least that the collectives had to move. A link carries at least what"
        " was measured. TCP's resends and timeouts are the whole host's.",
    )


def of_job(job: Job) -> list[Table]:
    return [t for t in (_calls(job), _savings(job), _handed_on(job), _links(job)) if t.rows]
