"""What one job's report means: where its time went, what torus saves, and what to do next."""

from __future__ import annotations

import statistics
from dataclasses import dataclass
from enum import Enum, auto

from . import words
from .job import Estimate, Job, Node, share

# Shares of the job's time.
_NEGLIGIBLE = 0.01  # neither a gain nor a loss
_WORTH_A_RUN = 0.03  # a gain that the uncertainty may hide, and that another run should settle
_WORTH_ORDERING = 0.05  # in collectives
# Of the collectives' bytes. With more in requests, the saving misses too much to rule a gain out.
_MOST_UNTIMED = 0.1
# Of the collectives' time. With more in kinds that only one side ran, a longer run will not do.
_MOST_ONE_SIDED = 0.5
_LEAST_PEERS = 3

_COMPARE = "--mca coll_torus_mode compare"
WHOLE_RUNS = "Compare a run with torus on and a run with --mca coll ^torus."
_HOW_TO_ORDER = (
    "give each host consecutive ranks, and list each switch's hosts together in the host file."
)


class Outcome(Enum):
    GAIN = auto()
    LOSS = auto()
    NO_GAIN = auto()
    UNSETTLED = auto()
    UNTIMED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Step:
    action: str
    detail: str
    tone: str = "plain"  # or good or bad; a class of the page


@dataclass(frozen=True)
class Verdict:
    title: str
    findings: list[str]
    step: Step
    notes: list[str]


def is_largely_untimed(job: Job) -> bool:
    return job.untimed_share > _MOST_UNTIMED


def judge(saving: Estimate | None, stock_seconds: float, largely_untimed: bool) -> Outcome:
    if saving is None:
        return Outcome.UNKNOWN
    amount = abs(saving.seconds)
    if amount > saving.uncertainty and share(amount, stock_seconds) >= _NEGLIGIBLE:
        return Outcome.GAIN if saving.seconds > 0 else Outcome.LOSS
    if largely_untimed:
        return Outcome.UNTIMED
    if share(saving.seconds + saving.uncertainty, stock_seconds) >= _WORTH_A_RUN:
        return Outcome.UNSETTLED
    return Outcome.NO_GAIN


def mend(slow: list[str]) -> Step:
    return Step(
        f"Mend {words.listed(slow)}.",
        "A collective waits for its slowest link. Check the cable, the port and the speed that"
        " they agreed on; torus-probe tests them again.",
        "bad",
    )


def link_name(name: str, is_host: bool) -> str:
    return f"the {'link' if is_host else 'uplink'} of {name}"


def _time_spent(job: Job) -> str:
    fraction = words.percent(share(job.collective_seconds, job.wall_seconds))
    return (
        f"The job spent {fraction} of its time in {'blocking ' if job.has_requests else ''}"
        f"collectives: {words.seconds(job.collective_seconds)}"
        f" of {words.seconds(job.wall_seconds)}."
    )


def _time_saved(job: Job, outcome: Outcome) -> str:
    if job.saving is None:
        return f"This run, in mode {job.mode}, does not show what torus saves."
    basis = "Measured" if job.mode == "compare" else "Predicted"
    doubt = f"give or take {words.seconds(job.saving.uncertainty)}"
    amount = abs(job.saving.seconds)
    if outcome in (Outcome.GAIN, Outcome.LOSS):
        return (
            f"{basis}: with torus it would end {words.seconds(amount)}"
            f" {'sooner' if outcome is Outcome.GAIN else 'later'}, {doubt}. That is"
            f" {words.percent(share(amount, job.stock_seconds))} of stock Open MPI's"
            f" {words.seconds(job.stock_seconds)}."
        )
    if outcome is Outcome.UNTIMED:
        return (
            "This run does not show what torus saves: requests, which are not timed, moved"
            f" {words.percent(job.untimed_share)} of the collectives' bytes."
        )
    if amount == job.saving.uncertainty == 0:
        return f"{basis}: torus makes no difference."
    why = "within its uncertainty"
    if amount > job.saving.uncertainty:
        why = f"under {words.percent(_NEGLIGIBLE)} of the job"
    return (
        f"{basis}: no clear gain or loss. The saving of {words.seconds(job.saving.seconds)},"
        f" {doubt}, is {why}."
    )


