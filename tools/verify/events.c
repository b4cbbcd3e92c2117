/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Unrolls the steps into the starts and ends of their segments. */

#include "verify/verifier.h"

/* The latest of a stream's starts, or of its ends, that a search has reached. */
struct torus_mark {
    int64_t search;
    int32_t event;
};

static uint32_t unrolled_segments(const torus_step_t *step)
{
    return TORUS_CREDIT_RECV == step->kind ? 0 : step->segments;
}

static torus_status_t count_segments(torus_verifier_t *verifier)
{
    int64_t segments = 0;
    for (int32_t rank = 0; rank < verifier->size; ++rank) {
        const torus_schedule_t *schedule = verifier->schedules[rank];
        for (int32_t i = 0; i < schedule->step_count; ++i) {
            segments += unrolled_segments(&schedule->steps[i]);
        }
        if (segments > TORUS_VERIFY_MAX_SEGMENTS) {
            return torus_fail(verifier->error, TORUS_ERR_INPUT,
                              "the schedules have more than %d segments, too many to prove",
                              TORUS_VERIFY_MAX_SEGMENTS);
        }
        verifier->stream_count += schedule->step_count;
    }
    verifier->segment_count = (int32_t) segments;
    return TORUS_OK;
}

static void number_segments(torus_verifier_t *verifier)
{
    int32_t stream = 0;
    int32_t segment = 0;
    for (int32_t rank = 0; rank < verifier->size; ++rank) {
        const torus_schedule_t *schedule = verifier->schedules[rank];
        for (int32_t i = 0; i < schedule->step_count; ++i, ++stream) {
            verifier->streams[stream] = (torus_stream_t){&schedule->steps[i], rank, segment};
            for (uint32_t k = 0; k < unrolled_segments(&schedule->steps[i]); ++k) {
                verifier->segments[segment++] = (torus_segment_t){stream, TORUS_NONE};
            }
        }
    }
}

static void add_local(torus_verifier_t *verifier, int32_t before, int32_t after)
{
    torus_graph_add(&verifier->graph, before, after, TORUS_ARC_LOCAL);
}

static bool is_message(const torus_step_t *step)
{
    return TORUS_SEND == step->kind || TORUS_RECV == step->kind || TORUS_CREDIT_SEND == step->kind;
}

static void add_stream_arcs(torus_verifier_t *verifier, int32_t segment)
{
    const torus_step_t *step = torus_stream_of(verifier, segment)->step;
    uint32_t index = torus_index_of(verifier, segment);
    if (index > 0) {
        add_local(verifier, torus_start_event(segment - 1), torus_start_event(segment));
        add_local(verifier, torus_done_event(segment - 1), torus_done_event(segment));
    }
    if (is_message(step) && index >= step->depth) {
        add_local(verifier, torus_done_event(segment - (int32_t) step->depth),
                  torus_start_event(segment));
    }
    add_local(verifier, torus_start_event(segment), torus_done_event(segment));
}

static void add_edge_arcs(torus_verifier_t *verifier, int32_t segment)
{
    const torus_stream_t *stream = torus_stream_of(verifier, segment);
    const torus_schedule_t *schedule = verifier->schedules[stream->rank];
    const torus_stream_t *streams_of_rank = stream - (stream->step - schedule->steps);
    for (int32_t i = 0; i < stream->step->edges.count; ++i) {
        const torus_edge_t *edge = &schedule->edges[stream->step->edges.first + i];
        uint32_t demand = torus_edge_demand(edge, torus_index_of(verifier, segment));
        if (demand > 0) {
            int32_t last = streams_of_rank[edge->step].first + (int32_t) demand - 1;
            add_local(verifier, edge->on_start ? torus_start_event(last) : torus_done_event(last),
                      torus_start_event(segment));
        }
    }
}

torus_status_t torus_verify_events(torus_verifier_t *verifier)
{
    torus_status_t status = count_segments(verifier);
    if (TORUS_OK != status) {
        return status;
    }
    int32_t event_count = 2 * verifier->segment_count;
    verifier->streams = torus_array_create(verifier->stream_count, sizeof(torus_stream_t));
    verifier->segments = torus_array_create(verifier->segment_count, sizeof(torus_segment_t));
    verifier->marks = torus_array_create(verifier->stream_count, 2 * sizeof(struct torus_mark));
    verifier->queue = torus_array_create(event_count, sizeof(int32_t));
    if (NULL == verifier->streams || NULL == verifier->segments || NULL == verifier->marks
        || NULL == verifier->queue || TORUS_OK != torus_graph_init(&verifier->graph, event_count)) {
        return TORUS_ERR_MEMORY;
    }
    number_segments(verifier);
    for (int32_t segment = 0; segment < verifier->segment_count; ++segment) {
        add_stream_arcs(verifier, segment);
        add_edge_arcs(verifier, segment);
    }
    return TORUS_OK;
}

torus_status_t torus_verify_progress(torus_verifier_t *verifier)
{
    torus_order_arc_t cycle = {0};
    torus_status_t status = torus_graph_sort(&verifier->graph, &cycle);
    if (TORUS_ERR_SCHEDULE != status) {
        return status;
    }
    return torus_verify_fault(verifier, TORUS_FAULT_DEADLOCK,
                              "the %s of %s waits for the %s of %s, which waits for it in turn",
                              torus_event_is_done(cycle.after) ? "end" : "start",
                              torus_name_segment(verifier, cycle.after / 2).text,
                              torus_event_is_done(cycle.before) ? "end" : "start",
                              torus_name_segment(verifier, cycle.before / 2).text);
}

static struct torus_mark *mark_of(const torus_verifier_t *verifier, int32_t event)
{
    return &verifier->marks[2 * verifier->segments[event / 2].stream + event % 2];
}

static bool is_reached(const torus_verifier_t *verifier, int32_t event)
{
    const struct torus_mark *mark = mark_of(verifier, event);
    return verifier->search == mark->search && event <= mark->event;
}

/*
 * Searches backwards. A segment waits for no less than the one before it, so only the latest
 * event reached in each stream counts, and the cost follows the steps rather than the segments.
 */
bool torus_verify_precedes(torus_verifier_t *verifier, int32_t before, int32_t after)
{
    const torus_order_graph_t *graph = &verifier->graph;
    int32_t queued = 0;
    *mark_of(verifier, after) = (struct torus_mark){++verifier->search, after};
    verifier->queue[queued++] = after;
    for (int32_t next = 0; next < queued && !is_reached(verifier, before); ++next) {
        int32_t arc = graph->first_in[verifier->queue[next]];
        for (; TORUS_NONE != arc; arc = graph->arcs[arc].next_in) {
            int32_t event = graph->arcs[arc].before;
            if (TORUS_ARC_LOCAL == graph->arcs[arc].kind && !is_reached(verifier, event)
                && graph->position[event] >= graph->position[before]) {
                *mark_of(verifier, event) = (struct torus_mark){verifier->search, event};
                verifier->queue[queued++] = event;
            }
        }
    }
    return is_reached(verifier, before);
}
