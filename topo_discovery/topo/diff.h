/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the two halves of torus-topo diff share. */

#ifndef TORUS_TOPO_DIFF_H
#define TORUS_TOPO_DIFF_H

#include "topo/input.h"
#include "topo/outline.h"

/* A match is the same switch, host or record in the other file, or TORUS_NONE. */
typedef struct {
    torus_site_t site;
    const torus_tree_t *tree;
    torus_outline_t *outline;
    int32_t *members; /* by switch: the records that were merged into it */
    int32_t *switch_match;
    int32_t *host_match;
    int32_t *record_match;
} torus_diff_side_t;

typedef struct {
    torus_diff_side_t old;
    torus_diff_side_t new;
    int32_t count; /* of differences */
} torus_diff_t;

/* Reports what the trees hide. Their switches must be paired already. */
void torus_diff_cabling(torus_diff_t *diff);

#endif
