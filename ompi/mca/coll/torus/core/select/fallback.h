/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What handing a call on is expected to cost. Stock runs small reductions and barriers in the same
 * rounds as torus and in fewer instructions, but pairs ranks by their numbers, wherever they are.
 */

#ifndef TORUS_FALLBACK_H
#define TORUS_FALLBACK_H

#include "algorithms/algorithms.h"

typedef struct {
    const torus_algorithm_t *twin; /* torus's algorithm with those rounds */
    double fixed;                  /* seconds that stock takes more, or less */
    double seconds_per_byte;
} torus_fallback_t;

/* Stock gets some derived types wrong, and only in a reduction does a rank know its peers'. */
static inline bool torus_fallback_is_safe(torus_pattern_t pattern)
{
    return TORUS_BARRIER == pattern || torus_pattern_reduces(pattern);
}

/* For a pattern that is safe, in O(P log P). Calls that do not block go to libnbc. */
torus_status_t torus_fallback_of(const torus_placement_t *placement, torus_pattern_t pattern,
                                 bool blocks, torus_fallback_t *stock);

bool torus_fallback_wins(const torus_fallback_t *stock, const torus_coll_spec_t *spec);

/* The power of two up to which stock is expected to win all calls like this one, or 0. */
size_t torus_fallback_limit(const torus_fallback_t *stock, const torus_coll_spec_t *like);

static inline double torus_fallback_estimate(const torus_fallback_t *stock,
                                             const torus_coll_spec_t *spec)
{
    torus_coll_spec_t by_host = *spec;

    /* The terms for stock's rank order are relative to the twin that follows the wiring. */
    by_host.ordered = false;
    return stock->twin->estimate(&by_host) + stock->fixed
           + stock->seconds_per_byte * (double) spec->bytes;
}

#endif
