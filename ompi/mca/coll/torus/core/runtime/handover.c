/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/handover.h"

#include <string.h>

#include "base/arithmetic.h"
#include "runtime/backlog.h"

torus_workspace_t *torus_workspace_replace(torus_workspace_t *workspace, size_t size)
{
    free(workspace);
    if (NULL != (workspace = malloc(sizeof(*workspace) + size))) {
        workspace->size = size;
    }
    return workspace;
}

static void wait_for(const torus_comm_t *comm, torus_flat_message_t *message)
{
    while (!comm->host->test(comm->context, message->request, &message->completion)) {
        comm->host->progress(comm->context);
    }
    message->request = NULL;
}

/* No message of a flat run is empty, so an empty receive was cancelled. */
static void cancel(const torus_comm_t *comm, torus_flat_message_t *message, int32_t senders)
{
    torus_completion_t *completion = &message->completion;

    comm->host->cancel(comm->context, message->request);
    wait_for(comm, message);
    if (0 != completion->length) {
        const torus_status_t status = torus_backlog_count(comm->backlog, comm, senders,
                                                          message->peer, false, completion->length);

        completion->status = TORUS_OK == completion->status ? status : completion->status;
    } else if (TORUS_OK == completion->status) {
        message->is_taken = true;
    }
}

/* By peer, with sends first. Landings lie in the order in which their receives were posted. */
static int compare(const void *left, const void *right)
{
    const torus_flat_message_t *a = left;
    const torus_flat_message_t *b = right;
    const uintptr_t landings[] = {(uintptr_t) a->landing, (uintptr_t) b->landing};

    return a->peer != b->peer ? a->peer - b->peer
                              : (landings[0] > landings[1]) - (landings[0] < landings[1]);
}

/*
 * It goes backwards. Sends then end first, since a peer's may need these receives where the eager
 * limit is set low. And a peer's first message cannot arrive in the receive for its second.
 */
void torus_hand_over(torus_comm_t *comm, torus_workspace_t *workspace,
                     const torus_flat_message_t *end, int tag, int32_t senders)
{
    workspace->message_tag = tag;
    workspace->count = (int32_t) (end - workspace->messages);
    for (int32_t i = workspace->count - 1; i >= 0; --i) {
        torus_flat_message_t *message = &workspace->messages[i];

        message->is_taken = false;
        if (NULL != message->request && NULL == message->landing) {
            wait_for(comm, message);
        } else if (NULL != message->request) {
            cancel(comm, message, senders);
        }
    }
    qsort(workspace->messages, (size_t) workspace->count, sizeof(*workspace->messages), compare);
    comm->handover = workspace;
}

static int32_t first_with(const torus_workspace_t *handover, int32_t peer)
{
    int32_t low = 0;

    for (int32_t high = handover->count; low < high;) {
        const int32_t middle = (low + high) / 2;

        if (handover->messages[middle].peer < peer) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool torus_handover_take(torus_workspace_t *handover, bool is_send, int32_t peer, int tag,
                         char *target, size_t capacity, torus_completion_t *completion)
{
    for (int32_t i = tag == handover->message_tag ? first_with(handover, peer) : handover->count;
         i < handover->count && peer == handover->messages[i].peer; ++i) {
        torus_flat_message_t *message = &handover->messages[i];

        if (!message->is_taken && is_send == (NULL == message->landing)) {
            message->is_taken = true;
            *completion = message->completion;
            if (!is_send) {
                memcpy(target, message->landing, TORUS_MIN(completion->length, capacity));
            }
            return true;
        }
    }
    return false;
}
