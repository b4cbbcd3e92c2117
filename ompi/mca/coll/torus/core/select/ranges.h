/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Sorted ranges of size, each with one action: the data in a row of the table of choices. */

#ifndef TORUS_RANGES_H
#define TORUS_RANGES_H

#include "select/recipe.h"

typedef struct {
    torus_recipe_t recipe; /* with no algorithm, the call goes to the fallback */
    bool is_open;          /* the estimates have yet to choose the algorithm */
    bool learns;           /* calls follow the conditions that earlier ones have shown */
} torus_action_t;

typedef struct {
    size_t from; /* bytes; it ends where the next one starts */
    torus_action_t action;
} torus_size_range_t;

/* All zero has no range yet. Otherwise the first starts at 0, and neighbours differ. */
typedef struct {
    torus_size_range_t *items;
    int32_t count;
    int32_t capacity;
} torus_ranges_t;

/* Gives the sizes from `first` to `last` one action. Returns false if memory ran out. */
bool torus_ranges_write(torus_ranges_t *ranges, size_t first, size_t last, torus_action_t action);

/* The range that holds a size, in O(log n). It lasts until the next write. */
static inline const torus_size_range_t *torus_ranges_find(const torus_ranges_t *ranges,
                                                          size_t bytes)
{
    const torus_size_range_t *range = ranges->items;

    for (int32_t count = ranges->count; count > 1; count -= count / 2) {
        range += range[count / 2].from <= bytes ? count / 2 : 0;
    }
    return range;
}

static inline size_t torus_range_last(const torus_ranges_t *ranges, const torus_size_range_t *range)
{
    return range + 1 == ranges->items + ranges->count ? SIZE_MAX : range[1].from - 1;
}

#endif
