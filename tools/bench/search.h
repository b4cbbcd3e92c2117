/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The search for the quickest recipe of one call, which --tune runs at each size. */

#ifndef TORUS_BENCH_SEARCH_H
#define TORUS_BENCH_SEARCH_H

#include "select/recipe.h"

/* Seconds for one call. It may be infinite. */
typedef double (*torus_recipe_timer_t)(void *context, const torus_recipe_t *recipe);

/*
 * The spec has no overrides. The steps depend only on it and on the times, so ranks that share
 * those take the same steps. Returns false if memory ran out.
 */
bool torus_search(const torus_coll_spec_t *spec, bool may_fall_back, torus_recipe_timer_t timer,
                  void *context, torus_recipe_t *winner);

#endif
