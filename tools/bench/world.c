/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "world.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"

#define USUAL_NAP 200e-6
#define CLOCK_PINGS 8
#define LEAD_SAMPLES 8

enum {
    TAG_MAX,
    TAG_CLOCK,
    TAG_CONNECT,
    TAG_UNUSED
};

/* Not MPI_Wtime, which Open MPI counts from a different moment in each process. */
double torus_world_now(const torus_bench_world_t *world)
{
    return torus_seconds_now() + world->offset;
}

static void doze(double seconds)
{
    if (seconds > 0) {
        nanosleep(&(struct timespec){.tv_nsec = (long) (fmin(seconds, 0.5) * 1e9)}, NULL);
    }
}

static void poll_mpi(const torus_bench_world_t *world)
{
    int found = 0;
    MPI_Iprobe(world->rank, TAG_UNUSED, world->comm, &found, MPI_STATUS_IGNORE);
}

void torus_world_idle_until(const torus_bench_world_t *world, double time, double nap)
{
    while (torus_world_now(world) < time) {
        poll_mpi(world);
        doze(fmin(nap, time - torus_world_now(world)));
    }
}

void torus_world_spin_until(const torus_bench_world_t *world, double time)
{
    while (torus_world_now(world) < time) {
        sched_yield();
    }
}

/* A rank's parent is rank - span, and its children are rank + 1, 2, 4 ... below span. */
static int span_of(const torus_bench_world_t *world)
{
    int span = 1;
    while (span < world->size && 0 == (world->rank & span)) {
        span *= 2;
    }
    return span;
}

static void receive(const torus_bench_world_t *world, double *values, int count, int from,
                    double nap)
{
    int found = 0;
    while (nap > 0 && !found) {
        MPI_Iprobe(from, TAG_MAX, world->comm, &found, MPI_STATUS_IGNORE);
        doze(found ? 0 : nap);
    }
    MPI_Recv(values, count, MPI_DOUBLE, from, TAG_MAX, world->comm, MPI_STATUS_IGNORE);
}

void torus_world_max(const torus_bench_world_t *world, double *values, int count, double nap)
{
    int span = span_of(world);
    for (int step = 1; step < span && world->rank + step < world->size; step *= 2) {
        double theirs[TORUS_MAX_AGREED];
        receive(world, theirs, count, world->rank + step, nap);
        for (int i = 0; i < count; ++i) {
            values[i] = fmax(values[i], theirs[i]);
        }
    }
    if (0 != world->rank) {
        MPI_Send(values, count, MPI_DOUBLE, world->rank - span, TAG_MAX, world->comm);
        receive(world, values, count, world->rank - span, nap);
    }
    for (int step = span / 2; step > 0; step /= 2) {
        if (world->rank + step < world->size) {
            MPI_Send(values, count, MPI_DOUBLE, world->rank + step, TAG_MAX, world->comm);
        }
    }
}

double torus_world_largest(const torus_bench_world_t *world, double value)
{
    torus_world_max(world, &value, 1, USUAL_NAP);
    return value;
}

bool torus_world_all(const torus_bench_world_t *world, bool ok, torus_error_t *error)
{
    int first = (int) -torus_world_largest(world, ok ? -world->size : -world->rank);
    if (first < world->size) {
        MPI_Bcast(error->text, sizeof(error->text), MPI_CHAR, first, world->comm);
    }
    return ok && first == world->size;
}

static void tell_time(const torus_bench_world_t *world, int child, double error)
{
    for (int i = 0; i < CLOCK_PINGS; ++i) {
        MPI_Recv(NULL, 0, MPI_DOUBLE, child, TAG_CLOCK, world->comm, MPI_STATUS_IGNORE);
        double answer[2] = {torus_world_now(world), error};
        MPI_Send(answer, 2, MPI_DOUBLE, child, TAG_CLOCK, world->comm);
    }
}

/* The parent read its clock between question and answer, which brackets the offset. Returns how
 * far out the offset can be. */
static double ask_time(torus_bench_world_t *world, int parent)
{
    double low = -INFINITY;
    double high = INFINITY;
    double answer[2];
    for (int i = 0; i < CLOCK_PINGS; ++i) {
        double asked = torus_seconds_now();
        MPI_Sendrecv(NULL, 0, MPI_DOUBLE, parent, TAG_CLOCK, answer, 2, MPI_DOUBLE, parent,
                     TAG_CLOCK, world->comm, MPI_STATUS_IGNORE);
        low = fmax(low, answer[0] - torus_seconds_now());
        high = fmin(high, answer[0] - asked);
    }
    /* Clocks that count from boot agree this closely only if they are one kernel's. */
    bool shared = low <= 0 && 0 <= high;
    world->offset = shared ? 0 : (low + high) / 2;
    return shared ? 0 : answer[1] + fabs(high - low) / 2;
}

static void set_clocks(torus_bench_world_t *world)
{
    int span = span_of(world);
    double error = 0 == world->rank ? 0 : ask_time(world, world->rank - span);
    for (int step = span / 2; step > 0; step /= 2) {
        if (world->rank + step < world->size) {
            tell_time(world, world->rank + step, error);
        }
    }
    world->clock_error = torus_world_largest(world, error);
}

void torus_world_set_clocks(torus_bench_world_t *world)
{
    if (world->clock_error > 0) {
        set_clocks(world);
    }
}

static double measure_lead(const torus_bench_world_t *world)
{
    double fastest = INFINITY;
    for (int i = 0; i < LEAD_SAMPLES; ++i) {
        double last_arrival = torus_world_now(world);
        torus_world_max(world, &last_arrival, 1, 0);
        double taken = torus_world_now(world) - last_arrival;
        torus_world_max(world, &taken, 1, 0);
        fastest = fmin(fastest, taken);
    }
    return 2 * fastest + 1e-3;
}

void torus_world_open(torus_bench_world_t *world, MPI_Comm comm)
{
    *world = (torus_bench_world_t){.comm = comm};
    MPI_Comm_rank(comm, &world->rank);
    MPI_Comm_size(comm, &world->size);
    /* The first agreement opens the tree's connections, which would spoil the pings. */
    torus_world_largest(world, 0);
    set_clocks(world);
    world->lead = measure_lead(world);
}

/* The lower rank of a pair speaks first, or both would dial and one connection be thrown away. */
bool torus_world_connect(const torus_bench_world_t *world)
{
    MPI_Request *sends = calloc((size_t) world->size, sizeof(MPI_Request));
    if (torus_world_largest(world, NULL == sends) > 0 || NULL == sends) {
        free(sends);
        return false;
    }
    for (int peer = world->rank; peer < world->size; ++peer) {
        MPI_Isend(NULL, 0, MPI_BYTE, peer, TAG_CONNECT, world->comm, &sends[peer]);
    }
    for (int peer = 0; peer < world->size; ++peer) {
        MPI_Recv(NULL, 0, MPI_BYTE, peer, TAG_CONNECT, world->comm, MPI_STATUS_IGNORE);
        if (peer < world->rank) {
            MPI_Isend(NULL, 0, MPI_BYTE, peer, TAG_CONNECT, world->comm, &sends[peer]);
        }
    }
    MPI_Waitall(world->size, sends, MPI_STATUSES_IGNORE);
    free(sends);
    return true;
}

void torus_world_close(torus_bench_world_t *world)
{
    MPI_Comm_free(&world->comm);
}
