/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Improves a layout by exchanging what two positions hold, a bounded number of times. */

#ifndef TORUS_SWAPS_H
#define TORUS_SWAPS_H

#include "mapping/traffic.h"

/* Leaves the best layout that it met, perhaps the given one. False if memory runs out. */
bool torus_improve(const torus_lattice_t *lattice, torus_grid_traffic_t *traffic, int32_t *layout);

#endif
