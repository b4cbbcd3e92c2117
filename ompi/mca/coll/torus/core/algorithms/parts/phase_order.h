/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The order of an exchange for the alltoall algorithm `phases`. */

#ifndef TORUS_PHASE_ORDER_H
#define TORUS_PHASE_ORDER_H

#include "algorithms/parts/exchange.h"

/*
 * The order with the fewest phases in which no two flows share a link. Members are ranks, at least
 * two. Borrowed from the builder, or NULL. Setting up costs O(P log P), and a query O(log^2 P).
 */
const torus_order_t *torus_phase_order(torus_builder_t *builder);

#endif
