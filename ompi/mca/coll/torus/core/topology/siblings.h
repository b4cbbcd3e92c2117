/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Divides each link among the siblings that cross it. Siblings are sub-grids that were cut from one
 * grid, and they mostly communicate at the same time.
 */

#ifndef TORUS_SIBLINGS_H
#define TORUS_SIBLINGS_H

#include "topology/placement.h"

/*
 * Leaves a sub-grid its equal share of each link that its siblings cross too. part_of numbers the
 * sub-grids, by rank in `whole` and below its size; `own` is this one's number. Sub-grids have one
 * size, and their ranks keep the order of the whole. On failure, `part` is as it was.
 */
torus_status_t torus_share_links(torus_placement_t *part, const torus_placement_t *whole,
                                 const int32_t *part_of, int32_t own);

/* The most siblings on any one link. */
int32_t torus_max_siblings(const torus_placement_t *placement);

#endif
