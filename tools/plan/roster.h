/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Places the ranks of a job that a command line describes. */

#ifndef TORUS_PLAN_ROSTER_H
#define TORUS_PLAN_ROSTER_H

#include "topology/placement.h"

#define TORUS_PLAN_MAX_RANKS (1 << 20)

typedef struct {
    const char *topology;
    const char *hosts; /* a host list, in the order of the ranks; NULL for all */
    int32_t ranks_per_host;
} torus_roster_t;

/* The caller frees the tree and the placement, even if this fails. */
torus_status_t torus_roster_place(const torus_roster_t *options, torus_tree_t **tree,
                                  torus_placement_t **placement, torus_error_t *error);

#endif
