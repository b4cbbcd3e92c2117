/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/spec.h"

#include <stdlib.h>

typedef enum {
    NO_BLOCK,
    OWN_BLOCK,
    ALL_BLOCKS,
    OWN_AT_ROOT,
    ALL_AT_ROOT
} shape_t;

/* Input, then output. */
static const shape_t shapes[TORUS_PATTERN_COUNT][2] = {
    [TORUS_ALLTOALL] = {ALL_BLOCKS, ALL_BLOCKS},      [TORUS_ALLTOALLV] = {ALL_BLOCKS, ALL_BLOCKS},
    [TORUS_ALLGATHER] = {OWN_BLOCK, ALL_BLOCKS},      [TORUS_BCAST] = {NO_BLOCK, OWN_BLOCK},
    [TORUS_ALLREDUCE] = {OWN_BLOCK, OWN_BLOCK},       [TORUS_REDUCE] = {OWN_BLOCK, OWN_AT_ROOT},
    [TORUS_REDUCE_SCATTER] = {ALL_BLOCKS, OWN_BLOCK}, [TORUS_GATHER] = {OWN_BLOCK, ALL_AT_ROOT},
    [TORUS_SCATTER] = {ALL_AT_ROOT, OWN_BLOCK},       [TORUS_BARRIER] = {NO_BLOCK, NO_BLOCK},
};

static bool has_all_blocks(shape_t shape)
{
    return ALL_BLOCKS == shape || ALL_AT_ROOT == shape;
}

static bool has_transfers(const torus_coll_spec_t *spec)
{
    return TORUS_ALLTOALLV == spec->pattern || TORUS_NEIGHBOURS == spec->pattern;
}

bool torus_pattern_reduces(torus_pattern_t pattern)
{
    return TORUS_ALLREDUCE == pattern || TORUS_REDUCE == pattern || TORUS_REDUCE_SCATTER == pattern;
}

int32_t torus_pattern_blocks(torus_pattern_t pattern, torus_buffer_t buffer, int32_t size,
                             bool is_root)
{
    const shape_t shape = shapes[pattern][buffer];

    if (NO_BLOCK == shape || (!is_root && (OWN_AT_ROOT == shape || ALL_AT_ROOT == shape))) {
        return 0;
    }
    return has_all_blocks(shape) ? size : 1;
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
    return torus_spec_share(spec, has_all_blocks(shapes[spec->pattern][buffer]) ? block : rank);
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
