/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/swaps.h"

#include <stdlib.h>

/* A trial costs in proportion to the axes, so a pass makes at most MAX_WORK / axes of them. */
#define TRIALS_PER_CELL 64
#define MAX_WORK 60000

/* A larger grid would not settle again within its trials, once it had been shaken. */
#define MAX_SHAKEN_CELLS 256
#define SHAKES 3

typedef struct {
    int32_t first;
    int32_t second;
} swap_t;

typedef struct {
    const torus_lattice_t *lattice;
    torus_grid_traffic_t *traffic;
    int32_t *layout;
    int32_t *cell_at; /* by position, or TORUS_NONE */
    uint64_t random;
    int32_t trials;
    torus_layout_cost_t now;
    torus_layout_cost_t best;
    swap_t *since_best; /* cheaper than a copy of each best layout */
    int32_t since_best_count;
} swapper_t;

/* Knuth's linear congruential generator for MMIX. */
static int32_t draw(swapper_t *swapper, int32_t bound)
{
    swapper->random = swapper->random * 6364136223846793005U + 1442695040888963407U;
    return (int32_t) ((swapper->random >> 32) * (uint64_t) bound >> 32);
}

static int32_t draw_position(swapper_t *swapper, int32_t node)
{
    const torus_range_t ranks = swapper->lattice->placement->nodes[node].ranks;

    return ranks.first + draw(swapper, ranks.count);
}

/* Half of the time a cell under the busiest link, since the others can only break ties. */
static int32_t draw_cell(swapper_t *swapper, int axis)
{
    int32_t cell = TORUS_NONE;

    if (0 == draw(swapper, 2)) {
        const int32_t busiest = torus_traffic_busiest(swapper->traffic, axis);

        cell = swapper->cell_at[draw_position(swapper, busiest)];
    }
    return TORUS_NONE == cell ? draw(swapper, swapper->lattice->cells) : cell;
}

/* Sends a cell to the host of one of its neighbours or, ever less often, further from there. */
static swap_t draw_swap(swapper_t *swapper)
{
    const torus_placement_t *placement = swapper->lattice->placement;
    const int axis = draw(swapper, swapper->lattice->axis_count);
    const torus_axis_t *along = &swapper->lattice->axes[axis];
    const int32_t cell = draw_cell(swapper, axis);
    const int32_t neighbour =
        0 == draw(swapper, 2) ? torus_next_cell(along, cell) : torus_previous_cell(along, cell);
    int32_t node = torus_node_at(placement, swapper->layout[neighbour]);

    while (node > 0 && (1 == placement->nodes[node].ranks.count || 0 == draw(swapper, 2))) {
        node = placement->nodes[node].parent;
    }
    return (swap_t){swapper->layout[cell], draw_position(swapper, node)};
}

static void put(swapper_t *swapper, int32_t cell, int32_t position)
{
    swapper->cell_at[position] = cell;
    if (TORUS_NONE != cell) {
        torus_traffic_move(swapper->traffic, swapper->layout, cell, position);
    }
}

/* Applying a swap a second time undoes it. */
static torus_layout_cost_t apply(swapper_t *swapper, swap_t swap)
{
    const int32_t displaced = swapper->cell_at[swap.second];

    put(swapper, swapper->cell_at[swap.first], swap.second);
    put(swapper, displaced, swap.first);
    return torus_traffic_cost(swapper->traffic);
}

/* Slack is by what fraction the two measures together may grow. */
static bool is_tolerable(const swapper_t *swapper, torus_layout_cost_t cost, double slack)
{
    const double growth = (cost.busiest - swapper->now.busiest) / swapper->best.busiest
                          + (cost.squares - swapper->now.squares) / swapper->best.squares;

    return !torus_costs_less(swapper->now, cost) || (slack > 0 && growth < slack);
}

static void try_swap(swapper_t *swapper, double slack)
{
    const int32_t *host_at = swapper->lattice->placement->host_at;
    const swap_t swap = draw_swap(swapper);

    if (host_at[swap.first] == host_at[swap.second]) {
        return;
    }
    const torus_layout_cost_t cost = apply(swapper, swap);
    if (!is_tolerable(swapper, cost, slack)) {
        apply(swapper, swap);
        return;
    }
    swapper->now = cost;
    swapper->since_best[swapper->since_best_count++] = swap;
    if (torus_costs_less(cost, swapper->best)) {
        swapper->best = cost;
        swapper->since_best_count = 0;
    }
}

/* Threshold accepting: the slack shrinks to nothing. Ends at the best layout so far. */
static void run_pass(swapper_t *swapper, double slack)
{
    for (int32_t left = swapper->trials; left > 0 && swapper->best.squares > 0; --left) {
        try_swap(swapper, slack * left / swapper->trials);
    }
    while (swapper->since_best_count > 0) {
        swapper->now = apply(swapper, swapper->since_best[--swapper->since_best_count]);
    }
}

static void run_passes(swapper_t *swapper)
{
    const torus_lattice_t *lattice = swapper->lattice;

    for (int32_t position = 0; position < lattice->placement->size; ++position) {
        swapper->cell_at[position] = TORUS_NONE;
    }
    for (int32_t cell = 0; cell < lattice->cells; ++cell) {
        swapper->cell_at[swapper->layout[cell]] = cell;
    }
    swapper->now = swapper->best = torus_traffic_count(swapper->traffic, swapper->layout);
    /* One cell's share of the traffic is the scale of what a swap can change. */
    for (int shake = SHAKES; shake > 0 && lattice->cells <= MAX_SHAKEN_CELLS; --shake) {
        run_pass(swapper, (double) (1 << shake) / lattice->cells);
    }
    run_pass(swapper, 0);
}

bool torus_improve(const torus_lattice_t *lattice, torus_grid_traffic_t *traffic, int32_t *layout)
{
    const int32_t most = MAX_WORK / lattice->axis_count;
    const int32_t trials =
        lattice->cells < most / TRIALS_PER_CELL ? TRIALS_PER_CELL * lattice->cells : most;
    swapper_t swapper = {.lattice = lattice,
                         .traffic = traffic,
                         .layout = layout,
                         .cell_at = calloc((size_t) lattice->placement->size, sizeof(int32_t)),
                         .trials = trials,
                         .since_best = calloc((size_t) trials, sizeof(swap_t))};
    const bool allocated = NULL != swapper.cell_at && NULL != swapper.since_best;

    if (allocated) {
        run_passes(&swapper);
    }
    free(swapper.cell_at);
    free(swapper.since_best);
    return allocated;
}
