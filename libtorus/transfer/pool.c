/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Frame k lies in buffer k mod n of each side. It starts to move once frame k - 1 has, its source
 * buffer has been released, and its target buffer is free.
 */

#include "transfer/reorg.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "errors.h"
#include "network/agreement.h"

#define MAX_BUFFERS 1024
#define MIN_ALIGNMENT 64

typedef struct {
    char *memory; /* NULL on a rank outside the side's group */
    size_t stride;
    int64_t acquired;
    int64_t released;
} ring_t;

struct torus_pool {
    torus_reorg_t *reorg;
    int count;
    ring_t rings[2];
    int64_t started;
    int64_t finished;
    int64_t last; /* frames from this one on never start */
    bool is_draining;
};

static char *buffer_of(const torus_pool_t *pool, torus_side_t side, int64_t frame)
{
    const ring_t *ring = &pool->rings[side];
    return NULL == ring->memory ? NULL
                                : ring->memory + (size_t) (frame % pool->count) * ring->stride;
}

static bool may_start(const torus_pool_t *pool)
{
    const ring_t *source = &pool->rings[TORUS_SOURCE];
    const ring_t *target = &pool->rings[TORUS_TARGET];
    const bool is_filled = NULL == source->memory || pool->started < source->released;
    const bool has_room = NULL == target->memory || pool->started < target->released + pool->count;

    return pool->started == pool->finished && pool->started < pool->last
           && (NULL != source->memory || NULL != target->memory)
           && MPI_SUCCESS == pool->reorg->exchange.host.error
           && (pool->is_draining || (is_filled && has_room));
}

static void start_if_ready(torus_pool_t *pool)
{
    if (may_start(pool)) {
        torus_reorg_begin(pool->reorg, buffer_of(pool, TORUS_SOURCE, pool->started),
                          buffer_of(pool, TORUS_TARGET, pool->started));
        ++pool->started;
    }
}

static void frame_ended(void *owner)
{
    torus_pool_t *pool = owner;

    ++pool->finished;
    start_if_ready(pool);
}

static void destroy(torus_pool_t *pool)
{
    torus_reorg_free(pool->reorg);
    free(pool->rings[TORUS_SOURCE].memory);
    free(pool->rings[TORUS_TARGET].memory);
    free(pool);
}

static bool make_ring(torus_pool_t *pool, torus_side_t side, const torus_dist_t *dist)
{
    const torus_part_t *part = &pool->reorg->portions.parts[side];
    const size_t alignment = TORUS_MAX(dist->descriptor.alignment, MIN_ALIGNMENT);
    ring_t *ring = &pool->rings[side];
    size_t bytes = 0;

    if (part->coords[0] < 0) {
        return true;
    }
    ring->stride = torus_divide_up(TORUS_MAX(part->bytes, 1), alignment) * alignment;
    if (!__builtin_mul_overflow(ring->stride, (size_t) pool->count, &bytes)) {
        ring->memory = aligned_alloc(alignment, bytes);
    }
    if (NULL != ring->memory) {
        memset(ring->memory, 0, bytes);
    }
    return NULL != ring->memory;
}

torus_code_t torus_pool_connect(torus_context_t *context, const torus_dist_t *source,
                                const torus_dist_t *target, int buffers,
                                const torus_reorg_options_t *options, torus_pool_t **pool)
{
    torus_pool_t *made = calloc(1, sizeof(*made));
    torus_reorg_t *reorg = NULL;
    const torus_code_t own = NULL == pool   ? TORUS_NULL_ARGUMENT()
                             : NULL == made ? TORUS_NO_MEMORY()
                                            : torus_check_range("buffers", buffers, 1, MAX_BUFFERS);
    torus_code_t code = torus_reorg_plan(context, own, true, source, target, options, &reorg);

    if (NULL != pool) {
        *pool = NULL;
    }
    if (TORUS_SUCCESS != own || TORUS_SUCCESS != code) {
        free(made);
        return code;
    }
    *made = (torus_pool_t){.reorg = reorg, .count = buffers, .last = INT64_MAX};
    const bool has_memory =
        make_ring(made, TORUS_SOURCE, source) && make_ring(made, TORUS_TARGET, target);
    code = torus_agree_on_memory(context->comm, has_memory);
    if (TORUS_SUCCESS != code) {
        destroy(made);
        return code;
    }
    reorg->on_end = frame_ended;
    reorg->owner = made;
    torus_lock();
    start_if_ready(made);
    torus_unlock();
    *pool = made;
    return TORUS_SUCCESS;
}

static torus_code_t check_side(const torus_pool_t *pool, torus_side_t side)
{
    if (NULL == pool || (TORUS_SOURCE != side && TORUS_TARGET != side)) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "the pool is NULL, or the side is unknown");
    }
    return NULL != pool->rings[side].memory
               ? TORUS_SUCCESS
               : TORUS_RAISE(TORUS_E_ARGUMENT, "this rank is not in the %s group",
                             TORUS_SOURCE == side ? "source" : "target");
}

