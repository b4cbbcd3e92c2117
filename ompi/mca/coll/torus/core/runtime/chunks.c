/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/chunks.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/hash.h"

/* A cap that asks for less is exceeded, rather than met with a message for every few bytes. */
#define MIN_CHUNK ((size_t) 256)

static bool clip_sizes(const torus_coll_spec_t *spec, size_t offset, size_t length,
                       torus_coll_spec_t *chunk)
{
    size_t *sizes = calloc((size_t) spec->placement->size, sizeof(*sizes));

    for (int32_t rank = 0; NULL != sizes && rank < spec->placement->size; ++rank) {
        sizes[rank] = torus_chunk_part(spec->sizes[rank], offset, length);
    }
    chunk->sizes = sizes;
    return NULL != sizes;
}

static bool clip_transfers(const torus_coll_spec_t *spec, size_t offset, size_t length,
                           torus_coll_spec_t *chunk)
{
    torus_transfer_t *transfers = calloc(spec->transfer_count, sizeof(*transfers));

    for (size_t i = 0; NULL != transfers && i < spec->transfer_count; ++i) {
        torus_transfer_t transfer = spec->transfers[i];

        transfer.bytes = torus_chunk_part(transfer.bytes, offset, length);
        if (0 != transfer.bytes) {
            transfers[chunk->transfer_count++] = transfer;
        }
    }
    chunk->transfers = transfers;
    return NULL != transfers;
}

torus_status_t torus_chunk_create(const torus_plan_key_t *key, size_t offset, size_t length,
                                  torus_plan_key_t *chunk)
{
    const torus_coll_spec_t *spec = &key->spec;

    *chunk = *key;
    chunk->chunk = length;
    chunk->digest = 0 == key->digest ? 0 : torus_hash_word(key->digest, offset);
    chunk->spec.bytes = torus_chunk_part(spec->bytes, offset, length);
    chunk->spec.sizes = NULL;
    chunk->spec.transfers = NULL;
    chunk->spec.transfer_count = 0;
    if ((NULL != spec->sizes && !clip_sizes(spec, offset, length, &chunk->spec))
        || (0 != spec->transfer_count && !clip_transfers(spec, offset, length, &chunk->spec))) {
        return TORUS_ERR_MEMORY;
    }
    return TORUS_OK;
}

void torus_chunk_free(torus_plan_key_t *chunk)
{
    free((void *) chunk->spec.sizes);
    free((void *) chunk->spec.transfers);
    chunk->spec.sizes = NULL;
    chunk->spec.transfers = NULL;
}

size_t torus_fixed_chunk_size(size_t cap, size_t max_blocks)
{
    return TORUS_MAX(cap / TORUS_MAX(max_blocks, 1), MIN_CHUNK);
}

static size_t max_memory(const torus_plan_key_t *key)
{
    const torus_coll_spec_t *spec = &key->spec;
    const size_t staging =
        NULL == spec->sizes ? key->max_blocks * spec->bytes : torus_spec_total(spec) + spec->bytes;

    return staging + (NULL == key->algorithm->scratch ? 0 : key->algorithm->scratch(spec));
}

torus_status_t torus_chunk_size(const torus_plan_key_t *key, size_t cap, size_t *size)
{
    const size_t element = key->spec.element;
    size_t memory = 0 == key->chunk ? max_memory(key) : 0;
    torus_status_t status = TORUS_OK;

    *size = 0 == key->chunk ? key->spec.bytes : key->chunk;
    while (memory > cap && *size > TORUS_MAX(MIN_CHUNK, element) && TORUS_OK == status) {
        torus_plan_key_t first;

        *size = torus_divide_up(*size / element, 2) * element;
        status = torus_chunk_create(key, 0, *size, &first);
        memory = TORUS_OK == status ? max_memory(&first) : 0;
        torus_chunk_free(&first);
    }
    return status;
}
