/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Repeats collectives for costs.sh, and prints each one's readings, for one call on one rank. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "meter.h"

#define MAX_RANKS 64
#define LARGEST_BLOCK (16 << 20)
#define WARM_UP 4

typedef struct {
    const char *name;
    int count; /* of doubles in a block */
    int size;
    bool is_first; /* the job's first calls of their kind, with one root */
    double *in;
    double *out;
    int counts[MAX_RANKS];
    int displacements[MAX_RANKS];
} work_t;

typedef int (*call_t)(const work_t *work, int root);

/* Callgrind finds it by name. */
void torus_repeat(call_t call, const work_t *work, int rounds);

static int alltoall(const work_t *w, int root)
{
    (void) root;
    return MPI_Alltoall(w->in, w->count, MPI_DOUBLE, w->out, w->count, MPI_DOUBLE, MPI_COMM_WORLD);
}

static int alltoallv(const work_t *w, int root)
{
    (void) root;
    return MPI_Alltoallv(w->in, w->counts, w->displacements, MPI_DOUBLE, w->out, w->counts,
                         w->displacements, MPI_DOUBLE, MPI_COMM_WORLD);
}

static int allgather(const work_t *w, int root)
{
    (void) root;
    return MPI_Allgather(w->in, w->count, MPI_DOUBLE, w->out, w->count, MPI_DOUBLE, MPI_COMM_WORLD);
}

static int bcast(const work_t *w, int root)
{
    return MPI_Bcast(w->out, w->count, MPI_DOUBLE, root, MPI_COMM_WORLD);
}

