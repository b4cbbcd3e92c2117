/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A rank's place in a transfer. The ranks form a tree, up which go reports and requests, and down
 * which goes whatever no datagram brought. Only each host's leader has a socket:
 *
 *     root ---- its host's leader, which sends ---- other leaders, which listen ---- more of them
 *       \                                                 \
 *        the rest of its host                              the rest of their hosts
 */

#ifndef TORUS_ROLE_H
#define TORUS_ROLE_H

#include "topology/placement.h"

/* No rank hears from more hosts than this, so reports cannot swamp the sender. */
#define TORUS_MULTICAST_FAN_IN 4

typedef struct {
    int32_t parent; /* TORUS_NONE at the root */
    bool sends;
    bool listens;
    int32_t child_count;
    int32_t listening_count; /* the first children listen, and the others are on this host */
    int32_t children[2 * TORUS_MULTICAST_FAN_IN];
} torus_role_t;

/* O(log size). */
torus_role_t torus_role_of(const torus_placement_t *placement, int32_t root, int32_t rank);

/* The steps from the sender to the farthest of so many hosts. */
int32_t torus_role_depth(int32_t hosts);

#endif
