/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/multicast.h"

#include "algorithms/multicast/relay.h"
#include "runtime/multicast_group.h"

/* A chunk of a call, as the bytes that all ranks get: a scatter's has every rank's part. */
typedef struct {
    size_t offset;
    size_t length; /* of a part */
    size_t parts;
    char *bytes;
} chunk_t;

/* Packing may write a little way past either end of its range, over the neighbouring parts. */
static void pack_parts(torus_operation_t *operation, const torus_block_t *blocks,
                       const chunk_t *chunk)
{
    for (size_t i = 0; i < chunk->parts; ++i) {
        char *part = chunk->bytes + i * chunk->length;
        char before[TORUS_PACK_MARGIN];

        memcpy(before, part - sizeof(before), sizeof(before));
        torus_operation_check(operation, torus_block_read(operation->comm->host, &blocks[i],
                                                          chunk->offset, chunk->length, part));
        memcpy(part - sizeof(before), before, sizeof(before));
    }
}

static void move_staged(torus_operation_t *operation, const chunk_t *chunk)
{
    const int32_t rank = torus_comm_rank(operation->comm);
    const bool scatters = TORUS_SCATTER == operation->key.spec.pattern;
    const torus_block_t *output = operation->blocks.of[TORUS_OUTPUT];
    const size_t fitting = torus_chunk_part(output->bytes, chunk->offset, chunk->length);

    if (rank == operation->root) {
        pack_parts(operation, scatters ? operation->blocks.of[TORUS_INPUT] : output, chunk);
    }
    if (torus_operation_check(operation, TORUS_OK)) {
        torus_multicast_transfer(operation, chunk->bytes, chunk->parts * chunk->length);
    }
    if (torus_operation_check(operation, TORUS_OK) && output->is_written && 0 != fitting) {
        torus_operation_check(
            operation,
            torus_block_write(operation->comm->host, output, chunk->offset, fitting,
                              chunk->bytes + (scatters ? (size_t) rank : 0) * chunk->length));
    }
}

/* A rank cannot know whether the others stage their data, so all cut as if they did. */
static void move_chunks(torus_operation_t *operation)
{
    const torus_coll_spec_t *spec = &operation->key.spec;
    const torus_block_t *block = operation->blocks.of[TORUS_OUTPUT];
    chunk_t chunk = {.parts = TORUS_SCATTER == spec->pattern ? (size_t) spec->placement->size : 1};
    const size_t capped =
        torus_fixed_chunk_size(torus_comm_settings(operation->comm)->scratch, chunk.parts);
    const size_t most = TORUS_MIN(TORUS_MIN(capped, TORUS_MAX_RELAYED / chunk.parts), spec->bytes);
    const bool stages = NULL == block->memory || spec->bytes > block->bytes || chunk.parts > 1;
    char *scratch =
        stages ? torus_operation_allocate(operation, chunk.parts * most + 2 * TORUS_PACK_MARGIN)
               : NULL;

    for (; chunk.offset < spec->bytes && torus_operation_check(operation, TORUS_OK);
         chunk.offset += most) {
        chunk.length = TORUS_MIN(most, spec->bytes - chunk.offset);
        if (NULL == scratch) {
            torus_multicast_transfer(operation, block->memory + chunk.offset, chunk.length);
        } else {
            chunk.bytes = scratch + TORUS_PACK_MARGIN;
            move_staged(operation, &chunk);
        }
    }
}

bool torus_multicast_run(torus_operation_t *operation)
{
    if (!torus_multicast_prepare(operation)) {
        return !torus_operation_check(operation, TORUS_OK);
    }
    move_chunks(operation);
    return true;
}
