/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Calls that cannot succeed, under MPI_ERRORS_RETURN. Every rank returns, with an error or with the
 * right data, and leaves no message behind for the correct call that follows.
 */

#include "cases/tables.h"

static void run_faulty_move(const cell_t *cell, move_t *move)
{
    move_t correct = move_of(cell);

    move_open(move);
    const int error = move_run(move);

    if (move_is_cramped(move) && MPI_ERR_TRUNCATE != error) {
        cell_fault("error of class %d, not MPI_ERR_TRUNCATE (root %d)", error, cell->root);
    }
    if (MPI_SUCCESS == error) {
        move_check(move, error);
    } else {
        move_check_bounds(move);
    }
    move_close(move);
    move_repeat(&correct, 1);
}

static void run_cramped(const cell_t *cell)
{
    const int ints = cell->bytes / (int) sizeof(int);
    const int lacks[] = {1, ints / 2, ints - 1, ints / 2};

    for (int call = 0; call < cell->calls; ++call) {
        const int distance = TO_ROOT == traits[cell->kind].flow ? 0 : 1 + call % (world.size - 1);
        move_t move = move_of(cell);

        if (world.rank == (cell->root + distance) % world.size) {
            move.slack = -lacks[cell->variant];
            move.out.shape = LENGTH(lacks) - 1 == cell->variant ? STRIDED : INTS;
        }
        run_faulty_move(cell, &move);
    }
}

static bool may_be_cramped(const cell_t *cell)
{
    return !counts_must_agree(cell->kind);
}

/* One receiver names too little. */
const table_t table_cramped = {
    .name = "cramped",
    .first_kind = BCAST,
    .last_kind = NEIGHBOR_ALLTOALLW,
    .sizes = SIZES(40, EAGER_ON_HOST + 4, EAGER_ON_WIRE + 4, 260000),
    .variants = VARIANTS("by_one_int", "by_half", "one_int_left", "strided"),
    .one_in = 16,
    .exists = may_be_cramped,
    .run = run_cramped,
};

enum {
    ONE_RANK,
    TWO_RANKS,
    ALL_RANKS,
    ALL_TINY /* the first segment fails, while later ones have no receive yet */
};

static const char *const variants[] = {"one_rank", "two_ranks", "all_ranks", "all_tiny", NULL};

/* How many of `full` items a rank names. No two ranks that err agree with each other. */
static int named_by(const cell_t *cell, int rank, int full)
{
    const int turn = (rank + world.size - 1 - cell->root) % world.size;

    if (ALL_TINY == cell->variant) {
        return 1 + turn;
    }
    return ALL_RANKS == cell->variant || turn <= cell->variant ? full / (2 + turn) + 1 : full;
}

static void run_mismatched_move(const cell_t *cell)
{
    const int ints = cell->bytes / (int) sizeof(int);
    move_t move = move_of(cell);

    move.names_what_it_sends = counts_must_agree(cell->kind);
    for (int from = 0; move.names_what_it_sends && from < world.size; ++from) {
        move.sent[from][0] = named_by(cell, from, ints);
    }
    move.slack = move.names_what_it_sends ? 0 : named_by(cell, world.rank, ints) - ints;
    run_faulty_move(cell, &move);
}

static void run_mismatched_sum(const cell_t *cell)
{
    sum_t correct = sum_of(cell, ADD_INTS);
    sum_t sum = correct;

    sum.items = sum.common = named_by(cell, world.rank, correct.items);
    for (int rank = 0; rank < world.size; ++rank) {
        const int items = named_by(cell, rank, correct.items);
        sum.common = items < sum.common ? items : sum.common;
    }
    sum_open(&sum);
    const int error = sum_run(&sum);

    if (MPI_SUCCESS == error) {
        sum_check(&sum, error);
    } else {
        sum_check_bounds(&sum);
    }
    sum_close(&sum);
    sum_repeat(&correct, 1);
}

static void run_mismatched(const cell_t *cell)
{
    for (int call = 0; call < cell->calls; ++call) {
        (cell->kind < REDUCE ? run_mismatched_move : run_mismatched_sum)(cell);
    }
}

/*
 * Where the table above has not got the cell. Reductions are large, lest a rank hand its call on.
 * The leaves of a Reduce never learn of the error. Within a host, whole blocks go by rendezvous,
 * and ob1 then overruns a receive that is too short.
 */
static bool is_mismatch(const cell_t *cell)
{
    if (REDUCE == cell->kind || (world.shares_hosts && counts_must_agree(cell->kind))) {
        return false;
    }
    if (cell->kind >= REDUCE) {
        return cell->bytes > 500000 && ALL_TINY != cell->variant;
    }
    return cell->bytes < 500000 && TO_ROOT != traits[cell->kind].flow
           && (ONE_RANK != cell->variant || counts_must_agree(cell->kind));
}

static bool always_runs(const cell_t *cell)
{
    if (ALL_TINY == cell->variant) {
        return BLOCKING == cell->form && NEIGHBOR_ALLTOALLV == cell->kind;
    }
    return BLOCKING == cell->form && TWO_RANKS == cell->variant
           && (ALLREDUCE == cell->kind || REDUCE_SCATTER == cell->kind || ALLTOALL == cell->kind);
}

/* Several ranks fail at once, each while its sends still wait for the others. */
const table_t table_errors = {
    .name = "errors",
    .first_kind = BCAST,
    .last_kind = REDUCE_SCATTER_BLOCK,
    .sizes = SIZES(300000, 1000000),
    .variants = variants,
    .one_in = 4,
    .calls = 2,
    .exists = is_mismatch,
    .always_runs = always_runs,
    .run = run_mismatched,
};

static bool is_deadlock(const cell_t *cell)
{
    return 2 == world.size && ALL_TINY == cell->variant;
}

/* So large that no segment is eager. Neither of two ranks can then take back a send. */
const table_t table_errors_huge = {
    .name = "errors",
    .first_kind = NEIGHBOR_ALLGATHER,
    .last_kind = NEIGHBOR_ALLGATHER,
    .sizes = SIZES(16000000),
    .variants = variants,
    .one_in = 1,
    .calls = 1,
    .exists = is_deadlock,
    .run = run_mismatched,
};
