/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Index arithmetic along one dimension of a distribution, once its number of processes is known.
 *
 * Along it, a process stores its blocks one after the other, each between its own overlaps.
 */

#ifndef TORUS_AXIS_H
#define TORUS_AXIS_H

#include "torus.h"

typedef struct {
    int coord;
    int64_t index; /* among that process's blocks */
} torus_owner_t;

/* How many blocks a process has, not counting empty ones. */
int64_t torus_axis_blocks(const torus_dim_t *dim, int coord);

torus_dist_block_t torus_axis_block(const torus_dim_t *dim, int coord, int64_t index);

int64_t torus_axis_extent(const torus_dim_t *dim, int coord);

torus_owner_t torus_axis_owner(const torus_dim_t *dim, int64_t global);

/* The block that a local index lies in, counting its overlaps as part of it. */
torus_dist_block_t torus_axis_block_at(const torus_dim_t *dim, int coord, int64_t local);

#endif
