/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/mapping.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "mapping/quotas.h"
#include "mapping/slices.h"
#include "mapping/swaps.h"
#include "mapping/tiles.h"

typedef struct {
    torus_lattice_t lattice;
    torus_grid_traffic_t *traffic;
    int32_t *quotas[TORUS_QUOTA_RULES];
    int32_t *trial;
    int32_t *best;
    torus_layout_cost_t best_cost;
    int best_rule;
} search_t;

static void judge_trial(search_t *search, int rule)
{
    const torus_layout_cost_t cost = torus_traffic_count(search->traffic, search->trial);

    if (torus_costs_less(cost, search->best_cost)) {
        memcpy(search->best, search->trial, (size_t) search->lattice.cells * sizeof(int32_t));
        search->best_cost = cost;
        search->best_rule = rule;
    }
}

static bool try_tiles(search_t *search, int rule)
{
    if (!torus_tile(&search->lattice, search->quotas[rule], search->trial)) {
        return false;
    }
    judge_trial(search, rule);
    return true;
}

static bool try_slices(search_t *search, int rule, int spared, bool by_factors)
{
    const torus_slicing_t slicing = {.spared = spared, .by_factors = by_factors};

    if (!torus_slice(&search->lattice, search->quotas[rule], slicing, search->trial)) {
        return false;
    }
    judge_trial(search, rule);
    return true;
}

static bool repeats_earlier_rule(const search_t *search, int rule)
{
    const size_t bytes = (size_t) search->lattice.placement->node_count * sizeof(int32_t);

    for (int earlier = 0; earlier < rule; ++earlier) {
        if (0 == memcmp(search->quotas[earlier], search->quotas[rule], bytes)) {
            return true;
        }
    }
    return false;
}

/* Judges each choice of ranks by two layouts. The other layouts are tried only on the best choice.
 */
static bool choose_ranks(search_t *search)
{
    const torus_placement_t *placement = search->lattice.placement;
    const int rules = search->lattice.cells < placement->size ? TORUS_QUOTA_RULES : 1;
    bool done = true;

    for (int rule = 0; done && rule < rules; ++rule) {
        search->quotas[rule] = calloc((size_t) placement->node_count, sizeof(int32_t));
        done = NULL != search->quotas[rule]
               && torus_set_quotas(&search->lattice, rule, search->quotas[rule]);
        if (done && !repeats_earlier_rule(search, rule)) {
            done = try_tiles(search, rule) && try_slices(search, rule, 0, true);
        }
    }
    return done;
}

static bool try_other_slices(search_t *search)
{
    const int rule = search->best_rule;
    bool done = try_slices(search, rule, 0, false);

    /* Past the first few, ever larger steps keep grids of many axes quick. */
    for (int spared = 1; done && spared < search->lattice.axis_count; spared += 1 + spared / 3) {
        done = try_slices(search, rule, spared, true) && try_slices(search, rule, spared, false);
    }
    return done;
}

static bool find_layout(search_t *search)
{
    const torus_lattice_t *lattice = &search->lattice;
    const int32_t *unmoved = lattice->placement->position_of;

    if (!choose_ranks(search) || !try_other_slices(search)) {
        return false;
    }
    memcpy(search->trial, unmoved, (size_t) lattice->cells * sizeof(int32_t));
    judge_trial(search, search->best_rule);
    if (!torus_improve(lattice, search->traffic, search->best)) {
        return false;
    }
    /* Ranks move only for a gain. */
    const torus_layout_cost_t found = torus_traffic_count(search->traffic, search->best);
    if (!torus_costs_less(found, torus_traffic_count(search->traffic, unmoved))) {
        memcpy(search->best, unmoved, (size_t) lattice->cells * sizeof(int32_t));
    }
    return true;
}

bool torus_map_grid(const torus_placement_t *placement, const torus_grid_shape_t *shape,
                    int32_t *rank_of)
{
    search_t search = {.best = rank_of, .best_cost = {DBL_MAX, DBL_MAX}};

    torus_lattice_init(&search.lattice, placement, shape);
    if (0 == search.lattice.axis_count) {
        rank_of[0] = 0;
        return true;
    }
    search.traffic = torus_traffic_create(&search.lattice);
    search.trial = calloc((size_t) search.lattice.cells, sizeof(int32_t));
    const bool done = NULL != search.traffic && NULL != search.trial && find_layout(&search);

    for (int32_t cell = 0; done && cell < search.lattice.cells; ++cell) {
        rank_of[cell] = placement->rank_at[search.best[cell]];
    }
    for (int rule = 0; rule < TORUS_QUOTA_RULES; ++rule) {
        free(search.quotas[rule]);
    }
    free(search.trial);
    torus_traffic_free(search.traffic);
    return done;
}
