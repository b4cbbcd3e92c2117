/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Finds links that are much slower than their peers, from a few rounds of streams. The nodes of a
 * round form a ring, in which each sends to the next, so no two share a link. A node's link is slow
 * if both of its edges are. Every other try of a round sends to the next but one, which clears a
 * sound node between two slow ones.
 *
 * Round 0 has the hosts. The switches of each depth then have two rounds. In the first, one host
 * sends for each, and so gets one whole cable however it is hashed. That only raises a suspicion:
 * a long path or a thin cable holds back one flow too. In the second, all hosts send.
 */

#ifndef TORUS_SLOW_LINKS_H
#define TORUS_SLOW_LINKS_H

#include "topology/placement.h"

#define TORUS_LINK_ROUNDS 7

/* By node. All zero is how it starts. */
typedef struct {
    double rate;    /* bytes a second, on the best of its edges */
    double score;   /* the same, against what is expected */
    double ceiling; /* what the hosts at the ends of those could have sent */
    bool was_slow;  /* in the round before */
    bool is_slow;
} torus_link_finding_t;

/* Sets the host that each host streams to, or TORUS_NONE. Returns whether there is any. */
bool torus_link_round_targets(const torus_placement_t *job, int round, int try, int32_t *targets);

/* Takes in each host's rate, after the rounds before it. Returns whether a link now seems slow. */
bool torus_link_round_judge(const torus_placement_t *job, int round, int try, const double *rates,
                            torus_link_finding_t *findings);

#endif
