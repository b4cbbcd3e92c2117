/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A flow is a ring of segments. The receiver answers each with an empty message, which frees its
 * slot, so no more than a window is ever in flight. An empty segment in each slot ends the flow.
 */

#include "probe/streams.h"

#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "common/memory.h"

#define MIN_SLOTS 3
#define MAX_SLOTS 8
#define MIN_SEGMENT 1024
#define USUAL_SEGMENT 4096
#define NAP 50e-6

/* Shares of the trial: what is left out while the flows start, and the least for one slice. */
#define WARM_UP 0.15
#define SLICE 0.15
#define MAX_SLICES 8

typedef struct {
    double seconds;
    double rate;
} slice_t;

typedef struct {
    torus_probe_flow_t *flow;
    int slots;
    int segment;
    char *buffer;
    MPI_Request *receives; /* by slot: of segments, or of the answers to them */
    MPI_Request *sends;
    int64_t started; /* segments */
    int64_t finished;
    bool is_done;
    double due; /* when the pace allows the next segment */
    double slice_start;
    int64_t slice_first; /* 0 until the warm-up is over */
    double last_arrival;
    slice_t slices[MAX_SLICES];
    int slice_count;
} stream_t;

static double read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double) now.tv_sec + 1e-9 * (double) now.tv_nsec;
}

double torus_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void torus_nap(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long) (seconds * 1e9)}, NULL);
}

static double wire_bits(const stream_t *stream, int64_t segments)
{
    return 8 * TORUS_WIRE_RATIO * stream->segment * (double) segments;
}

static void expect_segment(stream_t *stream, int slot)
{
    MPI_Irecv(stream->buffer + (size_t) slot * (size_t) stream->segment, stream->segment, MPI_BYTE,
              stream->flow->from, TORUS_TAG_DATA, MPI_COMM_WORLD, &stream->receives[slot]);
}

static void open_stream(stream_t *stream, torus_probe_flow_t *flow, int rank)
{
    stream->flow = flow;
    stream->slots = (int) fmin(fmax(flow->window / USUAL_SEGMENT, MIN_SLOTS), MAX_SLOTS);
    stream->segment = (int) fmax(flow->window / stream->slots, MIN_SEGMENT);
    stream->buffer = torus_allocate((size_t) stream->slots, (size_t) stream->segment);
    stream->receives = torus_allocate((size_t) stream->slots, sizeof(MPI_Request));
    stream->sends = torus_allocate((size_t) stream->slots, sizeof(MPI_Request));
    for (int slot = 0; rank == flow->to && slot < stream->slots; ++slot) {
        expect_segment(stream, slot);
    }
}

static void close_stream(stream_t *stream)
{
    free(stream->buffer);
    free(stream->receives);
    free(stream->sends);
}

static void send_segment(stream_t *stream, double now)
{
    const int slot = (int) (stream->started++ % stream->slots);
    const int to = stream->flow->to;
    const double interval = wire_bits(stream, 1) / stream->flow->demand;

    MPI_Irecv(NULL, 0, MPI_BYTE, to, TORUS_TAG_ACK, MPI_COMM_WORLD, &stream->receives[slot]);
    MPI_Isend(stream->buffer, stream->segment, MPI_BYTE, to, TORUS_TAG_DATA, MPI_COMM_WORLD,
              &stream->sends[slot]);
    /* A sender that woke late may catch up, by a window at most. */
    stream->due = fmax(stream->due, now - stream->slots * interval) + interval;
}

/* These two return whether they got anywhere. */
static bool advance_sender(stream_t *stream, double now, double seconds)
{
    const int64_t in_flight = stream->started - stream->finished;
    const int oldest = (int) (stream->finished % stream->slots);
    int answered = 0;

    if (now < seconds || 0 == stream->started) {
        if (in_flight < stream->slots && now >= stream->due) {
            send_segment(stream, now);
            return true;
        }
    } else if (0 == in_flight) {
        for (int slot = 0; slot < stream->slots; ++slot) {
            MPI_Send(NULL, 0, MPI_BYTE, stream->flow->to, TORUS_TAG_DATA, MPI_COMM_WORLD);
        }
        stream->is_done = true;
        return true;
    }
    if (in_flight > 0) {
        MPI_Test(&stream->receives[oldest], &answered, MPI_STATUS_IGNORE);
    }
    if (answered) {
        MPI_Wait(&stream->sends[oldest], MPI_STATUS_IGNORE);
        ++stream->finished;
    }
    return answered;
}

