/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/tiles.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>

/* Level 0 is the grid, and each further one is at most half as large. */
#define MAX_LEVELS (TORUS_MAX_AXES + 1)

/* Only grids of many axes have more tilings than this. They get the best one found by then. */
#define MAX_STEPS 200000

typedef struct {
    int32_t side[MAX_LEVELS][TORUS_MAX_AXES];
} tiling_t;

typedef struct {
    const torus_lattice_t *lattice;
    int levels;
    int32_t volume[MAX_LEVELS];
    double rate[MAX_LEVELS]; /* of the link above a tile */
    tiling_t trial;
    tiling_t best;
    torus_layout_cost_t best_cost;
    int32_t steps;
} tiler_t;

static int32_t common_divisor(int32_t first, int32_t second)
{
    return 0 == second ? first : common_divisor(second, first % second);
}

static int32_t fullest_child(const torus_node_t *nodes, const int32_t *quota, int32_t parent)
{
    int32_t fullest = parent + 1;

    for (int32_t node = fullest; node < nodes[parent].end; node = nodes[node].end) {
        fullest = quota[node] > quota[fullest] ? node : fullest;
    }
    return fullest;
}

/* Takes the tiles' sizes from the branch with the most cells, as if all branches were like it. */
static void find_levels(tiler_t *tiler, const int32_t *quota)
{
    const torus_node_t *nodes = tiler->lattice->placement->nodes;
    int level = 0;

    tiler->volume[0] = tiler->lattice->cells;
    for (int32_t node = 0; !nodes[node].is_host;) {
        node = fullest_child(nodes, quota, node);
        const int32_t volume = common_divisor(tiler->volume[level], quota[node]);

        if (volume < tiler->volume[level]) {
            tiler->volume[++level] = volume;
            tiler->rate[level] = nodes[node].rate;
        } else if (nodes[node].rate < tiler->rate[level]) {
            tiler->rate[level] = nodes[node].rate;
        }
    }
    tiler->levels = level + 1;
}

/* The load of a line that runs through the busiest tile. */
static int32_t line_load(const torus_axis_t *axis, int32_t side)
{
    if (side == axis->size) {
        return 0;
    }
    return TORUS_PAIR_LOAD + (2 * side == axis->size ? axis->wrap_load : TORUS_PAIR_LOAD);
}

/* Of the trial's first levels; further ones can only add to it. */
static torus_layout_cost_t estimate(const tiler_t *tiler, int levels)
{
    torus_layout_cost_t cost = {0, 0};

    for (int axis = 0; axis < tiler->lattice->axis_count; ++axis) {
        const torus_axis_t *along = &tiler->lattice->axes[axis];
        double busiest = 0;

        for (int level = 1; level < levels; ++level) {
            const int32_t side = tiler->trial.side[level][axis];
            const double volume = tiler->volume[level];
            const double time = volume / side * line_load(along, side) / tiler->rate[level];

            busiest = time > busiest ? time : busiest;
            cost.squares += along->weight * time * time * tiler->lattice->cells / volume;
        }
        cost.busiest += along->weight * busiest;
    }
    return cost;
}

static void try_level(tiler_t *tiler, int level);

/* From this axis on, the tile's sides multiply to `volume` and the outer tile's to `outer`. */
static void try_sides(tiler_t *tiler, int level, int axis, int32_t volume, int32_t outer)
{
    if (axis == tiler->lattice->axis_count) {
        try_level(tiler, level + 1);
        return;
    }
    const int32_t outer_side = tiler->trial.side[level - 1][axis];
    assert(outer_side > 0 && volume > 0);
    const int32_t longest = common_divisor(outer_side, volume);

    for (int32_t side = longest; side > 0 && tiler->steps < MAX_STEPS; --side) {
        if (0 == longest % side && 0 == outer / outer_side % (volume / side)) {
            tiler->trial.side[level][axis] = side;
            try_sides(tiler, level, axis + 1, volume / side, outer / outer_side);
            /* Counted on the way back, so that the first tiling is always completed. */
            ++tiler->steps;
        }
    }
}

static void try_level(tiler_t *tiler, int level)
{
    const torus_layout_cost_t cost = estimate(tiler, level);

    if (!torus_costs_less(cost, tiler->best_cost)) {
        return;
    }
    if (level < tiler->levels) {
        try_sides(tiler, level, 0, tiler->volume[level], tiler->volume[level - 1]);
    } else {
        tiler->best = tiler->trial;
        tiler->best_cost = cost;
    }
}

/* A cell's place when the cells are listed tile by tile. */
static int32_t place_in_order(const tiler_t *tiler, int32_t cell)
{
    int32_t place = 0;

    for (int level = 0; level < tiler->levels; ++level) {
        for (int axis = tiler->lattice->axis_count - 1; axis >= 0; --axis) {
            const int32_t side = tiler->best.side[level][axis];
            const int32_t inner = level + 1 < tiler->levels ? tiler->best.side[level + 1][axis] : 1;
            const int32_t coordinate = torus_coordinate(&tiler->lattice->axes[axis], cell);

            assert(side > 0 && inner > 0);
            place = place * (side / inner) + coordinate % side / inner;
        }
    }
    return place;
}

static void list_positions(const torus_placement_t *placement, const int32_t *quota,
                           int32_t *positions)
{
    for (int32_t host = 0; host < placement->host_count; ++host) {
        for (int32_t i = 0; i < quota[placement->host_node[host]]; ++i) {
            *positions++ = torus_host(placement, host)->ranks.first + i;
        }
    }
}

bool torus_tile(const torus_lattice_t *lattice, const int32_t *quota, int32_t *layout)
{
    tiler_t tiler = {.lattice = lattice, .best_cost = {DBL_MAX, DBL_MAX}};
    int32_t *positions = calloc((size_t) lattice->cells, sizeof(*positions));

    if (NULL == positions) {
        return false;
    }
    for (int axis = 0; axis < lattice->axis_count; ++axis) {
        tiler.trial.side[0][axis] = lattice->axes[axis].size;
    }
    find_levels(&tiler, quota);
    try_level(&tiler, 1);
    list_positions(lattice->placement, quota, positions);
    for (int32_t cell = 0; cell < lattice->cells; ++cell) {
        layout[cell] = positions[place_in_order(&tiler, cell)];
    }
    free(positions);
    return true;
}
