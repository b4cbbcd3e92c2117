/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/combining_choice.h"

#include "base/arithmetic.h"
#include "select/thresholds.h"

/* Shorter blocks are all headers. */
#define LEAST_CLASS 3

static int32_t class_of(size_t bytes)
{
    return TORUS_MAX(torus_log2_up((int64_t) TORUS_MAX(bytes, 1)), LEAST_CLASS);
}

size_t torus_combined_stride(size_t largest)
{
    return TORUS_SLOT_HEADER + ((size_t) 1 << class_of(largest));
}

static bool fits(const torus_table_t *table, const torus_algorithm_t *algorithm,
                 const torus_coll_spec_t *padded)
{
    return algorithm->scratch(padded) + 2 * torus_spec_total(padded)
           <= table->config.settings->scratch;
}

/*
 * The ranks first vote, which takes as long as a barrier. The links may be far slower than the
 * estimates assume, so padding must not cost more bytes than the headers that it saves.
 */
static torus_combining_way_t quickest_way(const torus_table_t *table, const torus_row_t *alltoall,
                                          size_t stride, size_t class_top)
{
    const size_t mean = class_top / 4 * 3;
    const torus_estimate_t whole = torus_row_quickest(table, alltoall, stride);
    const torus_coll_spec_t padded = torus_row_spec(table, alltoall, stride);
    const torus_coll_spec_t used = torus_row_spec(table, alltoall, TORUS_SLOT_HEADER + mean);
    const torus_coll_spec_t vote = {.placement = padded.placement,
                                    .transport = padded.transport,
                                    .pattern = TORUS_BARRIER,
                                    .element = 1};
    const double compact = torus_alltoall_lanes.estimate(&used);
    double seconds =
        torus_alltoall_direct.estimate(&used) - torus_barrier_dissemination.estimate(&vote);
    torus_combining_way_t way = TORUS_UNCOMBINED;

    if (compact < seconds && fits(table, &torus_alltoall_lanes, &padded)) {
        seconds = compact;
        way = TORUS_COMPACT;
    }
    return (&torus_alltoall_by_host == whole.algorithm || &torus_alltoall_bruck == whole.algorithm)
                   && fits(table, whole.algorithm, &padded) && whole.seconds < seconds
                   && (double) stride
                          <= (double) (TORUS_SLOT_HEADER + class_top) + used.transport->header_bytes
               ? TORUS_PADDED
               : way;
}

/* A request has no vote: its ranks could not agree on when to hold one. */
static bool may_combine(const torus_table_t *table, const torus_row_t *row)
{
    const torus_placement_t *placement = table->config.placement;

    return !torus_row_is(row, TORUS_VARIANT_REQUEST) && NULL == row->forced
           && 1 < placement->host_count && placement->host_count < placement->size;
}

bool torus_combining_way(torus_table_t *table, torus_row_t *row, size_t largest, size_t mean,
                         torus_combining_way_t *way)
{
    *way = TORUS_UNCOMBINED;
    if (largest > TORUS_MAX_COMBINED || !may_combine(table, row)) {
        return true;
    }
    torus_verdicts_t *verdicts = &row->combining[class_of(largest)];
    const int32_t mean_class = class_of(TORUS_MIN(mean, largest));
    const uint16_t bit = (uint16_t) (1U << mean_class);

    if (0 == (verdicts->known & bit)) {
        bool is_new = false;
        const torus_row_t *alltoall =
            torus_table_row(table, TORUS_COLL_alltoall, TORUS_VARIANT_INTERNAL, &is_new);

        if (NULL == alltoall) {
            return false;
        }
        *way =
            quickest_way(table, alltoall, torus_combined_stride(largest), (size_t) 1 << mean_class);
        verdicts->known |= bit;
        verdicts->pads |= TORUS_PADDED == *way ? bit : 0;
        verdicts->compacts |= TORUS_COMPACT == *way ? bit : 0;
    }
    if (0 != ((verdicts->pads | verdicts->compacts) & bit)) {
        *way = 0 != (verdicts->pads & bit) ? TORUS_PADDED : TORUS_COMPACT;
    }
    return true;
}
