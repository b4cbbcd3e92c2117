/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The shape of a Cartesian grid, and arithmetic on its ranks. A row is a sub-grid along one
 * dimension. Rows are numbered as MPI numbers ranks: the last of the other dimensions runs fastest.
 * It shares no code with the plug-in's grids, whose results it is there to check.
 */

#ifndef TORUS_BENCH_MESH_H
#define TORUS_BENCH_MESH_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

#define TORUS_MESH_MAX_DIMS 16
#define TORUS_OFF_GRID (-1)

typedef struct {
    int ndims; /* 0 where there is no grid */
    int dims[TORUS_MESH_MAX_DIMS];
    int32_t size;
    int32_t along; /* the dimension of the rows */
    bool open;     /* no dimension is periodic */
    bool alone;    /* only row 0 calls */
} torus_mesh_t;

/* Sets ndims, dims and size from a text such as "4x4". */
torus_status_t torus_mesh_parse(torus_mesh_t *grid, const char *text, torus_error_t *error);

static inline int32_t torus_mesh_row_length(const torus_mesh_t *grid)
{
    return grid->dims[grid->along];
}

static inline int32_t torus_mesh_calling_rows(const torus_mesh_t *grid)
{
    return grid->alone ? 1 : grid->size / torus_mesh_row_length(grid);
}

int32_t torus_mesh_row_of(const torus_mesh_t *grid, int32_t rank);
int32_t torus_mesh_coordinate(const torus_mesh_t *grid, int32_t rank, int32_t dim);

/* The grid's rank that is a row's rank number index. */
int32_t torus_mesh_member(const torus_mesh_t *grid, int32_t row, int32_t index);

/* Side 2d is the negative one of dimension d, and 2d + 1 the positive. May be TORUS_OFF_GRID. */
int32_t torus_mesh_neighbour(const torus_mesh_t *grid, int32_t rank, int32_t side);

#endif
