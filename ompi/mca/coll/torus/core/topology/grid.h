/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A Cartesian grid of placed ranks, in row-major order. As in MPI's neighbour collectives, a rank
 * has two sides for each dimension d: 2d faces the lower coordinate, and 2d + 1 the higher.
 */

#ifndef TORUS_GRID_H
#define TORUS_GRID_H

#include "topology/placement.h"

typedef struct {
    int32_t size;
    int32_t stride; /* between the ranks of two neighbours */
    bool is_periodic;
} torus_dimension_t;

typedef struct {
    int32_t sides;
    int32_t *pairs; /* by link: the ordered pairs of neighbours whose route crosses it */
    torus_dimension_t dimensions[];
} torus_grid_t;

/* The sizes multiply to the placement's. Returns NULL if memory ran out; free() frees it. */
torus_grid_t *torus_grid_create(const torus_placement_t *placement, int32_t dimensions,
                                const int *sizes, const int *periods);

/* TORUS_NONE beyond an open edge. In a periodic dimension of size 1 it is the rank itself. */
int32_t torus_grid_neighbour(const torus_grid_t *grid, int32_t rank, int32_t side);

/* What is sent from one side arrives on this side of the neighbour. */
static inline int32_t torus_opposite(int32_t side)
{
    return side ^ 1;
}

#endif
