/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Runs a small blocking call from a flat plan, at a fraction of an operation's cost. It sends just
 * the messages that an operation would, so each rank decides for itself which of the two it uses.
 *
 * It deals only with a call in which all goes as expected. If a message is of another size, fails,
 * or is long in coming, it leaves a handover in the communicator. The host then runs the call as an
 * operation, which takes from the handover whatever has been sent or received already.
 */

#ifndef TORUS_FLAT_H
#define TORUS_FLAT_H

#include "runtime/team.h"

typedef struct torus_workspace {
    size_t size; /* of `bytes` */
    const torus_flat_plan_t *plan;
    int tag;        /* the call's highest */
    uint64_t ended; /* a bit for each step whose message has ended */
    torus_completion_t completions[TORUS_MAX_FLAT_STEPS];
    char bytes[];
} torus_workspace_t;

/*
 * Blocks are contiguous, and of 1 to plan->max_bytes bytes. The buffers may overlap. Returns false,
 * with the output untouched, if the host has yet to run the call as an operation.
 */
bool torus_flat_run(torus_comm_t *comm, const torus_flat_plan_t *plan, const char *input,
                    char *output, size_t bytes);

/*
 * Returns whether this message has ended already, and forgets it. A receive then gets its bytes,
 * of which `target` holds `capacity`.
 */
bool torus_handover_take(torus_workspace_t *handover, torus_step_kind_t kind, int32_t peer, int tag,
                         char *target, size_t capacity, torus_completion_t *completion);

void torus_workspace_release(const torus_comm_t *comm, torus_workspace_t *workspace);

#endif
