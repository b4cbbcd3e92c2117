/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "race.h"

#include <math.h>

/* Seconds. The scheduler's hiccups hardly show in such a call, and repeating it is dear. */
#define LONG_CALL 0.1

/* Ratios of the challenger's time to the holder's that end a comparison early. */
#define BEHIND 1.05
#define FAR_AHEAD 0.8

void torus_race_restart(torus_race_t *race, size_t bytes)
{
    race->bytes = bytes;
    race->runner_count = 0;
}

static torus_race_entry_t *runner_of(torus_race_t *race, const torus_recipe_t *recipe)
{
    for (int32_t i = 0; i < race->runner_count; ++i) {
        if (torus_recipes_match(recipe, &race->runners[i].recipe)) {
            return &race->runners[i];
        }
    }
    race->runner_count = TORUS_MAX_RUNNERS == race->runner_count ? 0 : race->runner_count;
    race->runners[race->runner_count] = (torus_race_entry_t){.recipe = *recipe};
    return &race->runners[race->runner_count++];
}

/*
 * The mean of all laps but the worst. One slow lap may be anybody's fault, but a median would also
 * forgive a recipe that overflows a buffer, and waits for TCP's timer, in two calls of five.
 */
static double score(const torus_race_entry_t *runner)
{
    double worst = runner->laps[0];
    double sum = 0;
    for (int32_t i = 1; i < runner->lap_count; ++i) {
        sum += fmin(worst, runner->laps[i]);
        worst = fmax(worst, runner->laps[i]);
    }
    return 1 == runner->lap_count ? worst : sum / (runner->lap_count - 1);
}

double torus_race_time(torus_race_t *race, const torus_recipe_t *recipe, int32_t laps)
{
    torus_race_entry_t *runner = runner_of(race, recipe);
    while (!race->broken && runner->lap_count < laps) {
        double seconds = race->stopwatch.time(race->stopwatch.context, recipe, race->bytes);
        runner->laps[runner->lap_count++] = seconds;
        race->broken = isnan(seconds);
    }
    return race->broken ? INFINITY : score(runner);
}

/* The two take turns, so that a slow spell falls on both. */
bool torus_race_beats(torus_race_t *race, const torus_recipe_t *challenger,
                      const torus_recipe_t *holder, double margin)
{
    if (torus_recipes_match(challenger, holder)) {
        return false;
    }
    for (int32_t laps = 1; laps <= TORUS_MAX_LAPS; ++laps) {
        double own = torus_race_time(race, challenger, laps);
        double target = torus_race_time(race, holder, laps);
        bool is_long = own >= LONG_CALL;
        bool has_lost = 1 == laps   ? is_long && own > BEHIND * target
                        : 2 == laps ? own > (is_long ? 1 - margin : BEHIND) * target
                                    : own >= (1 - margin) * target;
        if (isinf(own) || has_lost) {
            return false;
        }
        if (laps >= 3 && own < FAR_AHEAD * target) {
            break;
        }
    }
    return true;
}
