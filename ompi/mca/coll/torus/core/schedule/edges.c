/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/edges.h"

#include <stdlib.h>

typedef struct {
    int32_t place;
    torus_edge_t edge;
} stray_t;

/* A range gets its room when its first item comes, and then counts its items anew. */
static int32_t next_place(torus_range_t *range, int32_t *first_free)
{
    if (TORUS_NONE == range->first) {
        range->first = *first_free;
        *first_free += range->count;
        range->count = 0;
    }
    return range->first + range->count++;
}

/*
 * Moves each edge to its entry of `places`. Most edges are added right after their step's others,
 * so they stay or move up, which is safe from the top down. The strays that move down wait aside.
 */
static bool move_edges(torus_edge_t *edges, const int32_t *places, int32_t count,
                       int32_t stray_count)
{
    stray_t *strays = malloc((size_t) stray_count * sizeof(*strays));
    int32_t waiting = 0;

    if (NULL == strays) {
        return false;
    }
    for (int32_t i = count - 1; i >= 0; --i) {
        if (places[i] < i) {
            strays[waiting++] = (stray_t){places[i], edges[i]};
        } else {
            edges[places[i]] = edges[i];
        }
    }
    for (int32_t i = 0; i < waiting; ++i) {
        edges[strays[i].place] = strays[i].edge;
    }
    free(strays);
    return true;
}

bool torus_index_edges(torus_builder_t *builder, int32_t *waiters, int32_t first_waiter)
{
    torus_step_t *steps = builder->steps;
    const torus_edge_t *edges = builder->edges;
    const int32_t count = builder->edge_count;
    int32_t *places = builder->owners; /* each takes over from its edge's owner */
    int32_t first_edge = 0;
    int32_t strays = 0;

    for (int32_t i = 0; i < count; ++i) {
        const int32_t owner = places[i];

        waiters[next_place(&steps[edges[i].step].waiters, &first_waiter)] = owner;
        places[i] = next_place(&steps[owner].edges, &first_edge);
        strays += places[i] < i;
    }
    return 0 == strays || move_edges(builder->edges, places, count, strays);
}
