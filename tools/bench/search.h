/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The search for a collective's rules. It knows nothing of MPI, and the same times lead it through
 * the same steps, so all ranks can run it side by side.
 */

#ifndef TORUS_BENCH_SEARCH_H
#define TORUS_BENCH_SEARCH_H

#include "race.h"
#include "select/rules.h"

#define TORUS_MAX_CANDIDATES 16

typedef struct {
    torus_stopwatch_t stopwatch;
    /* Told the winner at each size on the way up. It may be NULL. */
    void (*progress)(void *context, size_t bytes, const torus_recipe_t *winner, double seconds);
    const torus_algorithm_t *candidates[TORUS_MAX_CANDIDATES]; /* the first wins ties */
    int32_t candidate_count;
    size_t smallest; /* these two are multiples of element */
    size_t largest;
    size_t element;
    size_t blocks;      /* about the most that one link carries in a call */
    double longest;     /* seconds: no size is tried past the first whose winner takes this long */
    bool links_guessed; /* so a window that follows them may be far too large */
} torus_search_t;

/* Returns the number of rules: 0 if the stopwatch broke, or no candidate applies. */
int32_t torus_search(const torus_search_t *search, torus_rule_t rules[TORUS_MAX_RULES]);

#endif
