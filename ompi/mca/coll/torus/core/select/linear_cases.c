/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/linear_cases.h"

#define FEW_RANKS 8
#define MAX_LINEAR_IBCAST_RANKS 4
#define MIN_LINEAR_GATHER 2048

/* They are linear in libnbc, and in tuned among a few ranks. */
bool torus_must_be_linear(const torus_table_t *table, const torus_row_t *row)
{
    return torus_row_is(row, TORUS_VARIANT_REQUEST | TORUS_VARIANT_LINEAR)
           || table->config.placement->size < FEW_RANKS;
}

unsigned torus_gather_variant(int32_t ranks, size_t bytes)
{
    return 256 <= ranks && ranks < 512 && MIN_LINEAR_GATHER <= bytes && bytes < 8192
               ? TORUS_VARIANT_LINEAR
               : 0;
}

size_t torus_largest_tree_block(const torus_table_t *table, const torus_row_t *row)
{
    return TORUS_COLL_gather == row->collective
                   && 0 != torus_gather_variant(table->config.placement->size, MIN_LINEAR_GATHER)
               ? MIN_LINEAR_GATHER - 1
               : SIZE_MAX;
}

/*
 * The sizes at which tuned's Reduce is linear, so that its senders may take turns in any order. In
 * a tree they would wait for each other.
 */
static bool write_reduce(const torus_table_t *table, torus_row_t *row)
{
    const torus_action_t direct = {.recipe.algorithm = &torus_reduce_direct};
    const int32_t ranks = table->config.placement->size;
    const bool is_ordered =
        torus_row_is(row, TORUS_VARIANT_ORDERED) && torus_row_is(row, TORUS_VARIANT_UNCUT);

    if (is_ordered && 128 <= ranks && ranks < 256) {
        return torus_ranges_write(&row->ranges, 512, 1023, direct);
    }
    return 2 == ranks || ranks >= (is_ordered ? 16 : 4)
           || torus_ranges_write(&row->ranges, 0, table->config.settings->transport.eager_limit,
                                 direct);
}

/* A blocking Bcast may take any tree, since it has stand-ins. */
bool torus_write_linear_cases(const torus_table_t *table, torus_row_t *row)
{
    const torus_action_t direct = {.recipe.algorithm = &torus_bcast_direct};
    const int32_t ranks = table->config.placement->size;

    if (!torus_row_is(row, TORUS_VARIANT_REQUEST)) {
        return TORUS_COLL_reduce != row->collective || write_reduce(table, row);
    }
    return TORUS_COLL_bcast != row->collective || 2 == ranks || ranks > MAX_LINEAR_IBCAST_RANKS
           || torus_ranges_write(&row->ranges, 0, table->config.settings->transport.eager_limit,
                                 direct);
}
