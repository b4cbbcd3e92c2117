/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A communicator's non-blocking exchanges that are under way, in the order in which they were
 * called. Each paced one fills the windows by itself, so it waits for those before it. That cannot
 * hang: it needs all ranks anyway, and each has started the earlier ones first. Programs do not
 * keep that order with the other forms.
 */

#ifndef TORUS_QUEUE_H
#define TORUS_QUEUE_H

#include "runtime/operation.h"

static inline void torus_queue_enter(torus_operation_t *operation)
{
    torus_comm_t *comm = operation->comm;

    if (TORUS_NONBLOCKING != operation->form
        || !torus_is_exchange(torus_operation_pattern(operation))) {
        return;
    }
    torus_comm_lock(comm);
    operation->is_in_queue = true;
    operation->earlier = comm->last_exchange;
    if (NULL != operation->earlier) {
        operation->earlier->later = operation;
    }
    comm->last_exchange = operation;
    torus_comm_unlock(comm);
}

static inline void torus_queue_leave(torus_operation_t *operation)
{
    torus_comm_t *comm = operation->comm;

    if (!operation->is_in_queue) {
        return;
    }
    torus_comm_lock(comm);
    operation->is_in_queue = false;
    *(NULL == operation->later ? &comm->last_exchange : &operation->later->earlier) =
        operation->earlier;
    if (NULL != operation->earlier) {
        operation->earlier->later = operation->later;
    }
    torus_comm_unlock(comm);
}

/* A failed operation waits for nothing. */
static inline bool torus_queue_holds(torus_operation_t *operation)
{
    if (operation->awaits_turn) {
        torus_comm_lock(operation->comm);
        operation->awaits_turn =
            NULL != operation->earlier && TORUS_OK == operation->notices.status;
        torus_comm_unlock(operation->comm);
    }
    return operation->awaits_turn;
}

#endif
