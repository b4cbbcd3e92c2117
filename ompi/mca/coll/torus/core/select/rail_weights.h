/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A connection keeps its hashed path, so the rails that share a crowded cable finish last in every
 * call. Moving data from those to the ones that finish first evens out the cables, without knowing
 * which they are.
 */

#ifndef TORUS_RAIL_WEIGHTS_H
#define TORUS_RAIL_WEIGHTS_H

#include "model/spec.h"

/* Of one call, on one rank or summed over all. */
typedef struct {
    double slack[TORUS_MAX_RAILS]; /* seconds from a rail's end on a host to the call's end there */
    int32_t hosts[TORUS_MAX_RAILS];
} torus_rail_times_t;

/* All zero is even. */
typedef struct {
    torus_rail_weights_t weights;
    int32_t changes;
} torus_rail_balance_t;

void torus_rail_times_merge(const torus_rail_times_t *from, torus_rail_times_t *to);

/* Takes in a call of so many seconds. Returns whether the next one should be timed too. */
bool torus_rail_balance_update(torus_rail_balance_t *balance, const torus_rail_times_t *times,
                               int32_t ways, double seconds);

#endif
