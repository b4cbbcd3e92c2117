/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_pieces.h"

#include <stdlib.h>

#include "schedule/arithmetic.h"
#include "topology/hash.h"

/* A cap that asks for less is exceeded, rather than met with a message for every few bytes. */
#define SMALLEST_PIECE ((size_t) 256)

static size_t clip(size_t bytes, size_t offset, size_t length)
{
    return bytes <= offset ? 0 : TORUS_MIN(bytes - offset, length);
}

static bool clip_sizes(const torus_task_t *task, size_t offset, size_t length, torus_task_t *piece)
{
    size_t *sizes = calloc((size_t) task->placement->size, sizeof(*sizes));

    for (int32_t rank = 0; NULL != sizes && rank < task->placement->size; ++rank) {
        sizes[rank] = clip(task->sizes[rank], offset, length);
    }
    piece->sizes = sizes;
    return NULL != sizes;
}

static bool clip_transfers(const torus_task_t *task, size_t offset, size_t length,
                           torus_task_t *piece)
{
    torus_transfer_t *transfers = calloc(task->transfer_count, sizeof(*transfers));

    for (size_t i = 0; NULL != transfers && i < task->transfer_count; ++i) {
        torus_transfer_t transfer = task->transfers[i];

        transfer.bytes = clip(transfer.bytes, offset, length);
        if (0 != transfer.bytes) {
            transfers[piece->transfer_count++] = transfer;
        }
    }
    piece->transfers = transfers;
    return NULL != transfers;
}

torus_status_t torus_piece_create(const torus_job_t *job, size_t offset, size_t length,
                                  torus_job_t *piece)
{
    const torus_task_t *task = &job->task;

    *piece = *job;
    piece->piece = length;
    piece->digest = 0 == job->digest ? 0 : torus_hash_word(job->digest, offset);
    piece->task.bytes = clip(task->bytes, offset, length);
    piece->task.sizes = NULL;
    piece->task.transfers = NULL;
    piece->task.transfer_count = 0;
    if ((NULL != task->sizes && !clip_sizes(task, offset, length, &piece->task))
        || (0 != task->transfer_count && !clip_transfers(task, offset, length, &piece->task))) {
        return TORUS_ERR_MEMORY;
    }
    return TORUS_OK;
}

void torus_piece_free(torus_job_t *piece)
{
    free((void *) piece->task.sizes);
    free((void *) piece->task.transfers);
    piece->task.sizes = NULL;
    piece->task.transfers = NULL;
}

size_t torus_blind_piece(size_t cap, size_t crowd)
{
    return TORUS_MAX(cap / crowd, SMALLEST_PIECE);
}

static const torus_algorithm_t *algorithm_for(const torus_job_t *job)
{
    if (NULL != job->algorithm && torus_algorithm_applies(job->algorithm, &job->task)) {
        return job->algorithm;
    }
    return torus_algorithm_choose(&job->task);
}

static size_t most_memory(const torus_job_t *job, const torus_algorithm_t *algorithm)
{
    const torus_task_t *task = &job->task;
    const size_t staging =
        NULL == task->sizes ? job->crowd * task->bytes : torus_task_total(task) + task->bytes;

    return staging + (NULL == algorithm->scratch ? 0 : algorithm->scratch(task));
}

torus_status_t torus_job_cut(const torus_job_t *job, size_t cap,
                             const torus_algorithm_t **algorithm, size_t *piece)
{
    const size_t element = job->task.element;
    const size_t smallest = TORUS_MAX(SMALLEST_PIECE, element);

    *algorithm = algorithm_for(job);
    *piece = 0 == job->piece ? job->task.bytes : job->piece;
    size_t memory = 0 == job->piece ? most_memory(job, *algorithm) : 0;

    while (memory > cap && *piece > smallest) {
        torus_job_t first;

        *piece = torus_divide_up(*piece / element, 2) * element;
        torus_status_t status = torus_piece_create(job, 0, *piece, &first);
        if (TORUS_OK == status) {
            *algorithm = algorithm_for(&first);
            memory = most_memory(&first, *algorithm);
        }
        torus_piece_free(&first);
        if (TORUS_OK != status) {
            return status;
        }
    }
    return TORUS_OK;
}
