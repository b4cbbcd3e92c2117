/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One run of a transfer, a step at a time. */

#include "transfer/reorg.h"

#include "base/arithmetic.h"
#include "errors.h"

static void move_slabs(torus_reorg_t *reorg, torus_portion_state_t *state, torus_side_t side,
                       int64_t end)
{
    torus_move_t move = {&reorg->portions, state->portion,
                         TORUS_IN_SOURCE,  reorg->buffers[TORUS_SOURCE],
                         TORUS_IN_TARGET,  reorg->buffers[TORUS_TARGET]};

    if (NULL != state->message && TORUS_SOURCE == side) {
        move.to_location = TORUS_ON_WIRE;
        move.to = state->message->buffer;
    } else if (NULL != state->message) {
        move.from_location = TORUS_ON_WIRE;
        move.from = state->message->buffer;
    }
    if (NULL == state->message || state->offset < 0) {
        torus_worker_group_move(reorg->workers, &move, state->slabs_done, end);
    }
    state->slabs_done = end;
}

static void pack(void *owner, const torus_peer_message_t *message)
{
    torus_reorg_t *reorg = owner;
    torus_portion_state_t *state =
        &reorg->states[TORUS_SOURCE][message - reorg->exchange.messages[TORUS_SOURCE]];

    /* The portion that stays here has no message, so those after it are one place further on. */
    state += state->message != message;
    move_slabs(reorg, state, TORUS_SOURCE,
               (int64_t) torus_divide_up(message->moved, state->portion->slab_bytes));
}

/* The end of the slabs that can be unpacked now: whole batches, until all have arrived. */
static int64_t ready_end(const torus_portion_state_t *state)
{
    const int64_t all = state->portion->slabs;

    if (NULL == state->message || state->message->moved == state->message->bytes) {
        return all;
    }
    if (state->offset >= 0) {
        return 0;
    }
    const int64_t here = (int64_t) (state->message->moved / state->portion->slab_bytes);
    return here - here % TORUS_SLAB_BATCH;
}

/* A complete message goes first, as the caller may wait for it. The rank's own portion is last. */
static torus_portion_state_t *next_to_unpack(const torus_reorg_t *reorg)
{
    torus_portion_state_t *own = reorg->own_state;
    torus_portion_state_t *best = NULL != own && own->slabs_done < own->portion->slabs ? own : NULL;

    for (torus_portion_state_t *state = reorg->states[TORUS_TARGET]; NULL != state->portion;
         ++state) {
        if (state != own && state->slabs_done < ready_end(state)) {
            best = state;
            if (state->message->moved == state->message->bytes) {
                break;
            }
        }
    }
    return best;
}

static void unpack_slice(torus_reorg_t *reorg, torus_portion_state_t *state)
{
    const size_t batches =
        torus_divide_up(reorg->slice_bytes / TORUS_SLAB_BATCH, state->portion->slab_bytes);
    const bool is_in_place = NULL != state->message && state->offset >= 0;
    const int64_t limit = state->slabs_done + (int64_t) batches * TORUS_SLAB_BATCH;
    const int64_t ready = ready_end(state);

    move_slabs(reorg, state, TORUS_TARGET, is_in_place ? ready : TORUS_MIN(ready, limit));
    if (state->slabs_done == state->portion->slabs) {
        reorg->arrivals[reorg->arrived++] = state->portion->rank;
    }
}

static bool step(torus_progress_item_t *item)
{
    torus_reorg_t *reorg = (torus_reorg_t *) item;
    const bool has_moved = torus_mpi_exchange_advance(&reorg->exchange);
    torus_portion_state_t *state = has_moved || reorg->may_have_work ? next_to_unpack(reorg) : NULL;

    reorg->may_have_work = NULL != state;
    if (NULL != state) {
        unpack_slice(reorg, state);
    } else if (!reorg->exchange.is_running) {
        item->is_active = false;
        if (NULL != reorg->on_end) {
            reorg->on_end(reorg->owner);
        }
    }
    return has_moved || NULL != state;
}

void torus_reorg_begin(torus_reorg_t *reorg, const void *source_buffer, void *target_buffer)
{
    reorg->buffers[TORUS_SOURCE] = (char *) source_buffer;
    reorg->buffers[TORUS_TARGET] = target_buffer;
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        for (torus_portion_state_t *state = reorg->states[side]; NULL != state->portion; ++state) {
            state->slabs_done = 0;
            if (NULL != state->message && state->offset >= 0) {
                state->message->buffer = reorg->buffers[side] + state->offset;
            }
        }
    }
    reorg->arrived = reorg->taken = reorg->called = 0;
    reorg->has_run = reorg->may_have_work = true;
    reorg->progress.step = step;
    torus_progress_item_activate(&reorg->progress);
    reorg->exchange.pack = pack;
    reorg->exchange.owner = reorg;
    torus_mpi_exchange_start(&reorg->exchange);
    torus_portions_pad(&reorg->portions, target_buffer);
}

torus_code_t torus_reorg_status(const torus_reorg_t *reorg)
{
    return torus_check_mpi(reorg->exchange.host.error);
}
