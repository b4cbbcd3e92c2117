/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/row.h"

#include "algorithms/multicast/terms.h"
#include "base/arithmetic.h"

torus_coll_spec_t torus_table_spec(const torus_table_t *table, torus_pattern_t pattern,
                                   size_t bytes)
{
    const torus_settings_t *settings = table->config.settings;

    return (torus_coll_spec_t){.placement = table->config.placement,
                               .pattern = pattern,
                               .bytes = bytes,
                               .transport = &settings->transport,
                               .grid = table->config.grid,
                               .element = 1,
                               .eager_limit =
                                   0 == settings->window ? settings->transport.eager_limit : 0,
                               .window = settings->window,
                               .segment = settings->segment};
}

/* The sizes at which tuned's Reduce_scatter is a ring itself. */
static bool stock_has_ring(const torus_row_t *row, int32_t ranks, size_t bytes)
{
    const size_t least_total = (size_t) (ranks < 32 ? 256 : 512) << 10;

    return TORUS_COLL_reduce_scatter == row->collective && ranks < 64
           && bytes >= least_total / (size_t) ranks;
}

torus_coll_spec_t torus_row_spec(const torus_table_t *table, const torus_row_t *row, size_t bytes)
{
    torus_coll_spec_t spec = torus_table_spec(table, torus_row_pattern(row), bytes);
    const torus_view_t *view =
        TORUS_MAX(bytes, 1) <= row->burst_limit ? row->burst_view : row->view;

    spec.placement = &view->placement;
    spec.transport = &view->transport;
    spec.network = NULL == row->network.spec ? NULL : &row->network;
    spec.bytes = TORUS_BARRIER == spec.pattern ? 0 : TORUS_MAX(bytes, 1);
    spec.ordered = torus_row_is(row, TORUS_VARIANT_ORDERED);
    spec.is_wary = view->conditions.is_guess && !stock_has_ring(row, view->placement.size, bytes);
    spec.element = torus_row_is(row, TORUS_VARIANT_UNCUT) ? spec.bytes : 1;
    return spec;
}

bool torus_row_may_multicast(const torus_table_t *table, const torus_row_t *row)
{
    return table->config.settings->multicast && table->config.placement->host_count > 1
           && !torus_row_is(row,
                            TORUS_VARIANT_REQUEST | TORUS_VARIANT_INTERNAL | TORUS_VARIANT_LEARNT);
}

static void consider(torus_estimate_t *best, const torus_algorithm_t *algorithm, double seconds)
{
    if (NULL == best->algorithm || seconds < best->seconds) {
        *best = (torus_estimate_t){algorithm, seconds};
    }
}

torus_estimate_t torus_row_quickest(const torus_table_t *table, const torus_row_t *row,
                                    size_t bytes)
{
    const torus_coll_spec_t spec = torus_row_spec(table, row, bytes);
    torus_estimate_t best = {NULL, 0};

    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        const torus_algorithm_t *algorithm = torus_algorithms[i];

        if (torus_algorithm_applies(algorithm, &spec) && !algorithm->needs_all_sizes) {
            consider(&best, algorithm, algorithm->estimate(&spec));
        }
    }
    /* Multicast saves no bytes in a Scatter, and is slower, so there it must be forced. */
    if (TORUS_COLL_bcast == row->collective && torus_row_may_multicast(table, row)) {
        consider(&best, torus_multicast_algorithm(row->collective),
                 torus_multicast_estimate(&spec, TORUS_USUAL_CAPACITY, table->config.siblings));
    }
    return best;
}
