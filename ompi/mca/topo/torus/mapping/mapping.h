/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Fits a Cartesian grid to the tree.
 *
 * A mapping costs the sum over the dimensions of weight times the time of the busiest link, when
 * all lines of that dimension are active. A link's load counts two uses alike: shifts between
 * neighbours, and broadcasts or rings along a line, which wrap round even if the line does not.
 * So a pair of neighbours that the link separates counts twice, and so do the two ends of a
 * periodic line; the ends of an open line count once. Ties go to the least sum of squares of all
 * links' times, which spares the other links too.
 */

#ifndef TORUS_MAPPING_H
#define TORUS_MAPPING_H

#include "mapping/lattice.h"

/*
 * Stores the placement's rank for each cell of the grid, in row-major order. Cell i keeps rank i
 * unless that costs more. Deterministic, in O(size log size); false if memory runs out.
 */
bool torus_map_grid(const torus_placement_t *placement, const torus_grid_shape_t *shape,
                    int32_t *rank_of);

#endif
