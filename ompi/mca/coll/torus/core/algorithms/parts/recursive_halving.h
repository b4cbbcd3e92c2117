/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A reduction of long vectors by recursive halving among all ranks, which keeps the tree of an
 * ordered spec. The nearest partner comes first, while the pieces are largest. Each participant
 * ends with one chunk of the result, and the chunks are then gathered or handed to their owners.
 */

#ifndef TORUS_RECURSIVE_HALVING_H
#define TORUS_RECURSIVE_HALVING_H

#include "schedule/builder.h"

/* The spec's whole allreduce, reduce or reduce_scatter. */
void torus_recursive_halving_build(torus_builder_t *builder);

/* O(P log P) for an ordered spec. */
double torus_recursive_halving_cost(const torus_coll_spec_t *spec);

size_t torus_recursive_halving_scratch(const torus_coll_spec_t *spec);

#endif
