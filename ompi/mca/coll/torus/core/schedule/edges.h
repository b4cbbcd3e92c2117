/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef TORUS_EDGES_H
#define TORUS_EDGES_H

#include "schedule/builder.h"

/*
 * The last stage of building: groups the edges by step, gives each step its ranges, and fills in
 * one waiter an edge from first_waiter on. Returns false when memory has run out.
 */
bool torus_index_edges(torus_builder_t *builder, int32_t *waiters, int32_t first_waiter);

#endif
