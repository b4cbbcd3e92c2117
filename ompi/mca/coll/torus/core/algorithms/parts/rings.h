/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The ranks in depth-first order form a ring that uses each link once. Some subtrees are closed:
 * their own shares go round a ring of their own, and never come back in from outside.
 *
 *     .-> 0 -> 1 -> 2 ---> 3 -> 4 -.       Two closed subtrees, 0-2 and 3-4. The share of 1 goes
 *     |   ^---------'      ^----'  |       1 -> 2 -> 0, and 2 -> 3 -> 4, where it stops.
 *     '----------------------------'
 *
 * So a rank gets a share from its predecessor in the smallest closed subtree that holds both it and
 * the share's owner. A reduction is the mirror image, with time running backwards.
 */

#ifndef TORUS_RINGS_H
#define TORUS_RINGS_H

#include "algorithms/parts/partial_result.h"

typedef enum {
    TORUS_CLOSE_HOSTS,
    TORUS_CLOSE_SLOW_SUBTREES /* and hosts */
} torus_closing_t;

/* The spec's whole allgather, reduce_scatter or allreduce. */
void torus_rings_build(torus_builder_t *builder, torus_closing_t closing);

/* Its allgather alone, of shares that are at their homes. They are listed by their owners'
 * positions. */
void torus_rings_spread(torus_builder_t *builder, torus_closing_t closing, torus_partial_t *shares);

double torus_rings_cost(const torus_coll_spec_t *spec, torus_closing_t closing);

/* The largest message, if the shares are equal and no two rings meet on a link. */
size_t torus_rings_segment(const torus_coll_spec_t *spec);

size_t torus_rings_scratch(const torus_coll_spec_t *spec);

/* Whether any switch has an uplink that is slower or farther than its hosts' links. */
bool torus_has_slow_subtree(const torus_coll_spec_t *spec);

/* torus_cost_wariness() for a hop round the hosts. An Allreduce's ring starts late enough without.
 */
double torus_rings_wariness(const torus_network_t *network);

#endif
