/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/grid.h"

#include <stdlib.h>

int32_t torus_grid_neighbour(const torus_grid_t *grid, int32_t rank, int32_t side)
{
    const torus_dimension_t *dimension = &grid->dimensions[side / 2];
    const int32_t own = rank / dimension->stride % dimension->size;
    const int32_t next = 0 == side % 2 ? own - 1 : own + 1;
    const int32_t wrapped = (next + dimension->size) % dimension->size;

    if (next != wrapped && !dimension->is_periodic) {
        return TORUS_NONE;
    }
    return rank + (wrapped - own) * dimension->stride;
}

static void count_pairs(torus_grid_t *grid, const torus_placement_t *placement, int32_t rank)
{
    int32_t links[TORUS_MAX_ROUTE];
    int32_t previous = TORUS_NONE;

    for (int32_t side = 0; side < grid->sides; ++side) {
        const int32_t peer = torus_grid_neighbour(grid, rank, side);
        /* In a periodic dimension of size 2, both sides face one rank. */
        const bool is_new = TORUS_NONE != peer && previous != peer;
        const int32_t hops = is_new ? torus_route(placement, rank, peer, links) : 0;

        for (int32_t i = 0; i < hops; ++i) {
            ++grid->pairs[links[i]];
        }
        previous = peer;
    }
}

torus_grid_t *torus_grid_create(const torus_placement_t *placement, int32_t dimensions,
                                const int *sizes, const int *periods)
{
    torus_grid_t *grid = calloc(1, sizeof(*grid) + (size_t) dimensions * sizeof(torus_dimension_t)
                                       + (size_t) torus_link_count(placement) * sizeof(int32_t));
    if (NULL == grid) {
        return NULL;
    }
    grid->pairs = (int32_t *) &grid->dimensions[dimensions];
    for (int32_t i = dimensions - 1, stride = 1; i >= 0; stride *= sizes[i--]) {
        grid->dimensions[i] = (torus_dimension_t){sizes[i], stride, 0 != periods[i]};
        grid->sides += 2;
    }
    for (int32_t rank = 0; rank < placement->size; ++rank) {
        count_pairs(grid, placement, rank);
    }
    return grid;
}
