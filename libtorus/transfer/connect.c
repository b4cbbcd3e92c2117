/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Checks that all ranks mean the same transfer, and plans it. */

#include "transfer/reorg.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "errors.h"
#include "network/agreement.h"

#define MAX_THREADS 1024
#define MIN_WINDOW 1024
#define SLICE_BYTES ((size_t) 256 << 10)
#define LINE_BYTES 64

static const char *const side_names[] = {[TORUS_SOURCE] = "source", [TORUS_TARGET] = "target"};

/* What all ranks must give alike. */
typedef struct {
    torus_dist_descriptor_t descriptors[2];
    size_t window;
    bool is_pool;
} shared_arguments_t;

static torus_code_t check_shapes(const torus_dist_descriptor_t *source,
                                 const torus_dist_descriptor_t *target)
{
    if (source->ndims != target->ndims) {
        return TORUS_RAISE(TORUS_E_MISMATCH, "the source has %d dimensions, and the target %d",
                           source->ndims, target->ndims);
    }
    if (source->element_size != target->element_size) {
        return TORUS_RAISE(TORUS_E_MISMATCH,
                           "the source's elements have %zu bytes, the target's %zu",
                           source->element_size, target->element_size);
    }
    for (int i = 0; i < source->ndims; ++i) {
        if (source->dims[i].length != target->dims[i].length) {
            return TORUS_RAISE(TORUS_E_MISMATCH,
                               "dimension %d is %" PRId64 " long in the source, and %" PRId64
                               " in the target",
                               i, source->dims[i].length, target->dims[i].length);
        }
    }
    return TORUS_SUCCESS;
}

static torus_code_t check_own(const torus_context_t *context, const torus_dist_t *const dists[2],
                              const torus_reorg_options_t *options)
{
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        if (NULL == dists[side]) {
            return TORUS_RAISE(TORUS_E_ARGUMENT, "the %s distribution is NULL", side_names[side]);
        }
        const int last = dists[side]->members[dists[side]->descriptor.rank_count - 1].rank;
        if (last >= context->size) {
            return TORUS_RAISE(TORUS_E_ARGUMENT,
                               "the %s has rank %d, but the context only %d ranks",
                               side_names[side], last, context->size);
        }
    }
    const torus_code_t code = torus_check_range("threads", options->threads, 0, MAX_THREADS);
    if (TORUS_SUCCESS != code) {
        return code;
    }
    if (0 != options->window && options->window < MIN_WINDOW) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "window is %zu, but must be 0 or at least %d",
                           options->window, MIN_WINDOW);
    }
    return check_shapes(&dists[TORUS_SOURCE]->descriptor, &dists[TORUS_TARGET]->descriptor);
}

static torus_code_t compare_with_rank0(MPI_Comm comm, const shared_arguments_t *own)
{
    shared_arguments_t first;
    const torus_code_t code = torus_copy_from_rank0(comm, own, &first, sizeof(first));

    if (TORUS_SUCCESS == code && own->is_pool != first.is_pool) {
        return TORUS_RAISE(TORUS_E_MISMATCH, "it connects %s, but rank 0 %s",
                           own->is_pool ? "a pool" : "a transfer",
                           first.is_pool ? "a pool" : "a transfer");
    }
    for (int side = TORUS_SOURCE; TORUS_SUCCESS == code && side <= TORUS_TARGET; ++side) {
        int dim = -1;
        const char *what =
            torus_descriptor_difference(&own->descriptors[side], &first.descriptors[side], &dim);

        if (NULL != what && dim >= 0) {
            return TORUS_RAISE(TORUS_E_MISMATCH,
                               "the %s differs from rank 0's in %s of dimension %d",
                               side_names[side], what, dim);
        }
        if (NULL != what) {
            return TORUS_RAISE(TORUS_E_MISMATCH, "the %s differs from rank 0's in %s",
                               side_names[side], what);
        }
    }
    return TORUS_SUCCESS != code || own->window == first.window
               ? code
               : TORUS_RAISE(TORUS_E_MISMATCH, "the window differs from rank 0's");
}

