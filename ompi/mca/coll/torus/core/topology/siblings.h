/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Divides each link among the siblings that are taken to cross it. A communicator's siblings are
 * the groups that the rest of its job probably forms, and that mostly make the same call at once.
 */

#ifndef TORUS_SIBLINGS_H
#define TORUS_SIBLINGS_H

#include "topology/placement.h"

/* How many more groups of this size the job holds, to the nearest. */
int32_t torus_sibling_count(int32_t size, int32_t job_size);

/*
 * Leaves `part` the share of each link that it has of the job's ranks beneath that link, but no
 * less than an equal share with all its siblings. job_ranks is by rank in `part`. Both placements
 * are on one tree. O(nodes of part).
 */
void torus_share_links(torus_placement_t *part, const torus_placement_t *job,
                       const int32_t *job_ranks);

/* The most siblings that any one link's rate is shared with. */
int32_t torus_max_siblings(const torus_placement_t *placement);

#endif
