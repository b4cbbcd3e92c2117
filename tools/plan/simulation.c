/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/simulation.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/array.h"
#include "plan/wires.h"

/* A step and its progress. Those of a rank lie together, in their schedule's order. */
typedef struct stream {
    const torus_step_t *step;
    int32_t rank;
    uint32_t started;
    uint32_t done;
    uint32_t arrived;
    bool is_due;
    int32_t channel;      /* of a sender */
    struct stream *later; /* of a receiver: the next on its channel */
} stream_t;

typedef struct {
    torus_schedule_t *const *schedules;
    torus_wires_t wires;
    stream_t *streams;
    int32_t count;
    stream_t **channels; /* the receiver that each is filling */
    stream_t **due;      /* a stack of those that may be able to go on */
    int32_t due_count;
} simulation_t;

static bool sends(const stream_t *stream)
{
    return TORUS_SEND == stream->step->kind || TORUS_CREDIT_SEND == stream->step->kind;
}

static bool receives(const stream_t *stream)
{
    return TORUS_RECV == stream->step->kind || TORUS_CREDIT_WAIT == stream->step->kind;
}

static bool is_control(const stream_t *stream)
{
    return TORUS_CREDIT_SEND == stream->step->kind || TORUS_CREDIT_WAIT == stream->step->kind;
}

static int64_t pair_of(const stream_t *stream)
{
    const int64_t from = sends(stream) ? stream->rank : stream->step->peer;
    const int64_t to = sends(stream) ? stream->step->peer : stream->rank;

    return from << 32 | to << 1 | is_control(stream);
}

/* A channel is the data between two ranks, or their releases with one label. */
static int compare_channels(const stream_t *a, const stream_t *b)
{
    if (pair_of(a) != pair_of(b) || !is_control(a)) {
        return torus_compare(pair_of(a), pair_of(b));
    }
    return torus_compare((int64_t) a->step->label, (int64_t) b->step->label);
}

static int compare_ends(const void *left, const void *right)
{
    const stream_t *a = *(stream_t *const *) left;
    const stream_t *b = *(stream_t *const *) right;
    const int order = compare_channels(a, b);

    return 0 != order ? order : torus_compare(a - b, 0);
}

static void connect_ends(simulation_t *simulation)
{
    stream_t **ends = simulation->due;
    int32_t count = 0;

    for (int32_t i = 0; i < simulation->count; ++i) {
        if (sends(&simulation->streams[i]) || receives(&simulation->streams[i])) {
            ends[count++] = &simulation->streams[i];
        }
    }
    qsort((void *) ends, (size_t) count, sizeof(stream_t *), compare_ends);
    for (int32_t i = count - 1, channel = 0; i >= 0; --i) {
        channel += i + 1 < count && 0 != compare_channels(ends[i], ends[i + 1]);
        ends[i]->channel = channel;
        if (receives(ends[i])) {
            ends[i]->later = simulation->channels[channel];
            simulation->channels[channel] = ends[i];
        }
    }
}

static void wake(simulation_t *simulation, stream_t *stream)
{
    if (!stream->is_due && stream->done < stream->step->segments) {
        stream->is_due = true;
        simulation->due[simulation->due_count++] = stream;
    }
}

static bool may_start(const torus_schedule_t *schedule, const stream_t *own, const stream_t *stream)
{
    const torus_step_t *step = stream->step;

    for (int32_t i = 0; i < step->edges.count; ++i) {
        const torus_edge_t *edge = &schedule->edges[step->edges.first + i];
        const uint32_t have = edge->on_start ? own[edge->step].started : own[edge->step].done;

        if (stream->started >= edge->first && have < edge->limit
            && have < (uint64_t) edge->need + (stream->started - edge->first)) {
            return false;
        }
    }
    return stream->started < step->segments;
}

