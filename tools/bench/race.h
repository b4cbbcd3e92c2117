/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Recipes compared at one size, with as few timings as noise allows. */

#ifndef TORUS_BENCH_RACE_H
#define TORUS_BENCH_RACE_H

#include "select/recipe.h"

#define TORUS_MAX_LAPS 5
#define TORUS_MAX_RUNNERS 512

typedef struct {
    /* Seconds for one call: INFINITY if the recipe does not apply, and NAN to end the search. */
    double (*time)(void *context, const torus_recipe_t *recipe, size_t bytes);
    void *context;
} torus_stopwatch_t;

typedef struct {
    torus_recipe_t recipe;
    double laps[TORUS_MAX_LAPS];
    int32_t lap_count;
} torus_race_entry_t;

typedef struct {
    torus_stopwatch_t stopwatch;
    size_t bytes;
    bool broken; /* the stopwatch gave NAN, so it is not asked again and all times are infinite */
    torus_race_entry_t runners[TORUS_MAX_RUNNERS];
    int32_t runner_count;
} torus_race_t;

/* Forgets all times. */
void torus_race_restart(torus_race_t *race, size_t bytes);

/* A recipe's seconds, once it has been timed at least `laps` times. */
double torus_race_time(torus_race_t *race, const torus_recipe_t *recipe, int32_t laps);

/* Whether the challenger saves more than `margin`, a fraction of the holder's time. */
bool torus_race_beats(torus_race_t *race, const torus_recipe_t *challenger,
                      const torus_recipe_t *holder, double margin);

#endif
