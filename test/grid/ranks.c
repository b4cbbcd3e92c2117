/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Where MPI_Cart_create puts the ranks, and that the result is a proper grid. */

#include <string.h>

#include "cases.h"

typedef struct {
    int ndims;
    int dims[MAX_DIMS];
    int periods[MAX_DIMS];
} shape_t;

static void require_unmoved(bool reorder)
{
    MPI_Comm grid = square_grid(reorder);

    REQUIRE(rank_in(grid) == rank_in(MPI_COMM_WORLD));
    MPI_Comm_free(&grid);
}

void case_stays(void)
{
    require_unmoved(true);
}

void case_stays_unasked(void)
{
    require_unmoved(false);
}

static bool hosts_hold_tiles(bool reorder, int height, int width)
{
    char own[MPI_MAX_PROCESSOR_NAME] = "";
    char hosts[4][4][MPI_MAX_PROCESSOR_NAME];
    MPI_Comm grid = square_grid(reorder);
    bool tiled = true;
    int length;

    REQUIRE(16 == size_of(grid));
    MPI_Get_processor_name(own, &length);
    MPI_Allgather(own, sizeof(own), MPI_CHAR, hosts, sizeof(own), MPI_CHAR, grid);
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 4; ++column) {
            const char *corner = hosts[row - row % height][column - column % width];

            tiled = tiled && 0 == strcmp(corner, hosts[row][column]);
        }
    }
    MPI_Comm_free(&grid);
    return tiled;
}

static void require_tiled_by_reordering(int height, int width)
{
    REQUIRE(!hosts_hold_tiles(false, height, width));
    REQUIRE(hosts_hold_tiles(true, height, width));
}

void case_tiles(void)
{
    require_tiled_by_reordering(2, 2);
}

void case_rows(void)
{
    require_tiled_by_reordering(1, 4);
}

void case_columns(void)
{
    require_tiled_by_reordering(4, 1);
}

static void check_shift(MPI_Comm grid, const shape_t *shape, const int *coords, int dim)
{
    int theirs[MAX_DIMS];
    int from, to;

    MPI_Cart_shift(grid, dim, 1, &from, &to);
    MPI_Sendrecv(coords, shape->ndims, MPI_INT, to, 0, theirs, shape->ndims, MPI_INT, from, 0, grid,
                 MPI_STATUS_IGNORE);
    REQUIRE((MPI_PROC_NULL == from) == (0 == coords[dim] && !shape->periods[dim]));
    for (int other = 0; MPI_PROC_NULL != from && other < shape->ndims; ++other) {
        REQUIRE(coords[other] == (theirs[other] + (other == dim)) % shape->dims[other]);
    }
}

static void check_grid(MPI_Comm grid, const shape_t *shape)
{
    shape_t found = {0};
    int coords[MAX_DIMS];
    int rank = 0;
    MPI_Errhandler handler;

    MPI_Cartdim_get(grid, &found.ndims);
    MPI_Cart_get(grid, found.ndims, found.dims, found.periods, coords);
    REQUIRE(0 == memcmp(&found, shape, sizeof(found)));
    for (int dim = 0; dim < shape->ndims; ++dim) {
        rank = rank * shape->dims[dim] + coords[dim];
        check_shift(grid, shape, coords, dim);
    }
    REQUIRE(rank == rank_in(grid));
    MPI_Comm_get_errhandler(grid, &handler);
    REQUIRE(MPI_ERRORS_RETURN == handler);
    MPI_Errhandler_free(&handler);
}

static void check_shape(MPI_Comm parent, const shape_t *shape)
{
    MPI_Comm grid;
    int cells = 1;

    for (int dim = 0; dim < shape->ndims; ++dim) {
        cells *= shape->dims[dim];
    }
    REQUIRE(MPI_SUCCESS
            == MPI_Cart_create(parent, shape->ndims, shape->dims, shape->periods, 1, &grid));
    int members = MPI_COMM_NULL != grid;
    MPI_Allreduce(MPI_IN_PLACE, &members, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    REQUIRE(cells == members);
    if (MPI_COMM_NULL != grid) {
        REQUIRE(cells == size_of(grid));
        check_grid(grid, shape);
        MPI_Comm_free(&grid);
    }
}

void case_shapes(void)
{
    static const shape_t shapes[] = {
        {2, {4, 4}, {1, 0}}, {4, {2, 1, 4, 2}, {0, 1, 1, 1}},
        {2, {3, 5}, {0, 1}}, {1, {7}, {1}},
        {2, {2, 2}, {0, 0}}, {1, {1}, {1}},
        {0, {0}, {0}},
    };
    MPI_Comm parent, grid;

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(MPI_COMM_WORLD), &parent);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    for (size_t i = 0; i < sizeof(shapes) / sizeof(shapes[0]); ++i) {
        check_shape(parent, &shapes[i]);
    }
    REQUIRE(MPI_SUCCESS != MPI_Cart_create(parent, 2, (int[]){4, 0}, (int[]){0, 0}, 1, &grid));
    REQUIRE(MPI_SUCCESS != MPI_Cart_create(parent, 2, (int[]){4, 5}, (int[]){0, 0}, 1, &grid));
    MPI_Comm_free(&parent);
}

void case_map(void)
{
    const int dims[] = {3, 4};
    const int periods[] = {1, 0};
    MPI_Comm parent = square_grid(false);
    MPI_Comm grid;
    int rank;

    MPI_Cart_map(parent, 2, dims, periods, &rank);
    MPI_Cart_create(parent, 2, dims, periods, 1, &grid);
    REQUIRE(rank == (MPI_COMM_NULL == grid ? MPI_UNDEFINED : rank_in(grid)));
    /* Both are left for MPI_Finalize to free. */
}
