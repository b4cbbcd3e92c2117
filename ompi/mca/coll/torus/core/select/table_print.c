/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The table as `coll_torus_verbose=2` and torus-plan show it. */

#include "select/table.h"

#include <stdio.h>

#include "base/arithmetic.h"

/* Printing fills in a row up to this size, and takes the last entry to hold from there on. */
#define MAX_PRINTED ((size_t) 1 << 30)

static void format_range(const torus_row_t *row, const torus_size_range_t *range, char *line,
                         size_t size)
{
    const torus_recipe_t *recipe = &range->action.recipe;
    const bool may_be_listed =
        &torus_alltoallv_shift == recipe->algorithm && recipe->algorithm != row->forced;

    snprintf(line, size, "%s%s%s%s%s%s from %zu bytes: %s%s, window %zu, segment %zu%s",
             0 != (row->variant & TORUS_VARIANT_REQUEST) ? "i" : "",
             torus_collectives[row->collective].name,
             0 != (row->variant & TORUS_VARIANT_ORDERED) ? " (ordered)" : "",
             0 != (row->variant & TORUS_VARIANT_UNCUT) ? " (uncut)" : "",
             0 != (row->variant & TORUS_VARIANT_LISTED) ? " (listed)" : "",
             0 != (row->variant & TORUS_VARIANT_KEPT) ? " (no fallback)" : "", range->from,
             NULL == recipe->algorithm ? "fallback" : recipe->algorithm->name,
             may_be_listed ? " or phases" : "", recipe->window, recipe->segment,
             range->action.learns ? ", learns" : "");
}

bool torus_table_print(torus_table_t *table, torus_row_t *row,
                       void (*print)(void *context, const char *line), void *context)
{
    const size_t largest =
        TORUS_BARRIER == torus_collectives[row->collective].pattern ? 1 : MAX_PRINTED;
    torus_action_t action;
    char line[160];

    for (size_t bytes = 0; bytes <= largest;) {
        if (!torus_table_action(table, row, bytes, &action)) {
            return false;
        }
        const size_t last = torus_range_last(&row->ranges, torus_ranges_find(&row->ranges, bytes));
        bytes = TORUS_MIN(last, largest) + 1;
    }
    for (const torus_size_range_t *range = row->ranges.items;
         range < row->ranges.items + row->ranges.count && range->from <= largest; ++range) {
        format_range(row, range, line, sizeof(line));
        print(context, line);
    }
    return true;
}
