/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A call that could take more scratch memory than the cap runs in chunks: the same range of bytes
 * from every block. A rank cannot know whether its peers have to stage their data, so all assume
 * that they do, and so cut alike.
 */

#ifndef TORUS_CHUNKS_H
#define TORUS_CHUNKS_H

#include "algorithms/algorithms.h"

/* All that one rank's plan depends on. */
typedef struct {
    torus_coll_spec_t spec;
    uint64_t digest; /* stands for the spec's sizes or transfers; 0 if it has none */
    const torus_algorithm_t *algorithm;
    size_t chunk;      /* 0 to work it out, which needs the sizes to be the same on all ranks */
    size_t max_blocks; /* that any rank has */
} torus_plan_key_t;

/* The bytes of each block that make one chunk. */
torus_status_t torus_chunk_size(const torus_plan_key_t *key, size_t cap, size_t *size);

/* The same for ranks that know only their own sizes, with an algorithm that needs no scratch. */
size_t torus_fixed_chunk_size(size_t cap, size_t max_blocks);

/* Makes the key of one chunk, with arrays of its own. Free it even if this fails. */
torus_status_t torus_chunk_create(const torus_plan_key_t *key, size_t offset, size_t length,
                                  torus_plan_key_t *chunk);

void torus_chunk_free(torus_plan_key_t *chunk);

/* The part of `bytes` that lies in the chunk at this offset. */
static inline size_t torus_chunk_part(size_t bytes, size_t offset, size_t length)
{
    return bytes <= offset ? 0 : bytes - offset < length ? bytes - offset : length;
}

#endif
