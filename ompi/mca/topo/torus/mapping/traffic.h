/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The load of every link along every axis, kept up to date as cells move. */

#ifndef TORUS_TRAFFIC_H
#define TORUS_TRAFFIC_H

#include "mapping/lattice.h"

typedef struct torus_traffic torus_grid_traffic_t;

/* NULL if memory runs out. The lattice must outlive it. */
torus_grid_traffic_t *torus_traffic_create(const torus_lattice_t *lattice);

void torus_traffic_free(torus_grid_traffic_t *traffic);

/* Starts afresh from a layout, in O(cells x axes x depth). */
torus_layout_cost_t torus_traffic_count(torus_grid_traffic_t *traffic, const int32_t *layout);

/* Changes the counted layout. Another cell may be at that position for the moment. */
void torus_traffic_move(torus_grid_traffic_t *traffic, int32_t *layout, int32_t cell,
                        int32_t position);

torus_layout_cost_t torus_traffic_cost(torus_grid_traffic_t *traffic);

/* The node under the busiest link, as of the last cost. */
int32_t torus_traffic_busiest(const torus_grid_traffic_t *traffic, int axis);

#endif
