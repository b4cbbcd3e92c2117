/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Steps over identical hosts: those in a row under one switch that have as many ranks and the same
 * figures. An estimate that does not depend on where a host lies needs only the first of them,
 * which makes it many times quicker on a large tree.
 */

#ifndef TORUS_IDENTICAL_HOSTS_H
#define TORUS_IDENTICAL_HOSTS_H

#include "topology/placement.h"

/* The node after this one and the hosts identical to it. */
static inline int32_t torus_next_unlike(const torus_placement_t *placement, int32_t node)
{
    return node + 1 + placement->nodes[node].identical_hosts;
}

/* The node itself included. */
static inline int32_t torus_identical_count(const torus_placement_t *placement, int32_t node)
{
    return torus_next_unlike(placement, node) - node;
}

/* Goes through both directions of those nodes' cables. */
static inline int32_t torus_next_unlike_link(const torus_placement_t *placement, int32_t link)
{
    return TORUS_UP == torus_link_direction(link)
               ? link + 1
               : torus_link(torus_next_unlike(placement, link / 2), TORUS_UP);
}

#endif
