/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Twins are hosts in a row under one switch that have as many ranks and the same figures. Whatever
 * does not depend on where a host lies needs to look at only the first of them, which makes
 * estimates on large trees many times quicker.
 */

#ifndef TORUS_TWINS_H
#define TORUS_TWINS_H

#include "topology/placement.h"

static inline bool torus_are_twins(const torus_node_t *a, const torus_node_t *b)
{
    return b->is_host && a->parent == b->parent && a->ranks.count == b->ranks.count
           && a->rate == b->rate && a->siblings == b->siblings
           && a->buffer[TORUS_DOWN] == b->buffer[TORUS_DOWN]
           && a->buffer[TORUS_UP] == b->buffer[TORUS_UP]
           && a->queues[TORUS_DOWN] == b->queues[TORUS_DOWN]
           && a->queues[TORUS_UP] == b->queues[TORUS_UP];
}

/* The node after this one and its twins. */
static inline int32_t torus_next_unlike(const torus_placement_t *placement, int32_t node)
{
    const torus_node_t first = placement->nodes[node];

    do {
        ++node;
    } while (first.is_host && node < placement->node_count
             && torus_are_twins(&first, &placement->nodes[node]));
    return node;
}

/* The node itself included. */
static inline int32_t torus_twin_count(const torus_placement_t *placement, int32_t node)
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
