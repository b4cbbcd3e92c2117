/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What handing a call on is expected to cost. Stock runs small reductions and barriers in the same
 * rounds as torus and in fewer instructions, but pairs ranks by their numbers, wherever they are.
 */

#ifndef TORUS_STOCK_H
#define TORUS_STOCK_H

#include "algorithms/algorithms.h"

typedef struct {
    const torus_algorithm_t *twin; /* torus's algorithm with those rounds */
    double fixed;                  /* seconds that stock takes more, or less */
    double a_byte;
} torus_stock_t;

/* Stock gets some derived types wrong, and only in a reduction does a rank know its peers'. */
static inline bool torus_stock_is_safe(torus_pattern_t pattern)
{
    return TORUS_BARRIER == pattern || torus_pattern_reduces(pattern);
}

/* For a pattern that is safe, in O(P log P). Calls that do not block go to libnbc. */
torus_status_t torus_stock_of(const torus_placement_t *placement, torus_pattern_t pattern,
                              bool blocks, torus_stock_t *stock);

bool torus_stock_wins(const torus_stock_t *stock, const torus_task_t *task);

/* The power of two up to which stock is expected to win all calls like this one, or 0. */
size_t torus_stock_limit(const torus_stock_t *stock, const torus_task_t *like);

static inline double torus_stock_estimate(const torus_stock_t *stock, const torus_task_t *task)
{
    torus_task_t by_host = *task;

    /* The terms for stock's rank order are relative to the twin that follows the wiring. */
    by_host.ordered = false;
    return stock->twin->estimate(&by_host) + stock->fixed + stock->a_byte * (double) task->bytes;
}

#endif