static size_t room_for(const torus_portion_state_t *state)
{
    return NULL == state->message || state->offset >= 0
               ? 0
               : torus_divide_up(state->message->bytes, LINE_BYTES) * LINE_BYTES;
}

/* Sets up one side's states and messages, and returns the staging memory that they need. */
static size_t make_states(torus_reorg_t *reorg, torus_side_t side, int rank)
{
    size_t room = 0;

    for (int i = 0; i < reorg->portions.counts[side]; ++i) {
        const torus_portion_t *portion = &reorg->portions.portions[side][i];
        torus_portion_state_t *state = &reorg->states[side][i];

        *state = (torus_portion_state_t){portion, NULL,
                                         torus_portion_offset(&reorg->portions, portion, side), 0};
        if (TORUS_TARGET == side) {
            reorg->sources[i] = portion->rank;
            reorg->own_state = rank == portion->rank ? state : reorg->own_state;
        }
        if (rank == portion->rank) {
            continue;
        }
        state->message = &reorg->exchange.messages[side][reorg->exchange.counts[side]++];
        state->message->rank = portion->rank;
        state->message->bytes = (size_t) portion->slabs * portion->slab_bytes;
        room += room_for(state);
    }
    return room;
}

static bool make_room(torus_reorg_t *reorg, int rank)
{
    const int *counts = reorg->portions.counts;
    size_t room = LINE_BYTES;

    reorg->sources = calloc((size_t) counts[TORUS_TARGET] + 1, sizeof(int));
    reorg->arrivals = calloc((size_t) counts[TORUS_TARGET] + 1, sizeof(int));
    for (torus_side_t side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        reorg->states[side] = calloc((size_t) counts[side] + 1, sizeof(torus_portion_state_t));
        reorg->exchange.messages[side] =
            calloc((size_t) counts[side] + 1, sizeof(torus_peer_message_t));
        if (NULL == reorg->sources || NULL == reorg->arrivals || NULL == reorg->states[side]
            || NULL == reorg->exchange.messages[side]) {
            return false;
        }
        room += make_states(reorg, side, rank);
    }
    char *next = reorg->staging = aligned_alloc(LINE_BYTES, room);
    for (int side = TORUS_SOURCE; NULL != next && side <= TORUS_TARGET; ++side) {
        for (const torus_portion_state_t *state = reorg->states[side]; NULL != state->portion;
             ++state) {
            if (0 != room_for(state)) {
                state->message->buffer = next;
                next += room_for(state);
            }
        }
    }
    return NULL != next;
}

static torus_code_t prepare(torus_reorg_t **made, const torus_dist_t *const dists[2], int rank,
                            const torus_reorg_options_t *options)
{
    const int threads = TORUS_MAX(options->threads, 1);
    torus_reorg_t *reorg = *made = calloc(1, sizeof(*reorg));

    if (NULL == reorg
        || TORUS_SUCCESS
               != torus_portions_find(dists[TORUS_SOURCE], dists[TORUS_TARGET], rank,
                                      &reorg->portions)
        || !make_room(reorg, rank)) {
        return TORUS_NO_MEMORY();
    }
    reorg->slice_bytes = (size_t) threads * SLICE_BYTES;
    reorg->workers = torus_worker_group_create(threads);
    if (NULL == reorg->workers) {
        return TORUS_RAISE(TORUS_E_MEMORY, "cannot start %d threads", threads);
    }
    const torus_code_t code = options->background ? torus_background_hold() : TORUS_SUCCESS;
    reorg->holds_background = options->background && TORUS_SUCCESS == code;
    return code;
}