static void advance(simulation_t *simulation, stream_t *stream)
{
    const torus_schedule_t *schedule = simulation->schedules[stream->rank];
    const torus_step_t *step = stream->step;
    stream_t *own = stream - (step - schedule->steps);
    const stream_t before = *stream;

    for (; may_start(schedule, own, stream); ++stream->started) {
        if (sends(stream)) {
            const size_t bytes = is_control(stream) ? sizeof(step->label)
                                                    : torus_segment_length(step, stream->started);
            torus_wires_send(&simulation->wires, stream->rank, step->peer, bytes, stream->channel);
        }
    }
    stream->done = receives(stream) ? TORUS_MIN(stream->started, stream->arrived) : stream->started;
    if (before.started == stream->started && before.done == stream->done) {
        return;
    }
    for (int32_t i = step->waiters.count - 1; i >= 0; --i) {
        wake(simulation, &own[schedule->waiters[step->waiters.first + i]]);
    }
}

static void settle(simulation_t *simulation)
{
    while (simulation->due_count > 0) {
        stream_t *stream = simulation->due[--simulation->due_count];

        stream->is_due = false;
        advance(simulation, stream);
    }
}

static void run(simulation_t *simulation)
{
    for (int32_t i = simulation->count - 1; i >= 0; --i) {
        wake(simulation, &simulation->streams[i]);
    }
    settle(simulation);
    for (int32_t channel; TORUS_NONE != (channel = torus_wires_next(&simulation->wires));) {
        stream_t *receiver = simulation->channels[channel];

        if (NULL != receiver) {
            if (++receiver->arrived == receiver->step->segments) {
                simulation->channels[channel] = receiver->later;
            }
            wake(simulation, receiver);
            settle(simulation);
        }
    }
}

/* Returns the bytes that the schedules send. */
static double list_streams(simulation_t *simulation, int32_t ranks)
{
    stream_t *stream = simulation->streams;
    double bytes = 0;

    for (int32_t rank = 0; rank < ranks; ++rank) {
        for (int32_t i = 0; i < simulation->schedules[rank]->step_count; ++i) {
            const torus_step_t *step = &simulation->schedules[rank]->steps[i];
            /* Releases go straight to their awaits here. */
            const uint32_t done = TORUS_CREDIT_RECV == step->kind ? step->segments : 0;

            *stream++ = (stream_t){.step = step, .rank = rank, .started = done, .done = done};
            bytes += TORUS_SEND == step->kind ? (double) step->data->length : 0;
        }
    }
    return bytes;
}

static torus_status_t check_finished(const simulation_t *simulation, torus_error_t *error)
{
    for (int32_t i = 0; i < simulation->count; ++i) {
        const stream_t *stream = &simulation->streams[i];

        if (stream->done < stream->step->segments) {
            return torus_fail(error, TORUS_ERR_SCHEDULE, "rank %d never finishes step %td",
                              stream->rank,
                              stream->step - simulation->schedules[stream->rank]->steps);
        }
    }
    return TORUS_OK;
}

torus_status_t torus_simulate(const torus_placement_t *placement,
                              torus_schedule_t *const *schedules, torus_history_t *history,
                              torus_error_t *error)
{
    simulation_t simulation = {.schedules = schedules};
    torus_status_t status = TORUS_ERR_MEMORY;

    for (int32_t rank = 0; rank < placement->size; ++rank) {
        simulation.count += schedules[rank]->step_count;
    }
    simulation.streams = torus_array_create((size_t) simulation.count, sizeof(stream_t));
    simulation.channels = torus_array_create((size_t) simulation.count, sizeof(stream_t *));
    simulation.due = torus_array_create((size_t) simulation.count, sizeof(stream_t *));
    if (NULL != simulation.streams && NULL != simulation.channels && NULL != simulation.due) {
        const double bytes = list_streams(&simulation, placement->size);
        status = torus_wires_init(&simulation.wires, placement, bytes, history);
    }
    if (TORUS_OK == status) {
        connect_ends(&simulation);
        run(&simulation);
        torus_history_extend(history, simulation.wires.now);
        status = TORUS_OK == simulation.wires.status ? check_finished(&simulation, error)
                                                     : simulation.wires.status;
    }
    torus_wires_destroy(&simulation.wires);
    free(simulation.streams);
    free((void *) simulation.channels);
    free((void *) simulation.due);
    return status;
}
