/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One run of a transfer, a step at a time. */

#include "transfer/reorg.h"

#include "base/arithmetic.h"
#include "errors.h"

static void move_slabs(torus_reorg_t *reorg, torus_leg_t *leg, torus_side_t side, int64_t end)
{
    torus_move_t move = {&reorg->portions, leg->portion,
                         TORUS_IN_SOURCE,  reorg->buffers[TORUS_SOURCE],
                         TORUS_IN_TARGET,  reorg->buffers[TORUS_TARGET]};

    if (NULL != leg->message && TORUS_SOURCE == side) {
        move.to_stage = TORUS_ON_WIRE;
        move.to = leg->message->buffer;
    } else if (NULL != leg->message) {
        move.from_stage = TORUS_ON_WIRE;
        move.from = leg->message->buffer;
    }
    if (NULL == leg->message || leg->offset < 0) {
        torus_crew_move(reorg->crew, &move, leg->slabs_done, end);
    }
    leg->slabs_done = end;
}

static void pack(void *owner, const torus_peer_message_t *message)
{
    torus_reorg_t *reorg = owner;
    torus_leg_t *leg = &reorg->legs[TORUS_SOURCE][message - reorg->exchange.messages[TORUS_SOURCE]];

    /* The portion that stays here has no message, so those after it are one place further on. */
    leg += leg->message != message;
    move_slabs(reorg, leg, TORUS_SOURCE,
               (int64_t) torus_divide_up(message->moved, leg->portion->slab_bytes));
}

/* The end of the slabs that can be unpacked now: whole bundles, but for the last. */
static int64_t ready_end(const torus_leg_t *leg)
{
    const int64_t all = leg->portion->slabs;

    if (NULL == leg->message || leg->message->moved == leg->message->bytes) {
        return all;
    }
    if (leg->offset >= 0) {
        return 0;
    }
    const int64_t here = (int64_t) (leg->message->moved / leg->portion->slab_bytes);
    return here - here % TORUS_SLAB_BUNDLE;
}

/* One that has all come, since the caller may be waiting for it; then any; and last the own. */
static torus_leg_t *next_to_unpack(const torus_reorg_t *reorg)
{
    torus_leg_t *own = reorg->own_leg;
    torus_leg_t *best = NULL != own && own->slabs_done < own->portion->slabs ? own : NULL;

    for (torus_leg_t *leg = reorg->legs[TORUS_TARGET]; NULL != leg->portion; ++leg) {
        if (leg != own && leg->slabs_done < ready_end(leg)) {
            best = leg;
            if (leg->message->moved == leg->message->bytes) {
                break;
            }
        }
    }
    return best;
}

static void unpack_slice(torus_reorg_t *reorg, torus_leg_t *leg)
{
    const size_t bundles =
        torus_divide_up(reorg->slice_bytes / TORUS_SLAB_BUNDLE, leg->portion->slab_bytes);
    const bool is_in_place = NULL != leg->message && leg->offset >= 0;
    const int64_t most = leg->slabs_done + (int64_t) bundles * TORUS_SLAB_BUNDLE;
    const int64_t ready = ready_end(leg);

    move_slabs(reorg, leg, TORUS_TARGET, is_in_place ? ready : TORUS_MIN(ready, most));
    if (leg->slabs_done == leg->portion->slabs) {
        reorg->arrivals[reorg->arrived++] = leg->portion->rank;
    }
}

static bool step(torus_mover_t *mover)
{
    torus_reorg_t *reorg = (torus_reorg_t *) mover;
    const bool has_moved = torus_mpi_exchange_advance(&reorg->exchange);
    torus_leg_t *leg = has_moved || reorg->may_have_work ? next_to_unpack(reorg) : NULL;

    reorg->may_have_work = NULL != leg;
    if (NULL != leg) {
        unpack_slice(reorg, leg);
    } else if (!reorg->exchange.is_running) {
        mover->is_active = false;
        if (NULL != reorg->on_end) {
            reorg->on_end(reorg->owner);
        }
    }
    return has_moved || NULL != leg;
}

void torus_reorg_begin(torus_reorg_t *reorg, const void *source_buffer, void *target_buffer)
{
    reorg->buffers[TORUS_SOURCE] = (char *) source_buffer;
    reorg->buffers[TORUS_TARGET] = target_buffer;
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        for (torus_leg_t *leg = reorg->legs[side]; NULL != leg->portion; ++leg) {
            leg->slabs_done = 0;
            if (NULL != leg->message && leg->offset >= 0) {
                leg->message->buffer = reorg->buffers[side] + leg->offset;
            }
        }
    }
    reorg->arrived = reorg->taken = reorg->called = 0;
    reorg->has_run = reorg->may_have_work = true;
    reorg->mover.step = step;
    torus_mover_activate(&reorg->mover);
    reorg->exchange.pack = pack;
    reorg->exchange.owner = reorg;
    torus_mpi_exchange_start(&reorg->exchange);
    torus_portions_pad(&reorg->portions, target_buffer);
}

torus_code_t torus_reorg_status(const torus_reorg_t *reorg)
{
    return torus_check_mpi(reorg->exchange.host.error);
}
