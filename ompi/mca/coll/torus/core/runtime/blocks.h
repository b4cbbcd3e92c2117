/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A call's buffers as the blocks of packed bytes that schedules address. The host lays them out. */

#ifndef TORUS_BLOCKS_H
#define TORUS_BLOCKS_H

#include <string.h>

#include "host.h"
#include "model/spec.h"
#include "runtime/arena.h"

typedef struct {
    torus_typed_t data;
    char *memory;     /* its packed bytes, or NULL if they have to be staged */
    size_t bytes;     /* as the caller named them */
    size_t length;    /* that the next plan moves: what was sent, which may be more or less */
    char *chunk;      /* where the chunk that is running has it */
    bool is_read;     /* it holds data when the call starts */
    bool is_written;  /* the call leaves data in it */
    bool is_in_place; /* an input that lies in the output, so each chunk needs a copy first */
    bool overlaps;    /* an input that the output may touch in any way, so it is copied whole */
} torus_block_t;

/* By buffer: input, then output. The outputs follow the inputs in one array. */
typedef struct {
    torus_block_t *of[2];
    int32_t count[2];
} torus_blocks_t;

/* Makes room for blocks, all of them empty. Returns false if memory ran out. */
static inline bool torus_blocks_create(torus_blocks_t *blocks, torus_arena_t *arena, int32_t inputs,
                                       int32_t outputs)
{
    const size_t bytes = ((size_t) inputs + (size_t) outputs) * sizeof(torus_block_t);
    torus_block_t *all = torus_arena_take(arena, bytes);

    if (NULL == all) {
        return false;
    }
    memset(all, 0, bytes);
    *blocks = (torus_blocks_t){{all, all + inputs}, {inputs, outputs}};
    return true;
}

static inline int32_t torus_block_count(const torus_blocks_t *blocks)
{
    return blocks->count[TORUS_INPUT] + blocks->count[TORUS_OUTPUT];
}

/* A block of bytes that need no packing. */
static inline torus_block_t torus_raw_block(void *bytes, size_t length)
{
    return (torus_block_t){.memory = bytes, .bytes = length, .length = length};
}

/* The packed range has a margin of TORUS_PACK_MARGIN wherever it ends inside the block. */
static inline torus_status_t torus_block_read(const torus_host_ops_t *host,
                                              const torus_block_t *block, size_t offset,
                                              size_t length, char *packed)
{
    if (NULL == block->memory) {
        return 0 == length ? TORUS_OK : host->pack(&block->data, offset, length, packed);
    }
    memcpy(packed, block->memory + offset, length);
    return TORUS_OK;
}

static inline torus_status_t torus_block_write(const torus_host_ops_t *host,
                                               const torus_block_t *block, size_t offset,
                                               size_t length, char *packed)
{
    if (NULL == block->memory) {
        return 0 == length ? TORUS_OK : host->unpack(&block->data, offset, length, packed);
    }
    memcpy(block->memory + offset, packed, length);
    return TORUS_OK;
}

#endif
