/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/linear_cases.h"

#include "select/row.h"

#define FEW_RANKS 8

/* They are linear in libnbc, and in tuned among a few ranks. */
bool torus_must_be_linear(const torus_table_t *table, const torus_row_t *row)
{
    return torus_row_is(row, TORUS_VARIANT_REQUEST) || table->config.placement->size < FEW_RANKS;
}

/*
 * The sizes at which tuned's Reduce is linear, so that its senders may take turns in any order. In
 * a tree they would wait for each other.
 */
bool torus_write_linear_cases(const torus_table_t *table, torus_row_t *row)
{
    const torus_action_t direct = {.recipe.algorithm = &torus_reduce_direct};
    const int32_t ranks = table->config.placement->size;
    const bool is_ordered =
        torus_row_is(row, TORUS_VARIANT_ORDERED) && torus_row_is(row, TORUS_VARIANT_UNCUT);

    if (TORUS_COLL_reduce != row->collective || torus_row_is(row, TORUS_VARIANT_REQUEST)) {
        return true;
    }
    if (is_ordered && 128 <= ranks && ranks < 256) {
        return torus_ranges_write(&row->ranges, 512, 1023, direct);
    }
    return 2 == ranks || ranks >= (is_ordered ? 16 : 4)
           || torus_ranges_write(&row->ranges, 0, table->config.settings->transport.eager_limit,
                                 direct);
}
