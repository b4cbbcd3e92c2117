/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A transfer is a pipeline. A portion is packed as the schedule reaches its segments, and unpacked
 * as they arrive. What stays on this rank is copied whenever nothing else is to be done.
 */

#ifndef TORUS_REORG_H
#define TORUS_REORG_H

#include "arrays/portions.h"
#include "network/exchange.h"
#include "network/progress.h"
#include "transfer/worker_group.h"

/* How far a portion has come in this run. */
typedef struct {
    const torus_portion_t *portion;
    torus_peer_message_t *message; /* NULL if it stays on this rank */
    ptrdiff_t offset;   /* in the user's buffer, if MPI can use that itself; otherwise -1 */
    int64_t slabs_done; /* packed, or unpacked */
} torus_portion_state_t;

struct torus_reorg {
    torus_progress_item_t progress; /* first, so that a step finds the rest */
    torus_portions_t portions;
    torus_portion_state_t *states[2]; /* by side, in the order of the portions */
    torus_portion_state_t *own_state; /* among the target's; may be NULL */
    char *staging;
    torus_mpi_exchange_t exchange;
    torus_worker_group_t *workers;
    size_t slice_bytes; /* of local work between two looks at the network */
    bool holds_background;
    char *buffers[2];

    int *sources;
    int *arrivals; /* the ranks, in the order in which they arrived */
    int arrived;
    int taken;  /* reported by torus_reorg_wait_any() */
    int called; /* reported to the callback */
    bool has_run;
    bool is_open;       /* the caller has started a run, and has not been told of its end */
    bool may_have_work; /* there may be slabs to unpack even if nothing new has arrived */
    torus_arrival_fn_t callback;
    void *argument;

    /* Called with the lock held when a run has ended. It may begin the next. */
    void (*on_end)(void *owner);
    void *owner;
};

/* Collective: torus_reorg_connect() without the buffers. `own` is this rank's failure so far. */
torus_code_t torus_reorg_plan(torus_context_t *context, torus_code_t own, bool is_pool,
                              const torus_dist_t *source, const torus_dist_t *target,
                              const torus_reorg_options_t *options, torus_reorg_t **reorg);

/* Collective: torus_reorg_connect(), for a rank that may have failed already. */
torus_code_t torus_reorg_connect_after(torus_context_t *context, torus_code_t own,
                                       const torus_dist_t *source, const void *source_buffer,
                                       const torus_dist_t *target, void *target_buffer,
                                       const torus_reorg_options_t *options, torus_reorg_t **reorg);

/* With the lock held, and no run active. */
void torus_reorg_begin(torus_reorg_t *reorg, const void *source_buffer, void *target_buffer);

/* Fails until the caller has seen the last run end, so that timing cannot hide a missing wait. */
torus_code_t torus_reorg_check_closed(const torus_reorg_t *reorg);

/* TORUS_SUCCESS, unless MPI has failed in any run. */
torus_code_t torus_reorg_status(const torus_reorg_t *reorg);

#endif