def _slow_link(job: Job, node: Node) -> str:
    text = f"Slow: {link_name(node.name, node.is_host)}"
    if node.measured_rate is not None:
        text += f" carried {words.rate(node.measured_rate)}"
        peers = [
            peer.measured_rate
            for peer in job.links
            if (peer.parent, peer.is_host) == (node.parent, node.is_host)
            and not peer.is_slow
            and peer.measured_rate
        ]
        if peers:
            text += f", and its peers {words.rate(statistics.median(peers))}"
    return text + "."


def _is_largely_one_sided(job: Job) -> bool:
    alone = sum(row.stock_seconds for row in job.savings if job.is_one_sided(row))
    return share(alone, sum(row.stock_seconds for row in job.savings)) > _MOST_ONE_SIDED


def _unchecked_links(job: Job) -> list[str]:
    notes = []
    for is_host, what in ((True, "hosts"), (False, "uplinks")):
        if 1 < sum(node.is_host == is_host for node in job.links) < _LEAST_PEERS:
            notes.append(f"With only two {what}, neither can be told to be slow.")
    return notes


def _step(job: Job, outcome: Outcome) -> Step:
    slow = [link_name(name, True) for name in job.slow_hosts]
    slow += [link_name(name, False) for name in job.slow_links]
    if slow:
        return mend(slow)
    no_help = "torus will not help this program."
    fraction = share(job.collective_seconds, job.wall_seconds)
    if fraction < _NEGLIGIBLE and not job.has_requests and outcome is not Outcome.GAIN:
        return Step(no_help, "It spends almost no time in collectives.")
    if job.declined:
        return Step("See why torus declined this job:", job.declined, "bad")
    if outcome is Outcome.GAIN and job.mode == "compare":
        return Step("Turn torus on.", "Run with --mca coll_torus_mode on, the default.", "good")
    if outcome is Outcome.GAIN:
        return Step("Measure the gain.", f"Run the job with {_COMPARE}.", "good")
    if outcome is Outcome.LOSS:
        return Step(no_help, "Leave it out with --mca coll ^torus.", "bad")
    if not job.in_switch_order and fraction >= _WORTH_ORDERING:
        return Step("Order the hosts by switch.", f"That is, {_HOW_TO_ORDER}")
    if outcome is Outcome.UNTIMED:
        return Step("Time whole runs.", WHOLE_RUNS)
    if outcome is Outcome.UNSETTLED and job.mode == "compare":
        if _is_largely_one_sided(job):
            return Step("Time whole runs.", f"Only one side ran the longest calls. {WHOLE_RUNS}")
        return Step("Compare a longer run.", f"More calls with {_COMPARE} narrow the uncertainty.")
    if outcome is Outcome.NO_GAIN:
        return Step(no_help, "On these hosts, stock Open MPI does as well.")
    if job.mode != "on":
        return Step("Measure the saving.", f"Run the job with {_COMPARE}.")
    if all(calls.reason for calls in job.calls):
        return Step(no_help, "It handed every call on to Open MPI.")
    return Step("Nothing.", f"torus is at work. To learn what it saves, use {_COMPARE}.", "good")


def _notes(job: Job, step: Step) -> list[str]:
    notes = []
    if job.mode == "compare":
        notes.append(
            "torus and stock took turns, so this run's time lies between stock's and torus's."
        )
    if job.declined and job.declined != step.detail:
        notes.append(f"torus declined this job: {job.declined}")
    if not job.in_switch_order and _HOW_TO_ORDER not in step.detail:
        notes.append(f"The ranks are not in switch order. To order them, {_HOW_TO_ORDER}")
    if job.has_requests:
        notes.append("Non-blocking and persistent collectives are counted, but not timed.")
    notes += _unchecked_links(job)
    if job.omitted_nodes:
        notes.append(f"The report leaves out {words.counted(job.omitted_nodes, 'node')}.")
    setting = [f"Topology: {job.source}", f"rules: {'yes' if job.rules else 'none'}"]
    setting += [f"PML: {job.pml}"] if job.pml else []
    return [*notes, "; ".join([*setting, f"torus {job.torus}."])]


def of_job(job: Job) -> Verdict:
    outcome = judge(job.saving, job.stock_seconds, is_largely_untimed(job))
    step = _step(job, outcome)
    name = f"{job.program}, job {job.id}" if job.id else job.program
    # The table of links has the rest.
    slow = [node for node in job.links if node.is_slow][:3]
    return Verdict(
        f"{name}: {words.counted(job.ranks, 'rank')} on {words.counted(job.hosts, 'host')},"
        f" mode {job.mode}",
        [_time_spent(job), _time_saved(job, outcome), *(_slow_link(job, node) for node in slow)],
        step,
        _notes(job, step),
    )
