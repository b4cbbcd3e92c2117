/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One way to run a call: what a rule prescribes, or the estimates choose. */

#ifndef TORUS_RECIPE_H
#define TORUS_RECIPE_H

#include "algorithms/algorithms.h"

typedef struct {
    const torus_algorithm_t *algorithm; /* NULL is the fallback */
    size_t window;                      /* as the spec's overrides, so 0 follows the links */
    size_t segment;
} torus_recipe_t;

static inline bool torus_recipes_match(const torus_recipe_t *a, const torus_recipe_t *b)
{
    return a->algorithm == b->algorithm && a->window == b->window && a->segment == b->segment;
}

#endif
