/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "verify/contract.h"

#include <stdlib.h>

#include "base/arithmetic.h"

typedef enum {
    NO_BLOCK,
    ONE_BLOCK,
    ONE_AT_ROOT,
    ALL_BLOCKS,
    ALL_AT_ROOT
} shape_t;

/* By pattern, then input and output. */
static const shape_t shapes[TORUS_PATTERN_COUNT][2] = {
    [TORUS_ALLTOALL] = {ALL_BLOCKS, ALL_BLOCKS},      [TORUS_ALLTOALLV] = {ALL_BLOCKS, ALL_BLOCKS},
    [TORUS_ALLGATHER] = {ONE_BLOCK, ALL_BLOCKS},      [TORUS_BCAST] = {NO_BLOCK, ONE_BLOCK},
    [TORUS_ALLREDUCE] = {ONE_BLOCK, ONE_BLOCK},       [TORUS_REDUCE] = {ONE_BLOCK, ONE_AT_ROOT},
    [TORUS_REDUCE_SCATTER] = {ALL_BLOCKS, ONE_BLOCK}, [TORUS_GATHER] = {ONE_BLOCK, ALL_AT_ROOT},
    [TORUS_SCATTER] = {ALL_AT_ROOT, ONE_BLOCK},       [TORUS_BARRIER] = {NO_BLOCK, NO_BLOCK},
};

bool torus_contract_reduces(const torus_coll_spec_t *spec)
{
    return TORUS_ALLREDUCE == spec->pattern || TORUS_REDUCE == spec->pattern
           || TORUS_REDUCE_SCATTER == spec->pattern;
}

int32_t torus_contract_blocks(const torus_coll_spec_t *spec, int32_t rank, torus_buffer_t buffer)
{
    if (TORUS_NEIGHBOURS == spec->pattern) {
        return spec->grid->sides;
    }
    switch (shapes[spec->pattern][buffer]) {
    case ONE_BLOCK:
        return 1;
    case ONE_AT_ROOT:
        return rank == spec->root ? 1 : 0;
    case ALL_BLOCKS:
        return spec->placement->size;
    case ALL_AT_ROOT:
        return rank == spec->root ? spec->placement->size : 0;
    default:
        return 0;
    }
}

static int compare_transfers(const void *left, const void *right)
{
    const torus_transfer_t *a = left;
    const torus_transfer_t *b = right;
    return a->from != b->from ? torus_compare(a->from, b->from) : torus_compare(a->to, b->to);
}

static size_t transfer_size(const torus_coll_spec_t *spec, int32_t from, int32_t to)
{
    if (0 == spec->transfer_count) {
        return 0;
    }
    const torus_transfer_t key = {.from = from, .to = to};
    const torus_transfer_t *found =
        bsearch(&key, spec->transfers, spec->transfer_count, sizeof(key), compare_transfers);
    return NULL == found ? 0 : found->bytes;
}

/* A block from the lower neighbour was sent from its higher side, and the reverse. */
static torus_data_origin_t origin_across(const torus_coll_spec_t *spec, int32_t rank, int32_t side)
{
    const torus_dimension_t *dimension = &spec->grid->dimensions[side / 2];
    const int32_t lap = dimension->size * dimension->stride;
    const int32_t step = 0 == side % 2 ? -dimension->stride : dimension->stride;
    const int32_t moved = rank % lap + step;
    const bool wraps = moved < 0 || moved >= lap;

    return (torus_data_origin_t){
        wraps && !dimension->is_periodic ? TORUS_NONE : rank - rank % lap + (moved + lap) % lap,
        0 == side % 2 ? side + 1 : side - 1};
}

size_t torus_contract_size(const torus_coll_spec_t *spec, int32_t rank, torus_buffer_t buffer,
                           int32_t block)
{
    if (TORUS_ALLTOALLV == spec->pattern) {
        return TORUS_INPUT == buffer ? transfer_size(spec, rank, block)
                                     : transfer_size(spec, block, rank);
    }
    if (TORUS_NEIGHBOURS == spec->pattern) {
        const torus_data_origin_t origin = TORUS_INPUT == buffer
                                               ? (torus_data_origin_t){rank, block}
                                               : origin_across(spec, rank, block);
        return transfer_size(spec, origin.rank, origin.block);
    }
    if (NULL == spec->sizes) {
        return spec->bytes;
    }
    return spec->sizes[ONE_BLOCK == shapes[spec->pattern][buffer] ? rank : block];
}

torus_data_origin_t torus_contract_origin(const torus_coll_spec_t *spec, int32_t rank,
                                          int32_t block)
{
    switch (spec->pattern) {
    case TORUS_ALLTOALL:
    case TORUS_ALLTOALLV:
        return (torus_data_origin_t){block, rank};
    case TORUS_NEIGHBOURS:
        return origin_across(spec, rank, block);
    case TORUS_ALLGATHER:
    case TORUS_GATHER:
        return (torus_data_origin_t){block, 0};
    case TORUS_BCAST:
        return (torus_data_origin_t){spec->root, 0};
    case TORUS_SCATTER:
        return (torus_data_origin_t){spec->root, rank};
    case TORUS_REDUCE_SCATTER:
        return (torus_data_origin_t){TORUS_NONE, rank};
    default:
        return (torus_data_origin_t){TORUS_NONE, 0};
    }
}
