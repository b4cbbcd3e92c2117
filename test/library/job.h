/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the MPI programs among these tests share. */

#ifndef JOB_H
#define JOB_H

#include <stdio.h>
#include <stdlib.h>

#include <torus.h>

static int rank;
static int size;
static int seed;
static torus_context_t *context;

static inline void require(bool holds, const char *what, int line)
{
    if (!holds) {
        fprintf(stderr, "rank %d, seed %d, line %d: %s (last error: %s)\n", rank, seed, line, what,
                torus_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
        abort();
    }
}

#define REQUIRE(condition) require((condition), #condition, __LINE__)
#define OK(call) REQUIRE(TORUS_SUCCESS == (call))

static inline void begin_job(int level)
{
    int provided = 0;

    MPI_Init_thread(NULL, NULL, level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    OK(torus_context_create(MPI_COMM_WORLD, &context));
}

static inline int end_job(void)
{
    torus_context_free(context);
    MPI_Barrier(MPI_COMM_WORLD);
    if (0 == rank) {
        puts("right");
    }
    return MPI_Finalize();
}

#endif
