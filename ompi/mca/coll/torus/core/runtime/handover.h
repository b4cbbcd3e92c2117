/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A flat run keeps a record of its messages in a workspace. If one is of another size, fails, or is
 * long in coming, the run leaves that workspace in the communicator as a handover. The host then
 * runs the call as an operation, which takes from it whatever has been sent or received already.
 */

#ifndef TORUS_HANDOVER_H
#define TORUS_HANDOVER_H

#include "runtime/team.h"

typedef struct {
    void *request; /* NULL once it has ended */
    char *landing; /* NULL for a send */
    int32_t peer;
    bool is_taken; /* from the handover, or there is nothing to take */
    torus_completion_t completion;
} torus_flat_message_t;

typedef struct torus_workspace {
    size_t size;     /* from `messages` on */
    int tag;         /* the call's highest */
    int message_tag; /* this and the count are set for a handover only */
    int32_t count;
    _Alignas(max_align_t)
        torus_flat_message_t messages[]; /* as they started; in a handover, by peer */
} torus_workspace_t;

/* Frees a workspace, which may be NULL, for a larger one. Returns NULL if memory ran out. */
torus_workspace_t *torus_workspace_replace(torus_workspace_t *workspace, size_t size);

TORUS_INLINE torus_workspace_t *torus_workspace_borrow(torus_team_t *team, size_t size)
{
    torus_workspace_t *workspace = atomic_exchange(&team->flat_plans.spare, NULL);

    return TORUS_UNLIKELY(NULL == workspace || workspace->size < size)
               ? torus_workspace_replace(workspace, size)
               : workspace;
}

TORUS_INLINE void torus_workspace_release(torus_team_t *team, torus_workspace_t *workspace)
{
    torus_workspace_t *other = atomic_exchange(&team->flat_plans.spare, workspace);

    if (TORUS_UNLIKELY(NULL != other)) {
        free(other);
    }
}

/*
 * Ends the messages before `end`, and leaves the handover. The backlog has counted the receives
 * that had ended.
 */
void torus_hand_over(torus_comm_t *comm, torus_workspace_t *workspace,
                     const torus_flat_message_t *end, int tag, int32_t senders);

/*
 * Returns whether this message has ended already, and forgets it. A receive then gets its bytes,
 * of which `target` holds `capacity`.
 */
bool torus_handover_take(torus_workspace_t *handover, bool is_send, int32_t peer, int tag,
                         char *target, size_t capacity, torus_completion_t *completion);

#endif
