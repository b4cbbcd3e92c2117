/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The placement of some of a communicator's ranks, for planning a collective among them alone. */

#ifndef TORUS_SUBSET_H
#define TORUS_SUBSET_H

#include "topology/placement.h"

/*
 * Rank i of the result is ranks[i] of `whole`. The ranks are distinct, and count is at least 1.
 * Links keep their rates, buffers and queues, because the other ranks may still be using them.
 * O(whole->size). The result borrows the nodes' names and is released with free(), not with
 * torus_placement_free(). Returns NULL when memory runs out.
 */
torus_placement_t *torus_placement_subset(const torus_placement_t *whole, const int32_t *ranks,
                                          int32_t count);

#endif
