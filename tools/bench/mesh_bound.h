/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The link bound of calls on a grid, where all rows or all edges share the links. */

#ifndef TORUS_BENCH_MESH_BOUND_H
#define TORUS_BENCH_MESH_BOUND_H

#include "workload.h"

/*
 * Seconds for the call of the given turn, or 0 if memory ran out. The placement is the job's, and
 * seats gives each of its ranks' rank in the grid, or TORUS_OFF_GRID. NULL moves no rank.
 */
double torus_mesh_bound(const torus_placement_t *placement, const int32_t *seats,
                        const torus_workload_t *workload, int32_t turn);

#endif
