/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Calls that cannot succeed, under MPI_ERRORS_RETURN. Every rank returns, with an error or with the
 * right data, and leaves no message behind for the correct call that follows.
 */

#include "cases/cases.h"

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
    return ALLTOALL != cell->kind || !own_block_must_fit(ALLTOALL);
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
    ALL_RANKS
};

/* How many of `full` items a rank names. No two ranks that err agree with each other. */
static int named_by(const cell_t *cell, int rank, int full)
{
    const int turn = (rank + world.size - 1 - cell->root) % world.size;
    return ALL_RANKS == cell->variant || turn <= cell->variant ? full / (2 + turn) + 1 : full;
}

static void run_mismatched_move(const cell_t *cell)
{
    const int ints = cell->bytes / (int) sizeof(int);
    move_t move = move_of(cell);
    int largest = ints;

    /* Open MPI checks that an Alltoall's two counts agree, so there both shrink. */
    if (ALLTOALL == cell->kind) {
        largest = 0;
        for (int from = 0; from < world.size; ++from) {
            move.sent[from][0] = named_by(cell, from, ints);
            largest = move.sent[from][0] > largest ? move.sent[from][0] : largest;
        }
    }
    move.slack = named_by(cell, world.rank, ints) - largest;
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

/* Where the table above has not got the cell. Reductions are large, lest a rank hand its call on.
 */
static bool is_mismatch(const cell_t *cell)
{
    if (cell->kind >= REDUCE) {
        return cell->bytes > 500000;
    }
    return cell->bytes < 500000 && TO_ROOT != traits[cell->kind].flow
           && (ONE_RANK != cell->variant || ALLTOALL == cell->kind);
}

static bool always_runs(const cell_t *cell)
{
    return BLOCKING == cell->form && TWO_RANKS == cell->variant
           && (ALLREDUCE == cell->kind || REDUCE_SCATTER == cell->kind
               || NEIGHBOR_ALLTOALL == cell->kind);
}

/* Several ranks fail at once, each while its sends still wait for the others. */
const table_t table_errors = {
    .name = "errors",
    .first_kind = BCAST,
    .last_kind = REDUCE_SCATTER_BLOCK,
    .sizes = SIZES(300000, 1000000),
    .variants = VARIANTS("one_rank", "two_ranks", "all_ranks"),
    .one_in = 4,
    .calls = 2,
    .exists = is_mismatch,
    .always_runs = always_runs,
    .run = run_mismatched,
};
