/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Odd and even ranks describe the same ints by different datatypes, which must not part their ways.
 */

#include "cases/tables.h"

enum {
    DUPLICATED,
    ONE_ELEMENT,
    OTHER
};

static void run_move(const cell_t *cell)
{
    const shape_t shapes[] = {[DUPLICATED] = DUPLICATE, [ONE_ELEMENT] = GROUPED, [OTHER] = STRIDED};
    move_t move = move_of(cell);

    if (1 == world.rank % 2) {
        move.in.shape = move.out.shape = shapes[cell->variant];
    }
    /* A rank's two buffers differ as well. */
    if (2 == world.rank) {
        move.out.shape = shapes[cell->variant];
    }
    move_repeat(&move, cell->calls);
}

/* Stock cuts a Bcast by elements, and sizes an Allgatherv by them. */
static bool stock_moves_rightly(const cell_t *cell)
{
    return ONE_ELEMENT != cell->variant || (BCAST != cell->kind && ALLGATHERV != cell->kind);
}

static bool defeats_stock(const cell_t *cell)
{
    return !stock_moves_rightly(cell) && 20000 == cell->bytes;
}

const table_t table_types = {
    .name = "types",
    .first_kind = BCAST,
    .last_kind = ALLTOALLW,
    .sizes = SIZES(12, 1000, 20000, 140000),
    .variants = VARIANTS("duplicate", "one_element", "strided"),
    .one_in = 10,
    .always_runs = defeats_stock,
    .stock_is_right = stock_moves_rightly,
    .run = run_move,
};

static void run_sum(const cell_t *cell)
{
    sum_t sum = sum_of(cell, ADD_INTS_BY_USER);

    if (0 == world.rank % 2) {
        sum_repeat(&sum, cell->calls);
        return;
    }
    if (DUPLICATED == cell->variant) {
        MPI_Type_dup(MPI_INT, &sum.type);
    } else {
        MPI_Type_contiguous(ONE_ELEMENT == cell->variant ? sum.items : 1, MPI_INT, &sum.type);
    }
    MPI_Type_commit(&sum.type);
    sum_repeat(&sum, cell->calls);
    MPI_Type_free(&sum.type);
}

/* Stock chooses and cuts by the count. */
static bool stock_sums_rightly(const cell_t *cell)
{
    return ONE_ELEMENT != cell->variant;
}

/* The smallest calls are the ones that torus would hand on. */
static bool is_smallest(const cell_t *cell)
{
    return 4 == cell->bytes && DUPLICATED == cell->variant;
}

const table_t table_types_sums = {
    .name = "types",
    .first_kind = REDUCE,
    .last_kind = REDUCE_SCATTER_BLOCK,
    .sizes = SIZES(4, 1000, 20000, 300000),
    .variants = VARIANTS("duplicate", "one_element", "contiguous_1"),
    .one_in = 4,
    .always_runs = is_smallest,
    .stock_is_right = stock_sums_rightly,
    .run = run_sum,
};
