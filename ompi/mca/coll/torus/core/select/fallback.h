/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The estimated time of the fallback, Open MPI's own collective, for the table to compare with. It
 * runs small reductions and barriers in the same rounds as one of torus's algorithms and in fewer
 * instructions, but pairs ranks by their numbers, wherever they are.
 */

#ifndef TORUS_FALLBACK_H
#define TORUS_FALLBACK_H

#include "algorithms/algorithms.h"

typedef struct {
    const torus_algorithm_t *equivalent_algorithm; /* torus's, with the same rounds */
    double fixed; /* seconds that the fallback takes more, or less */
    double seconds_per_byte;
} torus_fallback_t;

/* The fallback fails where ranks use different datatypes, which a reduction's ranks cannot. */
static inline bool torus_fallback_is_safe(torus_pattern_t pattern)
{
    return TORUS_BARRIER == pattern || torus_pattern_reduces(pattern);
}

/* For a pattern that is safe, in O(P log P). Calls that do not block go to libnbc. */
torus_status_t torus_fallback_of(const torus_placement_t *placement, torus_pattern_t pattern,
                                 bool is_blocking, torus_fallback_t *fallback);

bool torus_fallback_wins(const torus_fallback_t *fallback, const torus_coll_spec_t *spec);

double torus_fallback_estimate(const torus_fallback_t *fallback, const torus_coll_spec_t *spec);

#endif
