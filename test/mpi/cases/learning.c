/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Calls that repeat until torus has learnt them. learning.sh reads what it tried. */

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cases/cases.h"

#define REPEATS 22
#define BYTES 20000

#define PAST_EAGER 70000

/* The root moves and the types change, and requests come in between. */
static void repeat(call_plan_t plan, MPI_Comm comm)
{
    const bool reduces = torus_pattern_reduces(collectives[plan.collective].pattern);
    const bool is_regular = BLOCKS_REGULAR == collectives[plan.collective].arrangement;

    plan.algorithm = reduces || BARRIER == plan.collective ? NULL : "any";
    for (int i = 0; i < REPEATS; ++i) {
        job_enter("learning %s, call %d", collectives[plan.collective].name, i);
        plan.edits = is_regular ? i : 0;
        plan.retyping = reduces ? 0 : i;
        plan.form = BLOCKING;
        call_once(&plan, comm);
        if (0 == i % 7) {
            plan.form = 0 == i % 2 ? NONBLOCKING : PERSISTENT;
            call_once(&plan, comm);
        }
    }
}

void case_learning(void)
{
    MPI_Comm comm = fresh_world();

    for (int collective = 0; collective < COLLECTIVE_COUNT; ++collective) {
        call_plan_t plan = plan_of(collective, PAST_EAGER);

        plan.reduction = REDUCE_SUM;
        repeat(plan, comm);
    }
    MPI_Comm_free(&comm);
}

void case_learning_floats(void)
{
    for (int collective = ALLREDUCE; collective <= REDUCE_SCATTER_BLOCK; ++collective) {
        call_plan_t plan = plan_of(collective, 30 * BYTES);
        uint64_t first = 0;

        plan.reduction = REDUCE_FLOAT_SUM;
        call_t *call = call_create(&plan, MPI_COMM_WORLD);
        for (int i = 0; i < REPEATS; ++i) {
            job_enter("learning a floating-point %s, call %d", collectives[collective].name, i);
            call_run(call, 1);
            first = 0 == i ? call->checksum : first;
            REQUIRE(first == call->checksum);
        }
        call_free(call);
    }
}

/*
 * While rank 0 is late, the others' flat runs hand over and its own does not. The sizes pass the
 * one from which an Alltoallv counts towards an observation.
 */
void case_learning_late(void)
{
    int rank = 0;
    int size = 0;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int *counts = calloc(2 * (size_t) size, sizeof(int));
    char *blocks = calloc(2 * (size_t) size, LARGE);
    REQUIRE(NULL != counts && NULL != blocks);
    char *received = blocks + (size_t) size * LARGE;

    for (int call = 0; call < 4 * 40; ++call) {
        const int bytes = 1024 << call / 40;

        job_enter("an Alltoallv of %d bytes with a late rank", bytes);
        for (int peer = 0; peer < size; ++peer) {
            counts[peer] = bytes;
            counts[size + peer] = peer * bytes;
        }
        memset(blocks, rank + call, (size_t) size * (size_t) bytes);
        if (0 == rank) {
            nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        }
        MPI_Alltoallv(blocks, counts, counts + size, MPI_BYTE, received, counts, counts + size,
                      MPI_BYTE, MPI_COMM_WORLD);
        for (int peer = 0; peer < size; ++peer) {
            REQUIRE((char) (peer + call) == received[(size_t) peer * (size_t) bytes]);
        }
    }
    free(counts);
    free(blocks);
}

/* Rank 0 starts a request before a call that is observed, and the others start it afterwards. */
void case_learning_order(void)
{
    static const int requested[] = {BCAST, ALLTOALL};

    for (size_t i = 0; i < sizeof(requested) / sizeof(*requested); ++i) {
        MPI_Comm comm = fresh_world();
        call_plan_t plan = plan_of(requested[i], BCAST == requested[i] ? 20 * LARGE : LARGE);
        call_plan_t blocking = plan_of(ALLTOALL, 4 * LARGE);
        int rank = 0;

        job_enter("a %s on either side of an Alltoall", collectives[requested[i]].name);
        MPI_Comm_rank(comm, &rank);
        plan.form = NONBLOCKING;
        blocking.form = BLOCKING;
        call_t *request = call_create(&plan, comm);
        call_t *observed = call_create(&blocking, comm);
        if (0 == rank) {
            call_start(request, 1);
        }
        call_start(observed, 2);
        if (0 != rank) {
            call_start(request, 1);
        }
        call_finish(observed);
        call_finish(request);
        call_free(observed);
        call_free(request);
        MPI_Comm_free(&comm);
    }
}
