/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A barrier has no output. It is correct if no rank can leave before every other has entered. */

#include <inttypes.h>
#include <string.h>

#include "verify/verifier.h"

static int32_t rank_of(const torus_verifier_t *verifier, int32_t event)
{
    return torus_stream_of(verifier, event / 2)->rank;
}

/* Whether an event cannot happen, even with buffering, before a rank has entered. */
static bool follows_entry(const torus_verifier_t *verifier, int32_t event, int32_t rank,
                          const bool *follows)
{
    const torus_order_graph_t *graph = &verifier->graph;
    for (int32_t arc = graph->first_in[event]; TORUS_NONE != arc; arc = graph->arcs[arc].next_in) {
        if (TORUS_ARC_UNBUFFERED != graph->arcs[arc].kind && follows[graph->arcs[arc].before]) {
            return true;
        }
    }
    return rank == rank_of(verifier, event);
}

/* `follows` is by event and `waits` by rank. */
static torus_status_t check_latecomer(torus_verifier_t *verifier, int32_t late, bool *follows,
                                      bool *waits)
{
    memset(waits, 0, verifier->size * sizeof(*waits));
    for (int32_t i = 0; i < verifier->graph.event_count; ++i) {
        int32_t event = verifier->graph.order[i];
        follows[event] = follows_entry(verifier, event, late, follows);
        waits[rank_of(verifier, event)] |= follows[event];
    }
    for (int32_t rank = 0; rank < verifier->size; ++rank) {
        if (rank != late && !waits[rank]) {
            return torus_verify_fault(verifier, TORUS_FAULT_EARLY_EXIT,
                                      "rank %" PRId32 " can leave before rank %" PRId32 " enters",
                                      rank, late);
        }
    }
    return TORUS_OK;
}

torus_status_t torus_verify_barrier(torus_verifier_t *verifier)
{
    if (TORUS_BARRIER != verifier->spec->pattern) {
        return TORUS_OK;
    }
    bool *follows = torus_array_create(verifier->graph.event_count, sizeof(*follows));
    bool *waits = torus_array_create(verifier->size, sizeof(*waits));
    torus_status_t status = NULL == follows || NULL == waits ? TORUS_ERR_MEMORY : TORUS_OK;
    for (int32_t late = 0; TORUS_OK == status && late < verifier->size; ++late) {
        status = check_latecomer(verifier, late, follows, waits);
    }
    free(follows);
    free(waits);
    return status;
}
