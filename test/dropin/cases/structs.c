/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A user's operation on structs that MPI knows only as bytes or doubles, and so must not cut. */

#include "cases/tables.h"

static void run(const cell_t *cell)
{
    const MPI_Datatype descriptions[] = {MPI_BYTE, MPI_CHAR, MPI_DOUBLE};
    sum_t sum = sum_of(cell, MERGE_STRUCTS);

    sum.type = descriptions[cell->variant];
    sum_repeat(&sum, cell->calls);
}

static bool always_runs(const cell_t *cell)
{
    return 0 == cell->variant && 7224 == cell->bytes;
}

/* Stock cuts a large Allreduce too, and libnbc even a small Reduce. */
static bool stock_is_right(const cell_t *cell)
{
    if (REDUCE == cell->kind) {
        return BLOCKING == cell->form;
    }
    return ALLREDUCE != cell->kind || cell->bytes < 4096;
}

const table_t table_structs = {
    .name = "structs",
    .first_kind = REDUCE,
    .last_kind = REDUCE_SCATTER_BLOCK,
    .sizes = SIZES(24, 1000, 7224, 70000, 1000000),
    .variants = VARIANTS("byte", "char", "double"),
    .one_in = 4,
    .always_runs = always_runs,
    .stock_is_right = stock_is_right,
    .run = run,
};
