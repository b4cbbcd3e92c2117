/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Arithmetic on a circle of n places, for the orders of an exchange. An arc is a range that may
 * wrap past the last place.
 */

#ifndef TORUS_ARCS_H
#define TORUS_ARCS_H

#include "base/arithmetic.h"
#include "topology/placement.h"

static inline torus_range_t torus_arc(int32_t n, int64_t first, int64_t count)
{
    return (torus_range_t){(int32_t) torus_mod(first, n), (int32_t) count};
}

static inline bool torus_arc_has(int32_t n, torus_range_t arc, int64_t place)
{
    return torus_mod(place - arc.first, n) < arc.count;
}

static inline torus_range_t torus_arc_rest(int32_t n, torus_range_t arc)
{
    return torus_arc(n, arc.first + arc.count, n - arc.count);
}

static inline int64_t torus_arc_overlap(int32_t n, torus_range_t a, torus_range_t b)
{
    int64_t first = torus_mod(b.first - a.first, n);
    int64_t end = first + b.count;

    return torus_clamp(TORUS_MIN(end, a.count) - first, 0, n) + torus_clamp(end - n, 0, a.count);
}

/* The places that leave the arc when all move on by `shift`, which is below n. */
static inline torus_range_t torus_arc_leavers(int32_t n, torus_range_t arc, int64_t shift)
{
    const int32_t first = TORUS_MAX(arc.count - (int32_t) shift, 0);
    const int32_t end = TORUS_MIN(arc.count, n - (int32_t) shift);
    const int32_t past = arc.first - n + first;

    return (torus_range_t){past < 0 ? past + n : past, end - first};
}

/* How many leave, summed over the shifts 0 to `last`. The counts rise, stay level, and fall. */
static inline int64_t torus_arc_leavers_up_to(int32_t n, torus_range_t arc, int64_t last)
{
    int64_t level = TORUS_MIN(arc.count, n - arc.count);
    int64_t rising = TORUS_MIN(last, level);
    int64_t falling = TORUS_MAX(last - (n - level), 0);

    return rising * (rising + 1) / 2 + (last - rising) * level - falling * (falling + 1) / 2;
}

#endif
