/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What the files that write the table ask of a row: its calls' specs, and the algorithm that is
 * estimated to be quickest for them.
 */

#ifndef TORUS_ROW_H
#define TORUS_ROW_H

#include "select/table.h"

typedef struct {
    const torus_algorithm_t *algorithm;
    double seconds;
} torus_estimate_t;

static inline bool torus_row_is(const torus_row_t *row, unsigned flags)
{
    return 0 != (row->variant & flags);
}

static inline torus_pattern_t torus_row_pattern(const torus_row_t *row)
{
    return torus_collectives[row->collective].pattern;
}

torus_coll_spec_t torus_row_spec(const torus_table_t *table, const torus_row_t *row, size_t bytes);

bool torus_row_may_multicast(const torus_table_t *table, const torus_row_t *row);

/* It leaves out algorithms that need all ranks' sizes, which a first round does not bring. */
torus_estimate_t torus_row_quickest(const torus_table_t *table, const torus_row_t *row,
                                    size_t bytes);

#endif
