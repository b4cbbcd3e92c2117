/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/lattice.h"

#define ROUNDING 1e-9

void torus_lattice_init(torus_lattice_t *lattice, const torus_placement_t *placement,
                        const torus_grid_shape_t *shape)
{
    *lattice = (torus_lattice_t){.placement = placement, .cells = 1};
    for (int dim = shape->ndims - 1; dim >= 0; --dim) {
        if (shape->dims[dim] > 1) {
            lattice->axes[lattice->axis_count++] = (torus_axis_t){
                .size = shape->dims[dim],
                .stride = lattice->cells,
                .wrap_load = shape->periods[dim] ? TORUS_PAIR_LOAD : TORUS_PAIR_LOAD / 2,
                .weight = shape->weights[dim]};
            lattice->cells *= shape->dims[dim];
        }
    }
}

static bool is_less(double first, double second)
{
    return first < second * (1 - ROUNDING);
}

bool torus_costs_less(torus_layout_cost_t first, torus_layout_cost_t second)
{
    return is_less(first.busiest, second.busiest)
           || (!is_less(second.busiest, first.busiest) && is_less(first.squares, second.squares));
}
