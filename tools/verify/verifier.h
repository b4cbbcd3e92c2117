/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The verifier's shared state and its passes. Each pass relies on those declared before it. */

#ifndef TORUS_VERIFY_VERIFIER_H
#define TORUS_VERIFY_VERIFIER_H

#include "base/arithmetic.h"
#include "base/array.h"
#include "verify/graph.h"
#include "verify/verify.h"

/* One step of one rank. */
typedef struct {
    const torus_step_t *step;
    int32_t rank;
    int32_t first; /* of its segments; a credit receive has none, since nothing waits for it */
} torus_stream_t;

/* Segment s starts at event 2 s and is done at event 2 s + 1. */
typedef struct {
    int32_t stream;
    int32_t partner; /* of a send, its receive, and the other way round */
} torus_segment_t;

typedef struct {
    const torus_coll_spec_t *spec;
    torus_schedule_t *const *schedules;
    int32_t size;
    torus_proof_t *proof;
    torus_error_t *error;
    torus_stream_t *streams; /* by rank, then step */
    int32_t stream_count;
    torus_segment_t *segments; /* by stream */
    int32_t segment_count;
    torus_order_graph_t graph;
    struct torus_cut *cuts; /* cell i runs from cut i to cut i + 1, if both are in one block */
    int32_t cell_count;
    /* For torus_verify_precedes(). */
    struct torus_mark *marks;
    int32_t *queue;
    int64_t search;
} torus_verifier_t;

static inline int32_t torus_start_event(int32_t segment)
{
    return 2 * segment;
}

static inline int32_t torus_done_event(int32_t segment)
{
    return 2 * segment + 1;
}

static inline bool torus_event_is_done(int32_t event)
{
    return 1 == event % 2;
}

static inline const torus_stream_t *torus_stream_of(const torus_verifier_t *verifier,
                                                    int32_t segment)
{
    return &verifier->streams[verifier->segments[segment].stream];
}

/* A segment's number within its step. */
static inline uint32_t torus_index_of(const torus_verifier_t *verifier, int32_t segment)
{
    return (uint32_t) (segment - torus_stream_of(verifier, segment)->first);
}

static inline size_t torus_length_of(const torus_verifier_t *verifier, int32_t segment)
{
    return torus_segment_length(torus_stream_of(verifier, segment)->step,
                                torus_index_of(verifier, segment));
}

/* Whether a step uses its `from`, and its `to`. */
static inline bool torus_step_reads(const torus_step_t *step)
{
    return TORUS_SEND == step->kind || TORUS_COPY == step->kind || TORUS_COMBINE == step->kind;
}

static inline bool torus_step_writes(const torus_step_t *step)
{
    return TORUS_RECV == step->kind || TORUS_COPY == step->kind || TORUS_COMBINE == step->kind;
}

/* How many segments of the edge's step a segment waits for. */
static inline uint32_t torus_edge_demand(const torus_edge_t *edge, uint32_t segment)
{
    if (segment < edge->first) {
        return 0;
    }
    uint64_t demand = (uint64_t) edge->need + segment - edge->first;
    return demand < edge->limit ? (uint32_t) demand : edge->limit;
}

/* Such as "rank 2 step 5 (send to 3) segment 1". */
typedef struct {
    char text[96];
} torus_step_name_t;

torus_step_name_t torus_name_step(const torus_verifier_t *verifier, int32_t rank,
                                  const torus_step_t *step);
torus_step_name_t torus_name_segment(const torus_verifier_t *verifier, int32_t segment);

/* Records a fault and returns TORUS_ERR_SCHEDULE. */
torus_status_t torus_verify_fault(torus_verifier_t *verifier, torus_fault_t fault,
                                  const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Looks at each step alone. */
torus_status_t torus_verify_steps(torus_verifier_t *verifier);

/* Makes the streams, the segments and the graph, with its local arcs. */
torus_status_t torus_verify_events(torus_verifier_t *verifier);

/* Sorts the graph as it stands. */
torus_status_t torus_verify_progress(torus_verifier_t *verifier);

/* Whether a rank's own edges put one of its events before another. */
bool torus_verify_precedes(torus_verifier_t *verifier, int32_t before, int32_t after);

/* Pairs the messages up, and adds the arcs between ranks. The graph must be sorted again. */
torus_status_t torus_verify_matching(torus_verifier_t *verifier);

/* Cuts the memory into cells. */
torus_status_t torus_verify_cells(torus_verifier_t *verifier);

torus_status_t torus_verify_races(torus_verifier_t *verifier);
torus_status_t torus_verify_values(torus_verifier_t *verifier);
torus_status_t torus_verify_barrier(torus_verifier_t *verifier);
torus_status_t torus_verify_links(torus_verifier_t *verifier);

#endif
