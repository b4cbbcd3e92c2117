/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Transposes a matrix that is spread by rows: in the usual three steps, and then with libtorus. */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "example.h"

#define TILE 16

typedef struct {
    int64_t side;
    int64_t first; /* this rank's rows, of the matrix and of its transpose */
    int64_t rows;
    double *matrix;
    double *transpose;
    double *sent;
    double *received;
    int *counts; /* by rank, in both directions */
    int *offsets;
} transpose_problem_t;

static void turn_tile(const transpose_problem_t *problem, int64_t top, int64_t left)
{
    for (int64_t row = top; row < top + TILE && row < problem->rows; ++row) {
        for (int64_t column = left; column < left + TILE && column < problem->side; ++column) {
            problem->transpose[row * problem->side + column] =
                problem->received[column * problem->rows + row];
        }
    }
}

/* Pack, exchange, transpose: each step waits for the whole of the one before. */
static void by_alltoall(void *argument)
{
    const transpose_problem_t *problem = argument;

    for (int peer = 0; peer < example_size; ++peer) {
        int64_t first = 0;
        int64_t width = 0;

        torus_transpose_part(problem->side, example_size, peer, &first, &width);
        problem->counts[peer] = (int) (problem->rows * width);
        problem->offsets[peer] = (int) (problem->rows * first);
        for (int64_t row = 0; row < problem->rows; ++row) {
            memcpy(&problem->sent[problem->offsets[peer] + row * width],
                   &problem->matrix[row * problem->side + first], (size_t) width * sizeof(double));
        }
    }
    if (0 == problem->side % example_size) {
        MPI_Alltoall(problem->sent, problem->counts[0], MPI_DOUBLE, problem->received,
                     problem->counts[0], MPI_DOUBLE, MPI_COMM_WORLD);
    } else {
        MPI_Alltoallv(problem->sent, problem->counts, problem->offsets, MPI_DOUBLE,
                      problem->received, problem->counts, problem->offsets, MPI_DOUBLE,
                      MPI_COMM_WORLD);
    }
    for (int64_t left = 0; left < problem->side; left += TILE) {
        for (int64_t top = 0; top < problem->rows; top += TILE) {
            turn_tile(problem, top, left);
        }
    }
}

static void by_libtorus(void *reorg)
{
    example_check(torus_reorg_run(reorg));
}

static double entry(const transpose_problem_t *problem, int64_t row, int64_t column)
{
    return (double) (row * problem->side + column + 1);
}

static void measure(const transpose_problem_t *problem, const char *name, void (*run)(void *),
                    void *argument, int runs)
{
    const int64_t count = problem->rows * problem->side;
    long wrong = 0;

    memset(problem->transpose, 0, (size_t) count * sizeof(double));
    const double seconds = example_time(run, argument, runs);
    for (int64_t i = 0; i < count; ++i) {
        wrong += problem->transpose[i]
                 != entry(problem, i % problem->side, problem->first + i / problem->side);
    }
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (0 != wrong) {
        example_refuse(EXIT_FAILURE, "%s: %ld entries are WRONG", name, wrong);
    }
    if (0 == example_rank) {
        printf("%s %.6f\n", name, seconds);
    }
}

static transpose_problem_t make_problem(int64_t side)
{
    transpose_problem_t problem = {.side = side};

    if ((side + example_size - 1) / example_size * side > INT_MAX) {
        example_refuse(EXIT_USAGE, "--size is too large for MPI_Alltoall's counts on %d ranks",
                       example_size);
    }
    torus_transpose_part(side, example_size, example_rank, &problem.first, &problem.rows);
    const int64_t count = problem.rows * side;

    problem.matrix = example_allocate(4 * (size_t) count * sizeof(double));
    problem.transpose = problem.matrix + count;
    problem.sent = problem.transpose + count;
    problem.received = problem.sent + count;
    problem.counts = example_allocate(2 * (size_t) example_size * sizeof(int));
    problem.offsets = problem.counts + example_size;
    for (int64_t i = 0; i < count; ++i) {
        problem.matrix[i] = entry(&problem, problem.first + i / side, i % side);
    }
    return problem;
}

int main(int argc, char **argv)
{
    long side = 2048;
    long runs = 5;
    long threads = 1;
    const example_option_t options[] = {
        {"size", "rows and columns of the matrix", &side, 1, 10000000, NULL},
        {"iterations", "timed runs of each method", &runs, 1, 100000, NULL},
        {"threads", "that share libtorus's local work on each rank", &threads, 1, 1024, NULL},
        {0},
    };
    torus_context_t *context = NULL;
    torus_reorg_t *reorg = NULL;

    example_begin(argc, argv, MPI_THREAD_FUNNELED,
                  "Transpose a matrix of doubles in two ways, check both, and print their seconds.",
                  options);
    transpose_problem_t problem = make_problem(side);

    example_check_all(torus_context_create(MPI_COMM_WORLD, &context));
    example_check_all(torus_transpose_connect(
        context, side, side, sizeof(double), problem.matrix, problem.transpose,
        &(torus_reorg_options_t){.threads = (int) threads}, &reorg));
    measure(&problem, "alltoall", by_alltoall, &problem, (int) runs);
    measure(&problem, "pipelined", by_libtorus, reorg, (int) runs);

    torus_reorg_free(reorg);
    torus_context_free(context);
    free(problem.matrix);
    free(problem.counts);
    return MPI_Finalize();
}
