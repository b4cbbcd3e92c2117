/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Send and receive buffers that overlap. The result is that of reading all input first. */

#include "cases/tables.h"

enum {
    SAME_BASE,
    AHEAD,
    BEHIND,
    NEXT_BLOCK
};

static void run_move(const cell_t *cell)
{
    const int ints = cell->bytes / (int) sizeof(int);
    const int shifts[] = {[SAME_BASE] = 0, [AHEAD] = ints / 2, [BEHIND] = -1, [NEXT_BLOCK] = ints};
    move_t move = move_of(cell);

    /* With one base, rank 0's own block would be in place already. */
    if (SAME_BASE == cell->variant) {
        move.operation.root = world.size - 1;
    }
    move.overlaps = true;
    move.shift = shifts[cell->variant];
    /* A scatter's send buffer is the larger, so there the receive buffer moves along it. */
    move.shift *= FROM_ROOT == traits[cell->kind].flow ? -1 : 1;
    move_repeat(&move, cell->calls);
}

static bool always_runs(const cell_t *cell)
{
    return SAME_BASE == cell->variant && BLOCKING == cell->form && cell->kind <= ALLGATHERV
           && 20000 == cell->bytes;
}

/* These read a block before they overwrite it. libnbc takes one base for
 * MPI_IN_PLACE. */
static bool stock_is_right(const cell_t *cell)
{
    return BLOCKING == cell->form && SAME_BASE == cell->variant && world.size > 2
           && (SCATTERV == cell->kind || ALLGATHER == cell->kind
               || (ALLGATHERV == cell->kind && cell->bytes >= 1024));
}

const table_t table_overlap = {
    .name = "overlap",
    .first_kind = SCATTER,
    .last_kind = NEIGHBOR_ALLTOALLW,
    .sizes = SIZES(40, 4000, 20000, 140000),
    .variants = VARIANTS("same_base", "ahead", "behind", "next_block"),
    .one_in = 10,
    .always_runs = always_runs,
    .stock_is_right = stock_is_right,
    .run = run_move,
};

/* Open MPI refuses a reduction whose buffers have one base. */
static void run_sum(const cell_t *cell)
{
    sum_t sum = sum_of(cell, ADD_INTS);
    const int shifts[] = {1, -1, sum.items / 2, -sum.items / 2};

    sum.shift = shifts[cell->variant];
    sum_repeat(&sum, cell->calls);
}

/* Smaller ones may be handed on, and are then only as right as Open MPI makes them. */
const table_t table_overlap_sums = {
    .name = "overlap",
    .first_kind = REDUCE,
    .last_kind = REDUCE_SCATTER_BLOCK,
    .sizes = SIZES(100000, 600000),
    .variants = VARIANTS("one_ahead", "one_behind", "half_ahead", "half_behind"),
    .one_in = 5,
    .run = run_sum,
};
