/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/ranges.h"

#include <stdlib.h>
#include <string.h>

static bool actions_match(const torus_action_t *a, const torus_action_t *b)
{
    return torus_recipes_match(&a->recipe, &b->recipe) && a->is_open == b->is_open
           && a->learns == b->learns;
}

static void merge_neighbours(torus_ranges_t *ranges)
{
    int32_t kept = 1;

    for (int32_t i = 1; i < ranges->count; ++i) {
        if (!actions_match(&ranges->items[kept - 1].action, &ranges->items[i].action)) {
            ranges->items[kept++] = ranges->items[i];
        }
    }
    ranges->count = kept;
}

/* Makes a range start at this size, and returns its index. There is room for it. */
static int32_t split_at(torus_ranges_t *ranges, size_t bytes)
{
    const int32_t index = (int32_t) (torus_ranges_find(ranges, bytes) - ranges->items);
    torus_size_range_t *range = &ranges->items[index];

    if (bytes == range->from) {
        return index;
    }
    memmove(range + 1, range, (size_t) (ranges->count++ - index) * sizeof(*range));
    range[1].from = bytes;
    return index + 1;
}

bool torus_ranges_write(torus_ranges_t *ranges, size_t first, size_t last, torus_action_t action)
{
    if (ranges->count + 3 > ranges->capacity) {
        const int32_t capacity = 2 * ranges->count + 3;
        torus_size_range_t *items = reallocarray(ranges->items, (size_t) capacity, sizeof(*items));

        if (NULL == items) {
            return false;
        }
        ranges->items = items;
        ranges->capacity = capacity;
    }
    if (0 == ranges->count) {
        ranges->items[ranges->count++] = (torus_size_range_t){0, {.is_open = true}};
    }
    const int32_t start = split_at(ranges, first);
    const int32_t end = SIZE_MAX == last ? ranges->count : split_at(ranges, last + 1);

    for (int32_t i = start; i < end; ++i) {
        ranges->items[i].action = action;
    }
    merge_neighbours(ranges);
    return true;
}
