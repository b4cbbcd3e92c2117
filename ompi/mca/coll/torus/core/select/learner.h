/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The search for the quickest recipe of a call that repeats. It is a pure function of the spec and
 * of the outcomes that it is told, so ranks that agree on those try the same recipes.
 */

#ifndef TORUS_LEARNER_H
#define TORUS_LEARNER_H

#include "select/recipe.h"

/* With an untimed call before them, the winner runs from the twentieth call at the latest. */
#define TORUS_MAX_TRIALS 18

typedef struct {
    bool keeps_algorithm; /* only its window and segment may change */
    bool may_fall_back;
    bool knows_rates;
    bool knows_buffers;
} torus_tuning_limits_t;

typedef struct {
    double seconds;  /* on the slowest rank */
    uint64_t resent; /* TCP segments, by all hosts */
} torus_outcome_t;

typedef struct {
    torus_recipe_t recipe;
    int32_t runs;
    double sum;
    double least;
} torus_candidate_t;

typedef struct {
    torus_tuning_limits_t limits;
    torus_recipe_t recipe; /* the next to be timed, or the winner */
    bool is_done;

    int32_t trials;
    int32_t step;      /* of the search */
    bool repeats_step; /* that step is taken again if this trial is quicker */
    bool is_cold;      /* the next trial may have to open connections */
    double speed;      /* of the links, as a multiple of the placement's rates; 0 until measured */
    int32_t count;
    torus_candidate_t candidates[TORUS_MAX_TRIALS];
} torus_learner_t;

/* `first` has had its untimed call. If there is nothing to try, the learner is done at once. */
void torus_learner_begin(torus_learner_t *learner, torus_tuning_limits_t limits,
                         torus_recipe_t first);

/* Takes the outcome of learner->recipe, and moves on. The spec has no overrides. */
torus_status_t torus_learner_report(torus_learner_t *learner, const torus_coll_spec_t *spec,
                                    torus_outcome_t outcome);

#endif
