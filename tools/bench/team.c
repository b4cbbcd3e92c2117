/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "team.h"

#include <math.h>
#include <sched.h>
#include <time.h>

#include "base/clock.h"

#define USUAL_NAP 200e-6
#define CLOCK_PINGS 8
#define LEAD_SAMPLES 8

enum {
    TAG_MAX,
    TAG_CLOCK,
    TAG_UNUSED
};

/* Not MPI_Wtime, which Open MPI counts from a different moment in each process. */
double torus_team_now(const torus_bench_group_t *team)
{
    return torus_seconds_now() + team->offset;
}

static void doze(double seconds)
{
    if (seconds > 0) {
        nanosleep(&(struct timespec){.tv_nsec = (long) (fmin(seconds, 0.5) * 1e9)}, NULL);
    }
}

static void poll_mpi(const torus_bench_group_t *team)
{
    int found = 0;
    MPI_Iprobe(team->rank, TAG_UNUSED, team->comm, &found, MPI_STATUS_IGNORE);
}

void torus_team_idle_until(const torus_bench_group_t *team, double time, double nap)
{
    while (torus_team_now(team) < time) {
        poll_mpi(team);
        doze(fmin(nap, time - torus_team_now(team)));
    }
}

void torus_team_spin_until(const torus_bench_group_t *team, double time)
{
    while (torus_team_now(team) < time) {
        sched_yield();
    }
}

/* A rank's parent is rank - span, and its children are rank + 1, 2, 4 ... below span. */
static int span_of(const torus_bench_group_t *team)
{
    int span = 1;
    while (span < team->size && 0 == (team->rank & span)) {
        span *= 2;
    }
    return span;
}

static void receive(const torus_bench_group_t *team, double *values, int count, int from,
                    double nap)
{
    int found = 0;
    while (nap > 0 && !found) {
        MPI_Iprobe(from, TAG_MAX, team->comm, &found, MPI_STATUS_IGNORE);
        doze(found ? 0 : nap);
    }
    MPI_Recv(values, count, MPI_DOUBLE, from, TAG_MAX, team->comm, MPI_STATUS_IGNORE);
}

void torus_team_max(const torus_bench_group_t *team, double *values, int count, double nap)
{
    int span = span_of(team);
    for (int step = 1; step < span && team->rank + step < team->size; step *= 2) {
        double theirs[TORUS_MAX_AGREED];
        receive(team, theirs, count, team->rank + step, nap);
        for (int i = 0; i < count; ++i) {
            values[i] = fmax(values[i], theirs[i]);
        }
    }
    if (0 != team->rank) {
        MPI_Send(values, count, MPI_DOUBLE, team->rank - span, TAG_MAX, team->comm);
        receive(team, values, count, team->rank - span, nap);
    }
    for (int step = span / 2; step > 0; step /= 2) {
        if (team->rank + step < team->size) {
            MPI_Send(values, count, MPI_DOUBLE, team->rank + step, TAG_MAX, team->comm);
        }
    }
}

double torus_team_largest(const torus_bench_group_t *team, double value)
{
    torus_team_max(team, &value, 1, USUAL_NAP);
    return value;
}

bool torus_team_all(const torus_bench_group_t *team, bool ok, torus_error_t *error)
{
    int first = (int) -torus_team_largest(team, ok ? -team->size : -team->rank);
    if (first < team->size) {
        MPI_Bcast(error->text, sizeof(error->text), MPI_CHAR, first, team->comm);
    }
    return ok && first == team->size;
}

static void tell_time(const torus_bench_group_t *team, int child, double error)
{
    for (int i = 0; i < CLOCK_PINGS; ++i) {
        MPI_Recv(NULL, 0, MPI_DOUBLE, child, TAG_CLOCK, team->comm, MPI_STATUS_IGNORE);
        double answer[2] = {torus_team_now(team), error};
        MPI_Send(answer, 2, MPI_DOUBLE, child, TAG_CLOCK, team->comm);
    }
}

/* The parent read its clock between question and answer, which brackets the offset. Returns how
 * far out the offset can be. */
static double ask_time(torus_bench_group_t *team, int parent)
{
    double low = -INFINITY;
    double high = INFINITY;
    double answer[2];
    for (int i = 0; i < CLOCK_PINGS; ++i) {
        double asked = torus_seconds_now();
        MPI_Sendrecv(NULL, 0, MPI_DOUBLE, parent, TAG_CLOCK, answer, 2, MPI_DOUBLE, parent,
                     TAG_CLOCK, team->comm, MPI_STATUS_IGNORE);
        low = fmax(low, answer[0] - torus_seconds_now());
        high = fmin(high, answer[0] - asked);
    }
    /* Clocks that count from boot agree this closely only if they are one kernel's. */
    bool shared = low <= 0 && 0 <= high;
    team->offset = shared ? 0 : (low + high) / 2;
    return shared ? 0 : answer[1] + fabs(high - low) / 2;
}

static void set_clocks(torus_bench_group_t *team)
{
    int span = span_of(team);
    double error = 0 == team->rank ? 0 : ask_time(team, team->rank - span);
    for (int step = span / 2; step > 0; step /= 2) {
        if (team->rank + step < team->size) {
            tell_time(team, team->rank + step, error);
        }
    }
    team->clock_error = torus_team_largest(team, error);
}

void torus_team_set_clocks(torus_bench_group_t *team)
{
    if (team->clock_error > 0) {
        set_clocks(team);
    }
}

static double measure_lead(const torus_bench_group_t *team)
{
    double fastest = INFINITY;
    for (int i = 0; i < LEAD_SAMPLES; ++i) {
        double last_arrival = torus_team_now(team);
        torus_team_max(team, &last_arrival, 1, 0);
        double taken = torus_team_now(team) - last_arrival;
        torus_team_max(team, &taken, 1, 0);
        fastest = fmin(fastest, taken);
    }
    return 2 * fastest + 1e-3;
}

void torus_team_open(torus_bench_group_t *team, MPI_Comm comm)
{
    *team = (torus_bench_group_t){.comm = comm};
    MPI_Comm_rank(comm, &team->rank);
    MPI_Comm_size(comm, &team->size);
    /* The first agreement opens the tree's connections, which would spoil the pings. */
    torus_team_largest(team, 0);
    set_clocks(team);
    team->lead = measure_lead(team);
}

void torus_team_close(torus_bench_group_t *team)
{
    MPI_Comm_free(&team->comm);
}
