/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/edges.h"

#include <stdlib.h>

/*
 * Moves each edge to the place that its entry of `places` gives. Following a cycle would wait for
 * one cache miss after another; a sweep's swaps overlap, and settle at least half of what is left.
 */
static void permute_edges(torus_edge_t *edges, int32_t *places, int32_t count)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (int32_t i = 0; i < count; ++i) {
            const int32_t place = places[i];

            if (i != place) {
                const torus_edge_t edge = edges[place];

                edges[place] = edges[i];
                edges[i] = edge;
                places[i] = places[place];
                places[place] = place;
                moved = true;
            }
        }
    }
}

/* By step, and apart from it for the cache's sake: first counts, and then the next free places. */
typedef struct {
    int32_t edge;
    int32_t waiter;
} cursor_t;

/* A counting sort of the edges by the step that has them, and by the step that they wait for. */
bool torus_index_edges(torus_builder_t *builder, int32_t *waiters, int32_t first_waiter)
{
    cursor_t *cursors = calloc((size_t) builder->step_count + 1, sizeof(*cursors));
    cursor_t next = {0, first_waiter};

    if (NULL == cursors) {
        return false;
    }
    for (int32_t i = 0; i < builder->edge_count; ++i) {
        ++cursors[builder->owners[i]].edge;
        ++cursors[builder->edges[i].step].waiter;
    }
    for (int32_t i = 0; i < builder->step_count; ++i) {
        const cursor_t counts = cursors[i];

        if (TORUS_LISTEN != builder->steps[i].kind) {
            builder->steps[i].edges = (torus_range_t){next.edge, counts.edge};
            builder->steps[i].waiters = (torus_range_t){next.waiter, counts.waiter};
        }
        cursors[i] = next;
        next = (cursor_t){next.edge + counts.edge, next.waiter + counts.waiter};
    }
    for (int32_t i = 0; i < builder->edge_count; ++i) {
        const int32_t owner = builder->owners[i];

        waiters[cursors[builder->edges[i].step].waiter++] = owner;
        builder->owners[i] = cursors[owner].edge++;
    }
    free(cursors);
    permute_edges(builder->edges, builder->owners, builder->edge_count);
    return true;
}
