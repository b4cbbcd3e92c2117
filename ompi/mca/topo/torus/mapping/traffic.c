/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/traffic.h"

#include <stdlib.h>

typedef struct {
    int32_t load; /* the same in both directions */
    bool stale;   /* the load has changed since its time entered the tournament */
} cable_t;

/* Entry 1 wins, entry i plays 2i against 2i + 1, and node n enters at node_count + n. */
typedef struct {
    double time;
    double squares; /* summed over the entry's nodes; never adjusted, so it cannot drift */
} entry_t;

typedef struct {
    cable_t *cables; /* by node */
    entry_t *tournament;
    int32_t *stale; /* nodes */
    int32_t stale_count;
} tally_t;

struct torus_traffic {
    const torus_lattice_t *lattice;
    tally_t tallies[TORUS_MAX_AXES];
};

torus_grid_traffic_t *torus_traffic_create(const torus_lattice_t *lattice)
{
    const size_t nodes = (size_t) lattice->placement->node_count;
    torus_grid_traffic_t *traffic = calloc(1, sizeof(*traffic));

    if (NULL == traffic) {
        return NULL;
    }
    traffic->lattice = lattice;
    for (int axis = 0; axis < lattice->axis_count; ++axis) {
        tally_t *tally = &traffic->tallies[axis];

        tally->cables = calloc(nodes, sizeof(*tally->cables));
        tally->tournament = calloc(2 * nodes, sizeof(*tally->tournament));
        tally->stale = calloc(nodes, sizeof(*tally->stale));
        if (NULL == tally->cables || NULL == tally->tournament || NULL == tally->stale) {
            torus_traffic_free(traffic);
            return NULL;
        }
    }
    return traffic;
}

void torus_traffic_free(torus_grid_traffic_t *traffic)
{
    for (int axis = 0; NULL != traffic && axis < TORUS_MAX_AXES; ++axis) {
        free(traffic->tallies[axis].cables);
        free(traffic->tallies[axis].tournament);
        free(traffic->tallies[axis].stale);
    }
    free(traffic);
}

static void load_route(const torus_placement_t *placement, tally_t *tally, int32_t from, int32_t to,
                       int32_t load)
{
    int32_t ends[2] = {torus_node_at(placement, from), torus_node_at(placement, to)};

    while (ends[0] != ends[1]) {
        /* In depth-first order, the later of two nodes is never above the other. */
        int32_t *node = &ends[ends[1] > ends[0]];
        cable_t *cable = &tally->cables[*node];

        cable->load += load;
        if (!cable->stale) {
            cable->stale = true;
            tally->stale[tally->stale_count++] = *node;
        }
        *node = placement->nodes[*node].parent;
    }
}

/* Adds (1) or removes (-1) the traffic between a cell and the next along an axis. */
static void load_pair(torus_grid_traffic_t *traffic, const int32_t *layout, int axis, int32_t cell,
                      int32_t sign)
{
    const torus_axis_t *along = &traffic->lattice->axes[axis];
    const int32_t next = torus_next_cell(along, cell);

    load_route(traffic->lattice->placement, &traffic->tallies[axis], layout[cell], layout[next],
               sign * (next < cell ? along->wrap_load : TORUS_PAIR_LOAD));
}

static entry_t entry_of(const torus_placement_t *placement, const tally_t *tally, size_t node)
{
    const int32_t load = tally->cables[node].load;
    const double time = 0 == load ? 0 : load / placement->nodes[node].rate;

    return (entry_t){time, time * time};
}

static void play(entry_t *tournament, size_t entry)
{
    const entry_t *pair = &tournament[2 * entry];

    tournament[entry] = (entry_t){pair[0].time < pair[1].time ? pair[1].time : pair[0].time,
                                  pair[0].squares + pair[1].squares};
}

static void replay_all(const torus_placement_t *placement, tally_t *tally)
{
    const size_t nodes = (size_t) placement->node_count;

    for (size_t node = 0; node < nodes; ++node) {
        tally->cables[node].stale = false;
        tally->tournament[nodes + node] = entry_of(placement, tally, node);
    }
    for (size_t entry = nodes - 1; entry > 0; --entry) {
        play(tally->tournament, entry);
    }
    tally->stale_count = 0;
}

static void replay_stale(const torus_placement_t *placement, tally_t *tally)
{
    while (tally->stale_count > 0) {
        const size_t node = (size_t) tally->stale[--tally->stale_count];
        const entry_t fresh = entry_of(placement, tally, node);
        size_t entry = (size_t) placement->node_count + node;

        tally->cables[node].stale = false;
        if (fresh.time != tally->tournament[entry].time) {
            tally->tournament[entry] = fresh;
            while ((entry /= 2) > 0) {
                play(tally->tournament, entry);
            }
        }
    }
}

torus_layout_cost_t torus_traffic_cost(torus_grid_traffic_t *traffic)
{
    const torus_lattice_t *lattice = traffic->lattice;
    torus_layout_cost_t cost = {0, 0};

    for (int axis = 0; axis < lattice->axis_count; ++axis) {
        tally_t *tally = &traffic->tallies[axis];

        replay_stale(lattice->placement, tally);
        cost.busiest += lattice->axes[axis].weight * tally->tournament[1].time;
        cost.squares += lattice->axes[axis].weight * tally->tournament[1].squares;
    }
    return cost;
}

torus_layout_cost_t torus_traffic_count(torus_grid_traffic_t *traffic, const int32_t *layout)
{
    const torus_lattice_t *lattice = traffic->lattice;

    for (int axis = 0; axis < lattice->axis_count; ++axis) {
        for (int32_t node = 0; node < lattice->placement->node_count; ++node) {
            traffic->tallies[axis].cables[node].load = 0;
        }
        for (int32_t cell = 0; cell < lattice->cells; ++cell) {
            load_pair(traffic, layout, axis, cell, 1);
        }
        replay_all(lattice->placement, &traffic->tallies[axis]);
    }
    return torus_traffic_cost(traffic);
}

static void load_cell(torus_grid_traffic_t *traffic, const int32_t *layout, int32_t cell,
                      int32_t sign)
{
    const torus_lattice_t *lattice = traffic->lattice;

    for (int axis = 0; axis < lattice->axis_count; ++axis) {
        load_pair(traffic, layout, axis, cell, sign);
        load_pair(traffic, layout, axis, torus_previous_cell(&lattice->axes[axis], cell), sign);
    }
}

void torus_traffic_move(torus_grid_traffic_t *traffic, int32_t *layout, int32_t cell,
                        int32_t position)
{
    load_cell(traffic, layout, cell, -1);
    layout[cell] = position;
    load_cell(traffic, layout, cell, 1);
}

int32_t torus_traffic_busiest(const torus_grid_traffic_t *traffic, int axis)
{
    const entry_t *tournament = traffic->tallies[axis].tournament;
    const size_t nodes = (size_t) traffic->lattice->placement->node_count;
    size_t entry = 1;

    while (entry < nodes) {
        entry = 2 * entry + (tournament[2 * entry].time < tournament[entry].time);
    }
    return (int32_t) (entry - nodes);
}
