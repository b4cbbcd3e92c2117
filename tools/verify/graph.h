/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A graph of events, in which an arc says that one happens before another. */

#ifndef TORUS_VERIFY_GRAPH_H
#define TORUS_VERIFY_GRAPH_H

#include <stdbool.h>

#include "topology/tree.h"

/* From the fewest assumptions to the most. */
typedef enum {
    TORUS_ARC_LOCAL,     /* a rank's own schedule sees to it */
    TORUS_ARC_MESSAGE,   /* nothing arrives before it is sent */
    TORUS_ARC_UNBUFFERED /* holds only if the transport buffers nothing */
} torus_arc_kind_t;

typedef struct {
    int32_t before;
    int32_t after;
    int32_t next_in;  /* the next arc with the same `after`, or TORUS_NONE */
    int32_t next_out; /* the next with the same `before` */
    torus_arc_kind_t kind;
} torus_order_arc_t;

typedef struct {
    int32_t event_count;
    int32_t *first_in; /* by event */
    int32_t *first_out;
    torus_order_arc_t *arcs;
    int32_t arc_count;
    int32_t arc_capacity;
    bool incomplete;   /* memory ran out for an arc */
    int32_t *order;    /* once sorted, the events of one execution */
    int32_t *position; /* by event, in that order */
} torus_order_graph_t;

/* The caller destroys the graph even if this fails. */
torus_status_t torus_graph_init(torus_order_graph_t *graph, int32_t event_count);

void torus_graph_destroy(torus_order_graph_t *graph);

/* A lack of memory is reported by the next sort. */
void torus_graph_add(torus_order_graph_t *graph, int32_t before, int32_t after,
                     torus_arc_kind_t kind);

/* Fills in order and position, or returns TORUS_ERR_SCHEDULE with an arc that closes a cycle. */
torus_status_t torus_graph_sort(torus_order_graph_t *graph, torus_order_arc_t *cycle);

/*
 * The largest total weight of the events that have happened at some moment of some execution,
 * with buffering. The graph must be sorted. The weights, by event, are used up.
 */
torus_status_t torus_graph_heaviest_closure(const torus_order_graph_t *graph, int64_t *weights,
                                            int64_t *heaviest);

#endif
