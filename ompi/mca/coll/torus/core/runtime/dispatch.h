/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What a host calls to run a collective: init, then lay out the blocks, prepare, start, advance
 * until it has finished, and destroy. All ranks prepare a communicator's operations in one order.
 */

#ifndef TORUS_DISPATCH_H
#define TORUS_DISPATCH_H

#include "runtime/alltoallv.h"
#include "runtime/backlog.h"
#include "runtime/operation.h"

/* Whether calls of this size go to the fallback for certain. 0 and SIZE_MAX stand for any size. */
static inline bool torus_falls_back_early(const torus_fallback_limits_t *limits,
                                          torus_collective_t collective, torus_form_t form,
                                          size_t bytes)
{
    const size_t limit =
        atomic_load_explicit(&limits->max_bytes[form][collective], memory_order_relaxed);
    return bytes - 1 < limit || SIZE_MAX == limit;
}

void torus_operation_init(torus_operation_t *operation, torus_comm_t *comm,
                          torus_collective_t collective, torus_form_t form);

/* Never communicates. Returns false, on all ranks alike, if the call is for the fallback. */
bool torus_operation_prepare(torus_operation_t *operation);

/* A finished operation can be started again. One that has failed then fails again. */
void torus_operation_start(torus_operation_t *operation);

/* Returns true once the operation has finished. Only a blocking call by multicast waits in it. */
bool torus_operation_advance(torus_operation_t *operation);

/* Of a finished operation. A rank that named too little has still done its part for the others. */
static inline torus_status_t torus_operation_status(const torus_operation_t *operation)
{
    return TORUS_OK == operation->notices.status && operation->is_truncated
               ? TORUS_ERR_TRUNCATE
               : operation->notices.status;
}

/* Whether a window holds the operation: it has nothing under way, and a send lacks a credit. */
static inline bool torus_operation_is_held(const torus_operation_t *operation)
{
    return NULL != operation->main.run && torus_run_is_held(operation->main.run);
}

/* The bytes in the larger of this rank's two buffers. */
size_t torus_operation_volume(const torus_operation_t *operation);

static inline void torus_operation_destroy(torus_operation_t *operation)
{
    if (TORUS_PERSISTENT == operation->form) {
        torus_backlog_free(operation->backlog);
    }
    if (TORUS_ALLTOALLV == torus_operation_pattern(operation)) {
        torus_alltoallv_destroy(operation);
    }
    torus_arena_free(&operation->arena);
}

/* Local. No operation may be left. */
void torus_comm_destroy(torus_comm_t *comm);

#endif
