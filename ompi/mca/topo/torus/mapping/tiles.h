/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A layout for regular trees: equal tiles within equal tiles, one size for each level of the tree.
 * The shapes of all levels are chosen together, since an axis pays only for its busiest level.
 */

#ifndef TORUS_TILES_H
#define TORUS_TILES_H

#include "mapping/lattice.h"

/* Valid on any tree, however poor. False if memory runs out. */
bool torus_tile(const torus_lattice_t *lattice, const int32_t *quota, int32_t *layout);

#endif