/* Without a buffer, *is_stuck says that none will come until this rank has released one. */
static torus_code_t try_acquire(torus_pool_t *pool, torus_side_t side, void **buffer,
                                bool *is_stuck)
{
    if (NULL == buffer) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "torus_pool_acquire: an argument is NULL");
    }
    torus_code_t code = check_side(pool, side);

    *buffer = NULL;
    if (TORUS_SUCCESS != code) {
        return code;
    }
    ring_t *ring = &pool->rings[side];

    torus_progress();
    torus_lock();
    *is_stuck = pool->started == pool->finished;
    code = torus_reorg_status(pool->reorg);
    if (TORUS_SUCCESS == code
        && ring->acquired < pool->finished + (TORUS_SOURCE == side ? pool->count : 0)) {
        *buffer = buffer_of(pool, side, ring->acquired++);
    }
    torus_unlock();
    return code;
}

torus_code_t torus_pool_try_acquire(torus_pool_t *pool, torus_side_t side, void **buffer)
{
    bool is_stuck = false;
    return try_acquire(pool, side, buffer, &is_stuck);
}

torus_code_t torus_pool_acquire(torus_pool_t *pool, torus_side_t side, void **buffer)
{
    for (bool is_stuck = false; !is_stuck;) {
        const torus_code_t code = try_acquire(pool, side, buffer, &is_stuck);

        if (TORUS_SUCCESS != code || NULL != *buffer) {
            return code;
        }
    }
    return TORUS_RAISE(TORUS_E_STATE, "no buffer can come until this rank has released one");
}

torus_code_t torus_pool_release(torus_pool_t *pool, torus_side_t side, void *buffer)
{
    torus_code_t code = check_side(pool, side);

    if (TORUS_SUCCESS != code) {
        return code;
    }
    ring_t *ring = &pool->rings[side];

    torus_lock();
    if (ring->released < ring->acquired && buffer == buffer_of(pool, side, ring->released)) {
        ++ring->released;
        start_if_ready(pool);
    } else {
        code = TORUS_RAISE(TORUS_E_STATE, "this is not the oldest buffer that the rank holds");
    }
    torus_unlock();
    return code;
}

/* The values that drain() reduces with MPI_MAX. */
enum {
    MAX_STARTED,
    MAX_SENT,
    MIN_SENT_NEGATED,
    TALLY_COUNT
};

/*
 * A receiver starts a frame before it knows that one will come, and may leave others unread. So
 * all ranks run every frame that any has started, and drop it. Until all ranks have called this,
 * they go on receiving frames, since a source may be blocked on that.
 */
static torus_code_t drain(torus_pool_t *pool)
{
    const ring_t *source = &pool->rings[TORUS_SOURCE];
    MPI_Comm comm = pool->reorg->exchange.host.comm;
    int64_t tally[TALLY_COUNT] = {0};

    torus_lock();
    pool->is_draining = true;
    pool->last = NULL == source->memory ? INT64_MAX : source->released;
    start_if_ready(pool);
    torus_unlock();
    torus_code_t code = torus_agree(comm, TORUS_SUCCESS);

    torus_lock();
    pool->last = pool->started;
    /* A rank that waits for no other can run any number of frames ahead. */
    tally[MAX_STARTED] = 0 == pool->reorg->exchange.counts[TORUS_TARGET] ? 0 : pool->started;
    torus_unlock();
    tally[MAX_SENT] = source->released;
    tally[MIN_SENT_NEGATED] = NULL == source->memory ? INT64_MIN : -source->released;
    if (TORUS_SUCCESS == code) {
        code = torus_check_mpi(
            MPI_Allreduce(MPI_IN_PLACE, tally, TALLY_COUNT, MPI_INT64_T, MPI_MAX, comm));
    }
    torus_lock();
    pool->last = TORUS_MAX(tally[MAX_STARTED], tally[MAX_SENT]);
    start_if_ready(pool);
    torus_unlock();
    torus_progress_item_finish(&pool->reorg->progress);

    if (TORUS_SUCCESS == code && tally[MAX_SENT] != -tally[MIN_SENT_NEGATED]) {
        return TORUS_RAISE(TORUS_E_MISMATCH,
                           "one source released %" PRId64 " frames, and another %" PRId64,
                           tally[MAX_SENT], -tally[MIN_SENT_NEGATED]);
    }
    return TORUS_SUCCESS == code ? torus_agree(comm, torus_reorg_status(pool->reorg)) : code;
}

torus_code_t torus_pool_free(torus_pool_t *pool)
{
    if (NULL == pool) {
        return TORUS_SUCCESS;
    }
    const torus_code_t code = drain(pool);

    destroy(pool);
    return code;
}
