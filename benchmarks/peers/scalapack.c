/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One block-cyclic redistribution by libtorus and by ScaLAPACK's pdgemr2d, compared and timed. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "example.h"

/* ScaLAPACK has no header. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cpdgemr2d(int rows, int columns, double *from, int from_row, int from_column,
               int *from_descriptor, double *to, int to_row, int to_column, int *to_descriptor,
               int context);

typedef struct {
    long grid_rows;
    long block;
    torus_dist_t *dist;
    size_t bytes;
    double *data;
    int descriptor[9];
} matrix_t;

static long rows = 2048;
static long columns = 2048;
static matrix_t matrices[] = {{.grid_rows = 1, .block = 64}, {.grid_rows = 2, .block = 48}};

/* The grid takes as many ranks as fill its rows. */
static void describe(matrix_t *matrix)
{
    const int grid[] = {(int) matrix->grid_rows, example_size / (int) matrix->grid_rows};
    torus_dist_spec_t spec = {.ndims = 2,
                              .element_size = sizeof(double),
                              .rank_count = grid[0] * grid[1],
                              .order = {1, 0}};
    torus_part_t part;
    int context = 0;

    for (int i = 0; i < 2; ++i) {
        spec.dims[i] = (torus_dim_t){.length = 0 == i ? rows : columns,
                                     .split = TORUS_BLOCK_CYCLIC,
                                     .processes = grid[i],
                                     .block = matrix->block};
    }
    example_check_all(torus_dist_create(&spec, &matrix->dist));
    example_check(torus_dist_part(matrix->dist, example_rank, &part));
    matrix->bytes = part.bytes;
    matrix->data = example_allocate(part.bytes);

    Cblacs_get(0, 0, &context);
    Cblacs_gridinit(&context, "Row", grid[0], grid[1]);
    const int descriptor[] = {1,
                              context,
                              (int) rows,
                              (int) columns,
                              (int) matrix->block,
                              (int) matrix->block,
                              0,
                              0,
                              part.stride[1] > 1 ? (int) part.stride[1] : 1};
    memcpy(matrix->descriptor, descriptor, sizeof(descriptor));
}

static void run_scalapack(void *all)
{
    Cpdgemr2d((int) rows, (int) columns, matrices[0].data, 1, 1, matrices[0].descriptor,
              matrices[1].data, 1, 1, matrices[1].descriptor, *(int *) all);
}

static void run_torus(void *reorg)
{
    example_check(torus_reorg_run(reorg));
}

int main(int argc, char **argv)
{
    long runs = 5;
    const example_option_t options[] = {
        {"rows", "of the matrix", &rows, 1, 100000, NULL},
        {"columns", "of the matrix", &columns, 1, 100000, NULL},
        {"from-grid", "rows of the first process grid", &matrices[0].grid_rows, 1, 10000, NULL},
        {"from-block", "side of its blocks", &matrices[0].block, 1, 100000, NULL},
        {"to-grid", "rows of the second", &matrices[1].grid_rows, 1, 10000, NULL},
        {"to-block", "side of its blocks", &matrices[1].block, 1, 100000, NULL},
        {"iterations", "timed runs of each", &runs, 1, 100000, NULL},
        {0},
    };
    torus_context_t *context = NULL;
    torus_reorg_t *reorg = NULL;
    int all = 0;

    example_begin(argc, argv, MPI_THREAD_SINGLE, "Redistribute a matrix of doubles in two ways.",
                  options);
    if (matrices[0].grid_rows > example_size || matrices[1].grid_rows > example_size) {
        example_refuse(EXIT_USAGE, "a grid has more rows than there are ranks");
    }
    Cblacs_get(0, 0, &all);
    Cblacs_gridinit(&all, "Row", 1, example_size);
    describe(&matrices[0]);
    describe(&matrices[1]);
    for (size_t i = 0; i < matrices[0].bytes / sizeof(double); ++i) {
        matrices[0].data[i] = (double) (i * (size_t) example_size) + example_rank + 1;
    }
    double *ours = example_allocate(matrices[1].bytes);

    example_check_all(torus_context_create(MPI_COMM_WORLD, &context));
    example_check_all(torus_reorg_connect(context, matrices[0].dist, matrices[0].data,
                                          matrices[1].dist, ours, NULL, &reorg));
    const double our_time = example_time(run_torus, reorg, (int) runs);
    const double their_time = example_time(run_scalapack, &all, (int) runs);
    int differs = 0 != memcmp(ours, matrices[1].data, matrices[1].bytes);

    MPI_Allreduce(MPI_IN_PLACE, &differs, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (differs) {
        example_refuse(EXIT_FAILURE, "the results DIFFER");
    }
    if (0 == example_rank) {
        printf("libtorus %.6f\npdgemr2d %.6f\n", our_time, their_time);
    }
    torus_reorg_free(reorg);
    torus_context_free(context);
    for (int i = 0; i < 2; ++i) {
        torus_dist_free(matrices[i].dist);
        free(matrices[i].data);
    }
    free(ours);
    return MPI_Finalize();
}
