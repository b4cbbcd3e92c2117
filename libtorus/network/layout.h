/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Where a job's ranks are in the tree, and the site of each. Making one needs no communication. */

#ifndef TORUS_LAYOUT_H
#define TORUS_LAYOUT_H

#include "torus.h"

#include "topology/placement.h"

typedef struct {
    torus_placement_t *placement;
    uint64_t fingerprint; /* of the topology; 0 for none */
    int site_count;
    int *site_of;   /* by rank */
    int *site_node; /* by site: its top switch in the placement */
} torus_layout_t;

/* It takes over the placement, even if it fails. Free the layout in either case. */
torus_code_t torus_layout_from(torus_placement_t *placement, uint64_t fingerprint,
                               torus_layout_t *layout);

void torus_layout_free(torus_layout_t *layout);

#endif
