/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/chunks.h"

#include <stdlib.h>

#include "schedule/arithmetic.h"
#include "topology/hash.h"

/* A cap that asks for less is exceeded, rather than met with a message for every few bytes. */
#define MIN_CHUNK ((size_t) 256)

static bool clip_sizes(const torus_task_t *task, size_t offset, size_t length, torus_task_t *chunk)
{
    size_t *sizes = calloc((size_t) task->placement->size, sizeof(*sizes));

    for (int32_t rank = 0; NULL != sizes && rank < task->placement->size; ++rank) {
        sizes[rank] = torus_chunk_part(task->sizes[rank], offset, length);
    }
    chunk->sizes = sizes;
    return NULL != sizes;
}

static bool clip_transfers(const torus_task_t *task, size_t offset, size_t length,
                           torus_task_t *chunk)
{
    torus_transfer_t *transfers = calloc(task->transfer_count, sizeof(*transfers));

    for (size_t i = 0; NULL != transfers && i < task->transfer_count; ++i) {
        torus_transfer_t transfer = task->transfers[i];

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
    const torus_task_t *task = &key->task;

    *chunk = *key;
    chunk->chunk = length;
    chunk->digest = 0 == key->digest ? 0 : torus_hash_word(key->digest, offset);
    chunk->task.bytes = torus_chunk_part(task->bytes, offset, length);
    chunk->task.sizes = NULL;
    chunk->task.transfers = NULL;
    chunk->task.transfer_count = 0;
    if ((NULL != task->sizes && !clip_sizes(task, offset, length, &chunk->task))
        || (0 != task->transfer_count && !clip_transfers(task, offset, length, &chunk->task))) {
        return TORUS_ERR_MEMORY;
    }
    return TORUS_OK;
}

void torus_chunk_free(torus_plan_key_t *chunk)
{
    free((void *) chunk->task.sizes);
    free((void *) chunk->task.transfers);
    chunk->task.sizes = NULL;
    chunk->task.transfers = NULL;
}

size_t torus_fixed_chunk_size(size_t cap, size_t max_blocks)
{
    return TORUS_MAX(cap / TORUS_MAX(max_blocks, 1), MIN_CHUNK);
}

static size_t max_memory(const torus_plan_key_t *key)
{
    const torus_task_t *task = &key->task;
    const size_t staging =
        NULL == task->sizes ? key->max_blocks * task->bytes : torus_task_total(task) + task->bytes;

    return staging + (NULL == key->algorithm->scratch ? 0 : key->algorithm->scratch(task));
}

torus_status_t torus_chunk_size(const torus_plan_key_t *key, size_t cap, size_t *size)
{
    const size_t element = key->task.element;
    size_t memory = 0 == key->chunk ? max_memory(key) : 0;
    torus_status_t status = TORUS_OK;

    *size = 0 == key->chunk ? key->task.bytes : key->chunk;
    while (memory > cap && *size > TORUS_MAX(MIN_CHUNK, element) && TORUS_OK == status) {
        torus_plan_key_t first;

        *size = torus_divide_up(*size / element, 2) * element;
        status = torus_chunk_create(key, 0, *size, &first);
        memory = TORUS_OK == status ? max_memory(&first) : 0;
        torus_chunk_free(&first);
    }
    return status;
}