/* Flows that share a queue arrive in trains, so a slice is a whole number of windows. */
static void note_arrival(stream_t *stream, double now, double seconds)
{
    const int64_t segments = ++stream->finished - stream->slice_first;
    const double length = now - stream->slice_start;

    stream->last_arrival = now;
    if (0 != stream->slice_first) {
        if (now > seconds || length < SLICE * seconds || 0 != segments % stream->slots) {
            return;
        }
        stream->slices[stream->slice_count++] =
            (slice_t){length, wire_bits(stream, segments) / length};
    } else if (now < WARM_UP * seconds || segments <= stream->slots) {
        return;
    }
    stream->slice_first = stream->finished;
    stream->slice_start = now;
}

static bool advance_receiver(stream_t *stream, double start, double seconds)
{
    const int slot = (int) (stream->started % stream->slots);
    MPI_Status status;
    int arrived = 0;
    int bytes = 0;

    MPI_Test(&stream->receives[slot], &arrived, &status);
    if (!arrived) {
        return false;
    }
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes > 0) {
        note_arrival(stream, torus_now() - start, seconds);
        expect_segment(stream, slot);
        MPI_Send(NULL, 0, MPI_BYTE, stream->flow->from, TORUS_TAG_ACK, MPI_COMM_WORLD);
    }
    stream->is_done = ++stream->started == stream->finished + stream->slots;
    return true;
}

static int slowest_first(const void *left, const void *right)
{
    const slice_t *a = left;
    const slice_t *b = right;

    return (a->rate > b->rate) - (a->rate < b->rate);
}

/* The median over time, which a short pause does not move. A flow that stalled gets its mean. */
static double received_rate(stream_t *stream, double seconds)
{
    double covered = 0;
    int middle = 0;

    for (int i = 0; i < stream->slice_count; ++i) {
        covered += stream->slices[i].seconds;
    }
    if (covered < seconds / 3) {
        return wire_bits(stream, stream->finished) / fmax(stream->last_arrival, seconds);
    }
    qsort(stream->slices, (size_t) stream->slice_count, sizeof(slice_t), slowest_first);
    for (double below = stream->slices[0].seconds; below < covered / 2;) {
        below += stream->slices[++middle].seconds;
    }
    return stream->slices[middle].rate;
}

void torus_streams_run(torus_flows_t *flows, int rank, double seconds)
{
    stream_t *streams = torus_allocate((size_t) flows->count, sizeof(*streams));

    for (int32_t i = 0; i < flows->count; ++i) {
        open_stream(&streams[i], &flows->items[i], rank);
    }
    const double start = torus_now();
    const double used = read_clock(CLOCK_THREAD_CPUTIME_ID);
    for (int32_t running = flows->count; running > 0;) {
        bool advanced = false;

        for (int32_t i = 0; i < flows->count; ++i) {
            if (!streams[i].is_done) {
                advanced |= rank == flows->items[i].to
                                ? advance_receiver(&streams[i], start, seconds)
                                : advance_sender(&streams[i], torus_now() - start, seconds);
                running -= streams[i].is_done;
            }
        }
        if (!advanced) {
            torus_nap(NAP);
        }
    }
    const double busy = (read_clock(CLOCK_THREAD_CPUTIME_ID) - used) / (torus_now() - start);
    for (int32_t i = 0; i < flows->count; ++i) {
        flows->items[i].rate = rank == flows->items[i].to ? received_rate(&streams[i], seconds) : 0;
        flows->items[i].busy = busy;
        close_stream(&streams[i]);
    }
    free(streams);
}
