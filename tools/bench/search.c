/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "search.h"

#include "model/conditions.h"
#include "model/loads.h"
#include "model/network.h"

#include <math.h>
#include <stdlib.h>

#define MIN_WINDOW 4096
#define MIN_SEGMENT 1024
#define UNLIMITED_WINDOW ((size_t) 1 << 30)

/* An algorithm is not tried if it looks this many times slower than another, at any likely rate. */
#define MAX_SLOWDOWN 3.0
#define SLOW_LINKS (-6)

/* A recipe must save this much, twice, since one call can be lucky. */
#define MIN_GAIN 0.98
#define MAX_DOUBLINGS 4

typedef struct {
    const torus_coll_spec_t *spec;
    torus_recipe_timer_t timer;
    void *context;
} search_t;

typedef struct {
    torus_recipe_t recipe;
    double seconds;
} timed_t;

static bool challenge(const search_t *search, timed_t *best, torus_recipe_t recipe)
{
    double seconds = 0;

    for (int run = 0; run < 2; ++run) {
        seconds = fmax(seconds, search->timer(search->context, &recipe));
        if (seconds >= MIN_GAIN * best->seconds) {
            return false;
        }
    }
    *best = (timed_t){recipe, seconds};
    return true;
}

/* A window that holds all that crosses the busiest link holds nothing back. */
static bool window_matters(const torus_coll_spec_t *spec, size_t window)
{
    int32_t link = TORUS_NONE;

    torus_link_bound(spec, &link);
    return TORUS_NONE != link && window >= MIN_WINDOW
           && (double) window < torus_link_load(spec, link);
}

/* Whether a burst overflows a buffer is for the timing to find out. */
static bool is_promising(torus_coll_spec_t spec, const torus_algorithm_t *algorithm)
{
    spec.window = UNLIMITED_WINDOW;
    return algorithm->estimate(&spec)
           <= MAX_SLOWDOWN * torus_algorithm_choose(&spec)->estimate(&spec);
}

static const torus_algorithm_t *quickest_paced(const torus_coll_spec_t *spec)
{
    const torus_algorithm_t *best = NULL;

    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        const torus_algorithm_t *algorithm = torus_algorithms[i];

        if (algorithm->is_paced && torus_algorithm_applies(algorithm, spec)
            && (NULL == best || algorithm->estimate(spec) < best->estimate(spec))) {
            best = algorithm;
        }
    }
    return best;
}

/* A loss does not show by how much a window is too large, so this takes long strides. */
static timed_t try_windows(const search_t *search, const torus_algorithm_t *algorithm)
{
    static const double factors[] = {1.0 / 8, 1.0 / 32, 4, 16};
    const size_t natural = torus_network_of(search->spec).min_window;
    timed_t best = {{.algorithm = algorithm}, INFINITY};

    challenge(search, &best, best.recipe);
    for (size_t i = 0; i < sizeof(factors) / sizeof(*factors); ++i) {
        const size_t window = (size_t) (factors[i] * (double) natural);

        if (window_matters(search->spec, TORUS_MIN(window, natural))) {
            challenge(search, &best, (torus_recipe_t){algorithm, window, 0});
        }
    }
    return best;
}

static void climb_window(const search_t *search, timed_t *best, double factor)
{
    for (int i = 0; i < MAX_DOUBLINGS; ++i) {
        torus_recipe_t recipe = best->recipe;
        const size_t before =
            0 == recipe.window ? torus_network_of(search->spec).min_window : recipe.window;

        recipe.window = (size_t) (factor * (double) before);
        if (!window_matters(search->spec, TORUS_MIN(before, recipe.window))
            || !challenge(search, best, recipe)) {
            return;
        }
    }
}

static void climb_segment(const search_t *search, timed_t *best, double factor)
{
    for (int i = 0; i < 2 * MAX_DOUBLINGS; ++i) {
        torus_recipe_t recipe = best->recipe;
        torus_coll_spec_t spec = *search->spec;

        spec.window = recipe.window;
        spec.segment = recipe.segment;
        const torus_network_t network = torus_network_of(&spec);
        const size_t usual = NULL == recipe.algorithm->segment
                                 ? torus_network_segment(&network, network.min_window, SIZE_MAX)
                                 : recipe.algorithm->segment(&spec);

        recipe.segment = (size_t) (factor * (double) TORUS_MIN(usual, spec.bytes));
        if (recipe.segment < MIN_SEGMENT
            || recipe.segment > TORUS_MIN(network.min_window / 2, spec.bytes)
            || !challenge(search, best, recipe)) {
            return;
        }
    }
}

bool torus_search(const torus_coll_spec_t *spec, bool may_fall_back, torus_recipe_timer_t timer,
                  void *context, torus_recipe_t *winner)
{
    const search_t search = {spec, timer, context};
    const torus_conditions_t slowest = {.speed = spec->placement->has_rates ? 0 : SLOW_LINKS};
    torus_view_t *view = torus_view_create(spec->placement, torus_spec_transport(spec), slowest);
    torus_coll_spec_t slow = *spec;

    if (NULL == view) {
        return false;
    }
    slow.placement = &view->placement;
    const torus_algorithm_t *paced = quickest_paced(&slow);
    timed_t best = try_windows(&search, NULL == paced ? torus_algorithm_choose(spec) : paced);
    const torus_recipe_t first = best.recipe;

    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        const torus_algorithm_t *algorithm = torus_algorithms[i];

        if (first.algorithm != algorithm && torus_algorithm_applies(algorithm, spec)
            && (is_promising(*spec, algorithm) || is_promising(slow, algorithm))) {
            challenge(&search, &best,
                      (torus_recipe_t){
                          algorithm, torus_algorithm_has_window(algorithm) ? first.window : 0, 0});
        }
    }
    if (torus_algorithm_has_window(best.recipe.algorithm)) {
        climb_window(&search, &best, 2);
        climb_window(&search, &best, 0.5);
        climb_segment(&search, &best, 0.5);
        climb_segment(&search, &best, 2);
    }
    if (may_fall_back) {
        challenge(&search, &best, (torus_recipe_t){0});
    }
    free(view);
    *winner = best.recipe;
    return true;
}
