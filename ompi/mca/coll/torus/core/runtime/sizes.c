/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/sizes.h"

#include "base/arithmetic.h"
#include "base/hash.h"

void torus_key_set_sizes(torus_plan_key_t *key, const size_t *sizes)
{
    const int32_t size = key->spec.placement->size;
    bool differ = false;

    key->spec.bytes = 0;
    key->digest = 0;
    for (int32_t rank = 0; rank < size; ++rank) {
        differ |= sizes[rank] != sizes[0];
        key->spec.bytes = TORUS_MAX(key->spec.bytes, sizes[rank]);
    }
    key->spec.sizes = differ ? sizes : NULL;
    for (int32_t rank = 0; differ && rank < size; ++rank) {
        key->digest = torus_hash_word(key->digest + 1, sizes[rank]);
    }
}

uint64_t torus_transfer_digest(const torus_transfer_t *transfer)
{
    const uint64_t pair = (uint64_t) transfer->from << 32 | (uint64_t) transfer->to;
    return torus_hash_word(torus_hash_word(TORUS_HASH_START, pair), transfer->bytes);
}

void torus_key_add_transfer(torus_plan_key_t *key, torus_transfer_t *transfers,
                            torus_transfer_t transfer)
{
    if (0 != transfer.bytes) {
        transfers[key->spec.transfer_count++] = transfer;
        key->spec.bytes = TORUS_MAX(key->spec.bytes, transfer.bytes);
        key->digest += torus_transfer_digest(&transfer);
    }
}

static void list_pairs(torus_plan_key_t *key, int32_t rank, const torus_blocks_t *blocks,
                       torus_transfer_t *transfers)
{
    const int32_t size = key->spec.placement->size;

    for (int32_t from = 0; from < size; ++from) {
        for (int32_t to = 0; from == rank && to < size; ++to) {
            torus_key_add_transfer(
                key, transfers, (torus_transfer_t){rank, to, blocks->of[TORUS_INPUT][to].length});
        }
        if (from != rank) {
            torus_key_add_transfer(
                key, transfers,
                (torus_transfer_t){from, rank, blocks->of[TORUS_OUTPUT][from].length});
        }
    }
}

static void list_sides(torus_plan_key_t *key, int32_t rank, const torus_blocks_t *blocks,
                       torus_transfer_t *transfers)
{
    for (int32_t side = 0; side < key->spec.grid->sides; ++side) {
        const int32_t peer = torus_grid_neighbour(key->spec.grid, rank, side);

        if (TORUS_NONE != peer) {
            torus_key_add_transfer(
                key, transfers,
                (torus_transfer_t){rank, side, blocks->of[TORUS_INPUT][side].length});
        }
        if (TORUS_NONE != peer && rank != peer) {
            torus_key_add_transfer(key, transfers,
                                   (torus_transfer_t){peer, torus_opposite(side),
                                                      blocks->of[TORUS_OUTPUT][side].length});
        }
    }
    qsort(transfers, key->spec.transfer_count, sizeof(*transfers), torus_transfer_compare);
}

static bool read_transfers(torus_plan_key_t *key, torus_operation_t *operation,
                           const torus_blocks_t *blocks)
{
    if (NULL == operation->transfers) {
        operation->transfers = torus_operation_allocate(
            operation, (size_t) torus_block_count(blocks) * sizeof(torus_transfer_t));
    }
    if (NULL == operation->transfers) {
        return false;
    }
    key->digest = 0;
    key->spec.bytes = 0;
    key->spec.transfers = operation->transfers;
    key->spec.transfer_count = 0;
    (TORUS_ALLTOALLV == key->spec.pattern ? list_pairs : list_sides)(
        key, torus_comm_rank(operation->comm), blocks, operation->transfers);
    return true;
}

bool torus_key_read_lengths(torus_plan_key_t *key, torus_operation_t *operation,
                            const torus_blocks_t *blocks)
{
    const torus_buffer_t buffer =
        blocks->count[TORUS_INPUT] >= blocks->count[TORUS_OUTPUT] ? TORUS_INPUT : TORUS_OUTPUT;
    const int32_t size = key->spec.placement->size;

    if (TORUS_ALLTOALLV == key->spec.pattern || TORUS_NEIGHBOURS == key->spec.pattern) {
        return read_transfers(key, operation, blocks);
    }
    if (blocks->count[buffer] < size) {
        key->spec.bytes = 0 == blocks->count[buffer] ? 0 : blocks->of[buffer][0].length;
        return true;
    }
    if (NULL == operation->sizes) {
        operation->sizes = torus_operation_allocate(operation, (size_t) size * sizeof(size_t));
    }
    if (NULL == operation->sizes) {
        return false;
    }
    for (int32_t rank = 0; rank < size; ++rank) {
        operation->sizes[rank] = blocks->of[buffer][rank].length;
    }
    torus_key_set_sizes(key, operation->sizes);
    return true;
}
