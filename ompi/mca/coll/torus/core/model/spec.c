/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/spec.h"

#include <stdlib.h>

static bool has_transfers(const torus_coll_spec_t *spec)
{
    return TORUS_ALLTOALLV == spec->pattern || TORUS_NEIGHBOURS == spec->pattern;
}

int32_t torus_spec_blocks(const torus_coll_spec_t *spec, int32_t rank, torus_buffer_t buffer)
{
    if (TORUS_NEIGHBOURS == spec->pattern) {
        return spec->grid->sides;
    }
    return torus_pattern_blocks(spec->pattern, buffer, spec->placement->size, rank == spec->root);
}

size_t torus_spec_block_size(const torus_coll_spec_t *spec, int32_t rank, torus_buffer_t buffer,
                             int32_t block)
{
    if (has_transfers(spec) && TORUS_INPUT == buffer) {
        return torus_spec_message(spec, rank, block);
    }
    if (TORUS_NEIGHBOURS == spec->pattern) {
        return torus_spec_message(spec, torus_grid_neighbour(spec->grid, rank, block),
                                  torus_opposite(block));
    }
    if (TORUS_ALLTOALLV == spec->pattern) {
        return torus_spec_message(spec, block, rank);
    }
    return torus_spec_share(spec,
                            torus_pattern_has_all(spec->pattern, buffer, true) ? block : rank);
}

size_t torus_spec_span(const torus_coll_spec_t *spec, torus_range_t positions)
{
    size_t bytes = 0;

    if (NULL == spec->sizes) {
        return (size_t) positions.count * spec->bytes;
    }
    for (int32_t i = 0; i < positions.count; ++i) {
        bytes += spec->sizes[spec->placement->rank_at[positions.first + i]];
    }
    return bytes;
}

int torus_transfer_compare(const void *left, const void *right)
{
    const torus_transfer_t *a = left;
    const torus_transfer_t *b = right;

    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

size_t torus_spec_message(const torus_coll_spec_t *spec, int32_t from, int32_t to)
{
    if (!has_transfers(spec)) {
        return spec->bytes;
    }
    if (0 == spec->transfer_count) {
        return 0;
    }
    const torus_transfer_t key = {from, to, 0};
    const torus_transfer_t *found =
        bsearch(&key, spec->transfers, spec->transfer_count, sizeof(key), torus_transfer_compare);
    return NULL == found ? 0 : found->bytes;
}

bool torus_has_shared_hosts(const torus_coll_spec_t *spec)
{
    return 1 < spec->placement->host_count && spec->placement->host_count < spec->placement->size;
}

bool torus_has_parallel_rails(const torus_placement_t *placement)
{
    for (int32_t i = 1; placement->host_count < placement->size && i < placement->node_count; ++i) {
        if (placement->nodes[i].cables > 1) {
            return true;
        }
    }
    return false;
}

int32_t torus_rail_ways(const torus_placement_t *placement)
{
    return placement->host_count > 2 && torus_has_parallel_rails(placement) ? 2 : 1;
}
