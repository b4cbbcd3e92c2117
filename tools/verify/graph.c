/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "verify/graph.h"

#include "base/array.h"

/* Positions of events that the sort has not placed yet. */
enum {
    UNSEEN = -1,
    ON_PATH = -2
};

typedef struct {
    int32_t event;
    int32_t arc; /* the next one to follow */
} frame_t;

torus_status_t torus_graph_init(torus_order_graph_t *graph, int32_t event_count)
{
    *graph = (torus_order_graph_t){
        .event_count = event_count,
        .first_in = torus_array_create(event_count, sizeof(int32_t)),
        .first_out = torus_array_create(event_count, sizeof(int32_t)),
        .order = torus_array_create(event_count, sizeof(int32_t)),
        .position = torus_array_create(event_count, sizeof(int32_t)),
    };
    if (NULL == graph->first_in || NULL == graph->first_out || NULL == graph->order
        || NULL == graph->position) {
        return TORUS_ERR_MEMORY;
    }
    for (int32_t event = 0; event < event_count; ++event) {
        graph->first_in[event] = TORUS_NONE;
        graph->first_out[event] = TORUS_NONE;
    }
    return TORUS_OK;
}

void torus_graph_destroy(torus_order_graph_t *graph)
{
    free(graph->first_in);
    free(graph->first_out);
    free(graph->arcs);
    free(graph->order);
    free(graph->position);
}

void torus_graph_add(torus_order_graph_t *graph, int32_t before, int32_t after,
                     torus_arc_kind_t kind)
{
    torus_order_arc_t *arcs =
        torus_array_grow(graph->arcs, graph->arc_count, &graph->arc_capacity, sizeof(*arcs));
    if (NULL == arcs) {
        graph->incomplete = true;
        return;
    }
    graph->arcs = arcs;
    arcs[graph->arc_count] =
        (torus_order_arc_t){before, after, graph->first_in[after], graph->first_out[before], kind};
    graph->first_in[after] = graph->arc_count;
    graph->first_out[before] = graph->arc_count++;
}

/* Places an event after all that it waits for. Paths are too long for recursion. */
static torus_status_t place(torus_order_graph_t *graph, int32_t event, frame_t *path,
                            int32_t *placed, torus_order_arc_t *cycle)
{
    int32_t depth = 0;
    path[depth++] = (frame_t){event, graph->first_in[event]};
    graph->position[event] = ON_PATH;
    while (depth > 0) {
        frame_t *top = &path[depth - 1];
        if (TORUS_NONE == top->arc) {
            graph->position[top->event] = *placed;
            graph->order[(*placed)++] = top->event;
            --depth;
            continue;
        }
        const torus_order_arc_t *arc = &graph->arcs[top->arc];
        top->arc = arc->next_in;
        if (ON_PATH == graph->position[arc->before]) {
            *cycle = *arc;
            return TORUS_ERR_SCHEDULE;
        }
        if (UNSEEN == graph->position[arc->before]) {
            graph->position[arc->before] = ON_PATH;
            path[depth++] = (frame_t){arc->before, graph->first_in[arc->before]};
        }
    }
    return TORUS_OK;
}

torus_status_t torus_graph_sort(torus_order_graph_t *graph, torus_order_arc_t *cycle)
{
    frame_t *path =
        graph->incomplete ? NULL : torus_array_create(graph->event_count, sizeof(*path));
    if (NULL == path) {
        return TORUS_ERR_MEMORY;
    }
    for (int32_t event = 0; event < graph->event_count; ++event) {
        graph->position[event] = UNSEEN;
    }
    torus_status_t status = TORUS_OK;
    int32_t placed = 0;
    for (int32_t event = 0; TORUS_OK == status && event < graph->event_count; ++event) {
        if (UNSEEN == graph->position[event]) {
            status = place(graph, event, path, &placed, cycle);
        }
    }
    free(path);
    return status;
}
