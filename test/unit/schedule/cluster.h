/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Random trees, with ranks placed on them. */

#ifndef TORUS_TEST_CLUSTER_H
#define TORUS_TEST_CLUSTER_H

#include "harness.h"
#include "topology/placement.h"

#define MAX_RANKS 24

typedef struct {
    char file[8192]; /* empty for none */
    char hosts[MAX_RANKS][16];
    int32_t size;
    torus_placement_t *placement;
} cluster_t;

/* These two leave a placement for the caller to free. The second needs the rest filled in. */
void torus_cluster_draw(cluster_t *cluster, random_t *random, int32_t max_ranks);
void torus_cluster_place(cluster_t *cluster);

#endif
