/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The user's buffers as the blocks of packed bytes that schedules address. */

#ifndef MCA_COLL_TORUS_BLOCKS_H
#define MCA_COLL_TORUS_BLOCKS_H

#include "coll_torus_arguments.h"
#include "coll_torus_packing.h"

typedef struct {
    torus_typed_t data;
    size_t bytes;
    bool staged;  /* schedules work on a copy, not on the user's memory */
    bool packs;   /* the copy is made before a piece runs */
    bool unpacks; /* it is written back after */
    char *piece;  /* where the piece that is running has it */
} torus_block_t;

#define TORUS_FEW_BLOCKS 8

/* By buffer: input, then output. It must not be moved. */
typedef struct {
    torus_block_t *of[2];
    int32_t count[2];
    torus_block_t few[TORUS_FEW_BLOCKS]; /* saves most small calls an allocation */
} torus_blocks_t;

/* With no blocks. */
static inline void torus_blocks_init(torus_blocks_t *blocks)
{
    blocks->of[TORUS_INPUT] = blocks->of[TORUS_OUTPUT] = blocks->few;
    blocks->count[TORUS_INPUT] = blocks->count[TORUS_OUTPUT] = 0;
}

/* Makes room for blocks, all of them empty. Returns false if memory ran out. */
bool torus_blocks_create(torus_blocks_t *blocks, int32_t inputs, int32_t outputs);

/* The blocks of a call. They borrow its types, but none of its arrays. */
bool torus_blocks_of_call(torus_blocks_t *blocks, const torus_arguments_t *arguments,
                          ompi_communicator_t *comm);

/* Takes or gives back a reference to each type, which the user may free while a request lives. */
void torus_blocks_hold_types(const torus_blocks_t *blocks, bool hold);

/* Leaves it with no blocks. */
static inline void torus_blocks_free(torus_blocks_t *blocks)
{
    if (blocks->few != blocks->of[TORUS_INPUT]) {
        free(blocks->of[TORUS_INPUT]);
    }
    torus_blocks_init(blocks);
}

/* A block of torus's own bytes. */
static inline torus_block_t torus_raw_block(void *bytes, size_t length)
{
    return (torus_block_t){.data = {(uintptr_t) bytes, length, MPI_BYTE}, .bytes = length};
}

/* Both give the bytes in the larger of this rank's two buffers. */
size_t torus_blocks_volume(const torus_blocks_t *blocks);
size_t torus_arguments_volume(const torus_arguments_t *arguments, ompi_communicator_t *comm);

#endif
