/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Times a five-point stencil on all ranks at once, as they will run it. */

#include <stdlib.h>
#include <time.h>

#include "errors.h"
#include "grids/costs.h"
#include "network/agreement.h"
#include "network/context.h"

#define SIDE INT64_C(1024)
#define SWEEPS 12

/* The thread's CPU time, so that other processes do not disturb the measurement. */
static double processor_seconds(void)
{
    struct timespec now = {0};

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double) now.tv_sec + 1e-9 * (double) now.tv_nsec;
}

static double measure(double *cells)
{
    double start = 0;

    for (int64_t i = 0; i < 2 * SIDE * SIDE; ++i) {
        cells[i] = (double) (1 + i % 7);
    }
    for (int sweep = 0; sweep <= SWEEPS; ++sweep) {
        const double *from = cells + sweep % 2 * SIDE * SIDE;
        double *to = cells + (1 - sweep % 2) * SIDE * SIDE;

        start = 1 == sweep ? processor_seconds() : start;
        for (int64_t i = SIDE; i < (SIDE - 1) * SIDE; ++i) {
            to[i] = (from[i - SIDE] + from[i - 1] + from[i + 1] + from[i + SIDE]) / 4;
        }
    }
    return TORUS_CELL_SECONDS * (double) (SWEEPS * (SIDE - 2) * SIDE)
           / (processor_seconds() - start + 1e-6);
}

torus_code_t torus_speeds_measure(torus_context_t *context, double *speeds)
{
    if (NULL == context) {
        return TORUS_NULL_ARGUMENT();
    }
    double *cells = malloc((size_t) (2 * SIDE * SIDE) * sizeof(*cells));
    torus_code_t code = torus_agree(context->comm, NULL == speeds  ? TORUS_NULL_ARGUMENT()
                                                   : NULL == cells ? TORUS_NO_MEMORY()
                                                                   : TORUS_SUCCESS);

    if (TORUS_SUCCESS == code) {
        const double own = measure(cells);
        code = torus_check_mpi(
            MPI_Allgather(&own, 1, MPI_DOUBLE, speeds, 1, MPI_DOUBLE, context->comm));
    }
    free(cells);
    return code;
}
