/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/first_round_choice.h"

#include "base/arithmetic.h"
#include "select/linear_cases.h"
#include "select/thresholds.h"

/* Whether a block is better carried by the first round than sent after it. */
static bool is_better_inline(const torus_table_t *table, const torus_row_t *row,
                             const torus_algorithm_t *tree, size_t bytes)
{
    const torus_coll_spec_t sizes = torus_row_spec(table, row, 1);
    const torus_coll_spec_t spec = torus_row_spec(table, row, bytes);
    /* A root's data follows right behind the sizes, but an allgather has to wait for them. */
    const int32_t overlap =
        TORUS_ALLGATHER == spec.pattern ? 1 : torus_log2_up(spec.placement->host_count + 1);

    return tree->estimate(&spec)
           <= torus_row_quickest(table, row, bytes).seconds + tree->estimate(&sizes) / overlap;
}

/* By bisection among the powers of two from 8, and the capacity. */
static size_t estimate_inline_limit(const torus_table_t *table, const torus_row_t *row,
                                    size_t capacity)
{
    size_t limit = 0;

    for (int32_t low = 3, high = TORUS_MAX(torus_log2_up((int64_t) capacity), low); low <= high;) {
        const int32_t middle = (low + high) / 2;
        const size_t bytes = TORUS_MIN((size_t) 1 << middle, capacity);

        if (0 != bytes && is_better_inline(table, row, row->first_round.algorithm, bytes)) {
            limit = bytes;
            low = middle + 1;
        } else {
            high = middle - 1;
        }
    }
    return limit;
}

void torus_choose_first_round(const torus_table_t *table, torus_row_t *row)
{
    const torus_routes_t routes = torus_first_round_routes(row->collective);
    const torus_action_t smallest = row->ranges.items[0].action;
    const torus_coll_spec_t spec = torus_row_spec(table, row, 1);
    torus_first_round_t *round = &row->first_round;

    round->is_tree = NULL == routes.direct
                     || (NULL != routes.tree
                         && (smallest.is_open ? !torus_must_be_linear(table, row)
                                                    && routes.tree->estimate(&spec)
                                                           < routes.direct->estimate(&spec)
                                              : routes.tree == smallest.recipe.algorithm));
    round->algorithm = round->is_tree ? routes.tree : routes.direct;
    /* It is a tree of one level. */
    if (&torus_bcast_direct == smallest.recipe.algorithm) {
        round->algorithm = &torus_bcast_direct;
    }

    const size_t capacity =
        TORUS_MIN(torus_inline_capacity(&spec, table->config.settings, round->is_tree),
                  round->is_tree ? torus_largest_tree_block(table, row) : SIZE_MAX);
    if (!smallest.is_open) {
        const size_t last = torus_range_last(&row->ranges, row->ranges.items);
        round->inline_limit =
            round->algorithm == smallest.recipe.algorithm ? TORUS_MIN(capacity, last) : 0;
    } else if (TORUS_ALLTOALLV == spec.pattern) {
        round->inline_limit = TORUS_MIN(capacity, row->unpaced_limit);
    } else {
        round->inline_limit =
            round->is_tree ? estimate_inline_limit(table, row, capacity) : capacity;
    }
}