torus_code_t torus_reorg_plan(torus_context_t *context, torus_code_t own, bool is_pool,
                              const torus_dist_t *source, const torus_dist_t *target,
                              const torus_reorg_options_t *options, torus_reorg_t **reorg)
{
    const torus_dist_t *const dists[] = {[TORUS_SOURCE] = source, [TORUS_TARGET] = target};
    const torus_reorg_options_t given = NULL == options ? (torus_reorg_options_t){0} : *options;

    *reorg = NULL;
    if (NULL == context) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "the context is NULL");
    }
    torus_code_t code =
        torus_agree(context->comm, TORUS_SUCCESS == own ? check_own(context, dists, &given) : own);
    if (TORUS_SUCCESS == code) {
        const shared_arguments_t arguments = {
            {source->descriptor, target->descriptor}, given.window, is_pool};
        code = torus_agree(context->comm, compare_with_rank0(context->comm, &arguments));
    }
    if (TORUS_SUCCESS == code) {
        code = torus_agree(context->comm, prepare(reorg, dists, context->rank, &given));
    }
    if (TORUS_SUCCESS == code) {
        code = torus_mpi_exchange_connect(&(*reorg)->exchange, context, given.window);
    }
    if (TORUS_SUCCESS != code) {
        torus_reorg_free(*reorg);
        *reorg = NULL;
    }
    return code;
}

static torus_code_t check_buffers(const torus_reorg_t *reorg, const void *source,
                                  const void *target)
{
    const uintptr_t starts[] = {(uintptr_t) source, (uintptr_t) target};
    uintptr_t ends[2];

    if (TORUS_SUCCESS != torus_reorg_check_closed(reorg)) {
        return TORUS_E_STATE;
    }
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        ends[side] = starts[side] + reorg->portions.parts[side].bytes;
        if (0 == starts[side] && 0 != ends[side]) {
            return TORUS_RAISE(TORUS_E_ARGUMENT, "the %s buffer is NULL", side_names[side]);
        }
    }
    return TORUS_MAX(starts[0], starts[1]) < TORUS_MIN(ends[0], ends[1])
               ? TORUS_RAISE(TORUS_E_OVERLAP, "the source and target buffers overlap")
               : TORUS_SUCCESS;
}

torus_code_t torus_reorg_rebind(torus_reorg_t *reorg, const void *source_buffer,
                                void *target_buffer)
{
    if (NULL == reorg) {
        return TORUS_NULL_ARGUMENT();
    }
    const torus_code_t code =
        torus_agree(reorg->exchange.host.comm, check_buffers(reorg, source_buffer, target_buffer));
    if (TORUS_SUCCESS == code) {
        reorg->buffers[TORUS_SOURCE] = (char *) source_buffer;
        reorg->buffers[TORUS_TARGET] = target_buffer;
    }
    return code;
}

torus_code_t torus_reorg_connect_after(torus_context_t *context, torus_code_t own,
                                       const torus_dist_t *source, const void *source_buffer,
                                       const torus_dist_t *target, void *target_buffer,
                                       const torus_reorg_options_t *options, torus_reorg_t **reorg)
{
    torus_reorg_t *made = NULL;
    torus_code_t code = torus_reorg_plan(
        context, NULL == reorg ? TORUS_RAISE(TORUS_E_ARGUMENT, "reorg is NULL") : own, false,
        source, target, options, &made);

    if (TORUS_SUCCESS == code) {
        code = torus_reorg_rebind(made, source_buffer, target_buffer);
    }
    if (TORUS_SUCCESS != code) {
        torus_reorg_free(made);
        made = NULL;
    }
    if (NULL != reorg) {
        *reorg = made;
    }
    return code;
}

torus_code_t torus_reorg_connect(torus_context_t *context, const torus_dist_t *source,
                                 const void *source_buffer, const torus_dist_t *target,
                                 void *target_buffer, const torus_reorg_options_t *options,
                                 torus_reorg_t **reorg)
{
    return torus_reorg_connect_after(context, TORUS_SUCCESS, source, source_buffer, target,
                                     target_buffer, options, reorg);
}

void torus_reorg_free(torus_reorg_t *reorg)
{
    if (NULL == reorg) {
        return;
    }
    torus_progress_item_finish(&reorg->progress);
    if (reorg->holds_background) {
        torus_background_drop();
    }
    torus_worker_group_free(reorg->workers);
    torus_mpi_exchange_clear(&reorg->exchange);
    torus_portions_free(&reorg->portions);
    free(reorg->states[TORUS_SOURCE]);
    free(reorg->states[TORUS_TARGET]);
    free(reorg->staging);
    free(reorg->sources);
    free(reorg->arrivals);
    free(reorg);
}
