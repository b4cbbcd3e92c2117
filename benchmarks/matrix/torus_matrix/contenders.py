"""Who is measured in which cell, and for about how long."""

from __future__ import annotations

from .cells import ESTIMATED_FROM, HEADLINE, IRREGULAR_OPS, Cell

DEFAULT, FORCED, HAN, MPICH = PEERS = ("default", "forced", "han", "mpich")
TORUS = "torus"  # with the plain file, after learning
FULL = "torus-full"  # with the full file, and no learning
ESTIMATE = "estimate"  # torus-plan's, for the full file
CONTENDERS = (TORUS, FULL, ESTIMATE, *PEERS)

LEARNING_CALLS = 20

# The rest only predicts the length of a run. Seconds, on two cores:
JOB_SECONDS = 2.0  # to raise a lab, start its ranks and end them
_CALL_SECONDS = 0.025  # to line the ranks up for a call, and to check it
_CONTENDER_SECONDS = 0.2  # to make a communicator and count drops
_TRIAL_SECONDS = 0.08  # to make and connect a communicator for a forced algorithm
_SETTLE_SECONDS = 0.3  # that torus-bench idles after a loss
_TIMEOUT_SECONDS = 0.2  # TCP's, after a loss
_LOSSY_BOUND = 0.004  # shorter calls fit into the buffers
# The algorithms that Open MPI can be forced to run, with the extra trials of segment sizes.
_ALGORITHMS = dict(
    alltoall=4,
    alltoallv=2,
    allgather=5,
    allgatherv=4,
    bcast=11,
    allreduce=7,
    reduce=9,
    reduce_scatter=4,
    reduce_scatter_block=4,
    gather=3,
    scatter=3,
    barrier=5,
)


def enters(contender: str, cell: Cell) -> bool:
    if contender == HAN:
        # With one rank a host, han hands every call to the default. A few cells show that.
        is_sample = cell.setup == HEADLINE and cell.size == ESTIMATED_FROM
        return cell.setup.cluster.ranks_per_host > 1 or is_sample
    if contender in (FULL, ESTIMATE):
        return cell.size >= ESTIMATED_FROM and cell.op not in IRREGULAR_OPS
    return True


def _stock_slowdown(cell: Cell) -> float:
    """A usual algorithm's time, as a multiple of the bound."""
    if cell.op.startswith(("alltoall", "gather", "scatter")):
        return 1.5
    cluster = cell.setup.cluster
    shares_uplinks = cluster.name not in ("one-switch", "fast-uplinks")
    if not shares_uplinks:
        return 2.5
    crowding = 1.3 if cluster.ranks_per_host > 1 else 1
    return crowding * (5 if cell.setup.order == "shuffled" else 3.5)


def _stock_call(cell: Cell) -> float:
    name = cell.setup.cluster.name
    floods = cell.op.startswith("alltoall") or name == "tiny-buffers"
    loses = floods and name != "deep-buffers" and cell.rough_bound > _LOSSY_BOUND
    return _CALL_SECONDS + _stock_slowdown(cell) * cell.rough_bound + loses * _TIMEOUT_SECONDS


def expected_seconds(contender: str, cell: Cell) -> float:
    if contender == ESTIMATE:
        return 0
    calls = 1 + cell.iterations
    if contender in (TORUS, FULL):
        calls += LEARNING_CALLS if contender == TORUS else 0
        return _CONTENDER_SECONDS + calls * (_CALL_SECONDS + 1.25 * cell.rough_bound)
    call = _stock_call(cell)
    start = _CONTENDER_SECONDS + (_SETTLE_SECONDS if cell.rough_bound > _LOSSY_BOUND else 0)
    if contender != FORCED:
        return start + calls * call
    if cell.op not in _ALGORITHMS:
        return 0
    # All algorithms get three trials if they are cheap, and otherwise only the best few, which are
    # faster than the usual one.
    count = _ALGORITHMS[cell.op]
    repeats = 2 * (count if call < 0.2 else 2)
    trials = count * (1.3 * call + _TRIAL_SECONDS) + repeats * (0.8 * call + _TRIAL_SECONDS)
    return start + trials + calls * 0.8 * call
