/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* libtorus's transpose beside FFTW's, and beside its own two halves, each taken alone. */

#include <fftw3-mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "example.h"

static long side = 2048;
static long runs = 5;
static size_t count;
static double *in;
static double *out;

static void run_fftw(void *plan)
{
    fftw_execute(plan);
}

static void run_torus(void *reorg)
{
    example_check(torus_reorg_run(reorg));
}

static void report(const char *name, void (*run)(void *), void *argument)
{
    const double seconds = example_time(run, argument, (int) runs);

    if (0 == example_rank) {
        printf("%s %.6f\n", name, seconds);
    }
}

/* FFTW may destroy its input, so the run that is checked gets a fresh one. */
static void check(const char *name, void (*run)(void *), void *argument)
{
    const size_t first = (size_t) example_rank * count;
    int wrong = 0;

    for (size_t i = 0; i < count; ++i) {
        in[i] = (double) (first + i);
        out[i] = -1;
    }
    run(argument);
    for (size_t i = 0; i < count; ++i) {
        const size_t origin =
            (first + i) % (size_t) side * (size_t) side + (first + i) / (size_t) side;
        wrong |= out[i] != (double) origin;
    }
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (wrong) {
        example_refuse(EXIT_FAILURE, "%s is WRONG", name);
    }
}

static void time_fftw(const char *name, unsigned planner)
{
    fftw_plan plan = fftw_mpi_plan_transpose(side, side, in, out, MPI_COMM_WORLD, planner);

    check(name, run_fftw, plan);
    report(name, run_fftw, plan);
    fftw_destroy_plan(plan);
}

/* The same local transpose, with no network. */
static void time_local_work(void)
{
    torus_context_t *alone = NULL;
    torus_reorg_t *reorg = NULL;

    example_check(torus_context_create(MPI_COMM_SELF, &alone));
    example_check(torus_transpose_connect(alone, side, side / example_size, sizeof(double), in, out,
                                          NULL, &reorg));
    report("local", run_torus, reorg);
    torus_reorg_free(reorg);
    torus_context_free(alone);
}

/* The same messages on two ranks, straight from and into the buffers. */
static void time_exchange(torus_context_t *context)
{
    const int swapped[] = {1, 0};
    torus_dist_spec_t spec = {.ndims = 1,
                              .dims = {{.length = (int64_t) count, .split = TORUS_BLOCK}},
                              .element_size = sizeof(double),
                              .rank_count = 2};
    torus_dist_t *dists[2];
    torus_reorg_t *reorg = NULL;

    example_check(torus_dist_create(&spec, &dists[0]));
    spec.ranks = swapped;
    example_check(torus_dist_create(&spec, &dists[1]));
    example_check_all(torus_reorg_connect(context, dists[0], in, dists[1], out, NULL, &reorg));
    report("exchange", run_torus, reorg);
    torus_reorg_free(reorg);
    torus_dist_free(dists[0]);
    torus_dist_free(dists[1]);
}

int main(int argc, char **argv)
{
    const example_option_t options[] = {
        {"size", "rows and columns; a multiple of the ranks", &side, 1, 1000000, NULL},
        {"iterations", "timed runs of each", &runs, 1, 100000, NULL},
        {0},
    };
    torus_context_t *context = NULL;
    torus_reorg_t *reorg = NULL;

    example_begin(argc, argv, MPI_THREAD_SINGLE, "Time transposes of doubles, in seconds.",
                  options);
    if (0 != side % example_size) {
        example_refuse(EXIT_USAGE, "--size must be a multiple of the ranks");
    }
    count = (size_t) (side / example_size * side);
    in = example_allocate(count * sizeof(double));
    out = example_allocate(count * sizeof(double));

    example_check_all(torus_context_create(MPI_COMM_WORLD, &context));
    example_check_all(
        torus_transpose_connect(context, side, side, sizeof(double), in, out, NULL, &reorg));
    check("pipelined", run_torus, reorg);
    report("pipelined", run_torus, reorg);
    if (2 == example_size) {
        time_local_work();
        time_exchange(context);
    }
    fftw_mpi_init();
    time_fftw("fftw-estimate", FFTW_ESTIMATE);
    time_fftw("fftw-measure", FFTW_MEASURE);

    fftw_mpi_cleanup();
    torus_reorg_free(reorg);
    torus_context_free(context);
    free(in);
    free(out);
    return MPI_Finalize();
}
