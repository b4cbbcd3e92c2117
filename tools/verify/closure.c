/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The heaviest closure, by maximum flow.
 *
 * Each event of positive weight pushes that weight back along the arcs, which have no limit, to
 * earlier events of negative weight. What cannot be pushed anywhere is the answer: the events
 * that it reaches have all that they wait for among them, and no negative weight left.
 */

#include "base/arithmetic.h"
#include "base/array.h"
#include "verify/graph.h"

/* Marks the events of a failed search. They cannot lead to a sink later, so searches skip them. */
#define EXHAUSTED INT64_MAX

typedef struct {
    const torus_order_graph_t *graph;
    int64_t *weights;
    int64_t *flow;    /* by arc, from `after` to `before` */
    int64_t *seen_by; /* by event: the last search that reached it */
    int32_t *via;     /* by event: the arc over which it did */
    int32_t *queue;
    int32_t queued;
    int64_t search;
} network_t;

static void reach(network_t *network, int32_t event, int32_t arc)
{
    if (network->seen_by[event] < network->search) {
        network->seen_by[event] = network->search;
        network->via[event] = arc;
        network->queue[network->queued++] = event;
    }
}

static void reach_neighbours(network_t *network, int32_t event)
{
    const torus_order_graph_t *graph = network->graph;
    for (int32_t arc = graph->first_in[event]; TORUS_NONE != arc; arc = graph->arcs[arc].next_in) {
        if (TORUS_ARC_UNBUFFERED != graph->arcs[arc].kind) {
            reach(network, graph->arcs[arc].before, arc);
        }
    }
    for (int32_t arc = graph->first_out[event]; TORUS_NONE != arc;
         arc = graph->arcs[arc].next_out) {
        if (network->flow[arc] > 0) {
            reach(network, graph->arcs[arc].after, arc);
        }
    }
}

/* The nearest event that can take more flow, or TORUS_NONE. */
static int32_t find_sink(network_t *network, int32_t source)
{
    ++network->search;
    network->queued = 0;
    reach(network, source, TORUS_NONE);
    for (int32_t next = 0; next < network->queued; ++next) {
        if (network->weights[network->queue[next]] < 0) {
            return network->queue[next];
        }
        reach_neighbours(network, network->queue[next]);
    }
    for (int32_t i = 0; i < network->queued; ++i) {
        network->seen_by[network->queue[i]] = EXHAUSTED;
    }
    return TORUS_NONE;
}

static int64_t path_capacity(const network_t *network, int32_t source, int32_t sink)
{
    int64_t capacity = TORUS_MIN(network->weights[source], -network->weights[sink]);
    for (int32_t event = sink; event != source;) {
        const torus_order_arc_t *arc = &network->graph->arcs[network->via[event]];
        if (event == arc->after) {
            capacity = TORUS_MIN(capacity, network->flow[network->via[event]]);
        }
        event = event == arc->after ? arc->before : arc->after;
    }
    return capacity;
}

static void push(network_t *network, int32_t source, int32_t sink)
{
    int64_t amount = path_capacity(network, source, sink);
    network->weights[source] -= amount;
    network->weights[sink] += amount;
    for (int32_t event = sink; event != source;) {
        const torus_order_arc_t *arc = &network->graph->arcs[network->via[event]];
        network->flow[network->via[event]] += event == arc->after ? -amount : amount;
        event = event == arc->after ? arc->before : arc->after;
    }
}

/* Returns the weight that is left. */
static int64_t drain(network_t *network, int32_t source)
{
    while (network->weights[source] > 0) {
        int32_t sink = find_sink(network, source);
        if (TORUS_NONE == sink) {
            return network->weights[source];
        }
        push(network, source, sink);
    }
    return 0;
}

torus_status_t torus_graph_heaviest_closure(const torus_order_graph_t *graph, int64_t *weights,
                                            int64_t *heaviest)
{
    network_t network = {
        .graph = graph,
        .weights = weights,
        .flow = torus_array_create(graph->arc_count, sizeof(int64_t)),
        .seen_by = torus_array_create(graph->event_count, sizeof(int64_t)),
        .via = torus_array_create(graph->event_count, sizeof(int32_t)),
        .queue = torus_array_create(graph->event_count, sizeof(int32_t)),
    };
    bool allocated = NULL != network.flow && NULL != network.seen_by && NULL != network.via
                     && NULL != network.queue;
    *heaviest = 0;
    for (int32_t i = 0; allocated && i < graph->event_count; ++i) {
        *heaviest += drain(&network, graph->order[i]);
    }
    free(network.flow);
    free(network.seen_by);
    free(network.via);
    free(network.queue);
    return allocated ? TORUS_OK : TORUS_ERR_MEMORY;
}