static int allreduce(const work_t *w, int root)
{
    (void) root;
    return MPI_Allreduce(w->in, w->out, w->count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static int allreduce_in_place(const work_t *w, int root)
{
    (void) root;
    return MPI_Allreduce(MPI_IN_PLACE, w->out, w->count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static int reduce(const work_t *w, int root)
{
    return MPI_Reduce(w->in, w->out, w->count, MPI_DOUBLE, MPI_SUM, root, MPI_COMM_WORLD);
}

static int reduce_scatter(const work_t *w, int root)
{
    (void) root;
    return MPI_Reduce_scatter(w->in, w->out, w->counts, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static int allgatherv(const work_t *w, int root)
{
    (void) root;
    return MPI_Allgatherv(w->in, w->count, MPI_DOUBLE, w->out, w->counts, w->displacements,
                          MPI_DOUBLE, MPI_COMM_WORLD);
}

static int gatherv(const work_t *w, int root)
{
    return MPI_Gatherv(w->in, w->count, MPI_DOUBLE, w->out, w->counts, w->displacements, MPI_DOUBLE,
                       root, MPI_COMM_WORLD);
}

static int scatterv(const work_t *w, int root)
{
    return MPI_Scatterv(w->in, w->counts, w->displacements, MPI_DOUBLE, w->out, w->count,
                        MPI_DOUBLE, root, MPI_COMM_WORLD);
}

static int gather(const work_t *w, int root)
{
    return MPI_Gather(w->in, w->count, MPI_DOUBLE, w->out, w->count, MPI_DOUBLE, root,
                      MPI_COMM_WORLD);
}

static int scatter(const work_t *w, int root)
{
    return MPI_Scatter(w->in, w->count, MPI_DOUBLE, w->out, w->count, MPI_DOUBLE, root,
                       MPI_COMM_WORLD);
}

/* Through every size from 1 byte to twice the block's, so that the mean is the block's. */
static int bcast_cycle(const work_t *w, int root)
{
    static int calls;
    const int bytes = 1 + calls++ % (2 * w->count * (int) sizeof(double));

    return MPI_Bcast(w->out, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
}

static int dup_calls_free(const work_t *w, int root)
{
    MPI_Comm comm = MPI_COMM_NULL;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Allreduce(w->in, w->out, w->count, MPI_DOUBLE, MPI_SUM, comm);
    MPI_Bcast(w->out, w->count, MPI_DOUBLE, root, comm);
    return MPI_Comm_free(&comm);
}

static call_t call_named(const char *name)
{
    static const struct {
        const char *name;
        call_t call;
    } calls[] = {{"alltoall", alltoall},
                 {"alltoallv", alltoallv},
                 {"allgather", allgather},
                 {"bcast", bcast},
                 {"allreduce", allreduce},
                 {"allreduce_in_place", allreduce_in_place},
                 {"gather", gather},
                 {"scatter", scatter},
                 {"reduce", reduce},
                 {"reduce_scatter", reduce_scatter},
                 {"allgatherv", allgatherv},
                 {"gatherv", gatherv},
                 {"scatterv", scatterv},
                 {"bcast_cycle", bcast_cycle},
                 {"dup_calls_free", dup_calls_free}};

    for (size_t i = 0; i < sizeof(calls) / sizeof(calls[0]); ++i) {
        if (0 == strcmp(name, calls[i].name)) {
            return calls[i].call;
        }
    }
    return NULL;
}

/* The root moves, so that no rank runs far ahead of the others. */
__attribute__((noinline)) void torus_repeat(call_t call, const work_t *work, int rounds)
{
    torus_poll_sleeps = true;
    for (int round = 0; round < rounds; ++round) {
        call(work, work->is_first ? 0 : round % work->size);
    }
    torus_poll_sleeps = false;
}

/* Opens every connection, and keeps the ranks in step, without a collective. */
static void greet_all(int rank, int size)
{
    for (int ahead = 1; ahead < size; ++ahead) {
        MPI_Sendrecv(NULL, 0, MPI_BYTE, (rank + ahead) % size, 0, NULL, 0, MPI_BYTE,
                     (rank + size - ahead) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void warm_up(call_t call, const work_t *work, int rank)
{
    for (int round = 0; round < WARM_UP * work->size; ++round) {
        if (work->is_first) {
            greet_all(rank, work->size);
        } else {
            call(work, round % work->size);
        }
    }
    if (!work->is_first) {
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void measure(call_t call, const work_t *work, int rounds)
{
    double readings[TORUS_READING_COUNT];
    double sums[TORUS_READING_COUNT];
    int rank = 0;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    warm_up(call, work, rank);
    memset(torus_readings, 0, sizeof(torus_readings));
    torus_repeat(call, work, rounds);
    for (int i = 0; i < TORUS_READING_COUNT; ++i) {
        readings[i] = torus_readings[i] / rounds / work->size;
    }
    MPI_Reduce(readings, sums, TORUS_READING_COUNT, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (0 == rank) {
        printf("%s %zu %d %f %f %f %f\n", work->name, work->count * sizeof(double), rounds,
               sums[TORUS_SYSTEM_CALLS], sums[TORUS_WRITES], sums[TORUS_SHORT_WRITES],
               sums[TORUS_COPIED]);
    }
}

/* Returns false if the words are not a call, its bytes and its rounds, or memory runs out. */
static bool run(char **words, int size, bool is_first)
{
    const call_t call = call_named(words[0]);
    const long bytes = strtol(words[1], NULL, 10);
    const long rounds = strtol(words[2], NULL, 10);

    if (NULL == call || bytes < 1 || bytes > LARGEST_BLOCK || rounds < 1 || rounds > 1000000) {
        return false;
    }
    work_t work = {
        .name = words[0], .count = (int) ((bytes + 7) / 8), .size = size, .is_first = is_first};
    work.in = calloc((size_t) size * work.count, sizeof(double));
    work.out = calloc((size_t) size * work.count, sizeof(double));
    for (int rank = 0; rank < size; ++rank) {
        work.counts[rank] = work.count;
        work.displacements[rank] = rank * work.count;
    }
    const bool has_memory = NULL != work.in && NULL != work.out;
    if (has_memory) {
        measure(call, &work, (int) rounds);
    }
    free(work.in);
    free(work.out);
    return has_memory;
}

int main(int argc, char **argv)
{
    int size = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const bool is_first = argc > 1 && 0 == strcmp("--first", argv[1]);
    const int start = is_first ? 2 : 1;
    bool is_fine = argc > start && start == argc % 3 && size <= MAX_RANKS;
    for (int i = start; i < argc && is_fine; i += 3) {
        is_fine = run(&argv[i], size, is_first);
    }
    if (!is_fine) {
        fprintf(stderr,
                "usage: costs [--first] CALL BYTES ROUNDS..., up to %d bytes and %d ranks\n",
                LARGEST_BLOCK, MAX_RANKS);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    return MPI_Finalize();
}
