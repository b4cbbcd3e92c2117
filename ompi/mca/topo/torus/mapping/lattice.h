/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The grid as the search sees it. A layout is an array that gives each cell its position. */

#ifndef TORUS_LATTICE_H
#define TORUS_LATTICE_H

#include "topology/placement.h"

/* Dimensions of size 1 are dropped, and no more than this many others fit in an int32_t. */
#define TORUS_MAX_AXES 30

/* What a link carries for two neighbours that it separates: a shift and a broadcast. */
#define TORUS_PAIR_LOAD 2

/* The product of dims is at least 1, and at most the placement's size. */
typedef struct {
    int ndims;
    const int *dims;
    const int *periods;
    const double *weights; /* none negative */
} torus_grid_shape_t;

typedef struct {
    int32_t size;
    int32_t stride;
    int32_t wrap_load; /* as TORUS_PAIR_LOAD, for the two ends of a line */
    double weight;
} torus_axis_t;

typedef struct {
    const torus_placement_t *placement;
    int32_t cells;
    int axis_count;
    torus_axis_t axes[TORUS_MAX_AXES];
} torus_lattice_t;

/* Both are weighted sums over the axes, as mapping.h explains. */
typedef struct {
    double busiest;
    double squares;
} torus_layout_cost_t;

void torus_lattice_init(torus_lattice_t *lattice, const torus_placement_t *placement,
                        const torus_grid_shape_t *shape);

/* Less by more than rounding can explain. */
bool torus_costs_less(torus_layout_cost_t first, torus_layout_cost_t second);

static inline int32_t torus_coordinate(const torus_axis_t *axis, int32_t cell)
{
    return cell / axis->stride % axis->size;
}

static inline int32_t torus_next_cell(const torus_axis_t *axis, int32_t cell)
{
    const bool last = axis->size - 1 == torus_coordinate(axis, cell);

    return cell + (last ? 1 - axis->size : 1) * axis->stride;
}

static inline int32_t torus_previous_cell(const torus_axis_t *axis, int32_t cell)
{
    return cell + (0 == torus_coordinate(axis, cell) ? axis->size - 1 : -1) * axis->stride;
}

static inline int32_t torus_node_at(const torus_placement_t *placement, int32_t position)
{
    return placement->host_node[placement->host_at[position]];
}

#endif
