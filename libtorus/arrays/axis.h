/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One dimension of a distribution, whose number of processes is settled. All is arithmetic.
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

/* Empty blocks do not count. */
int64_t torus_axis_blocks(const torus_dim_t *dim, int coord);

torus_dist_block_t torus_axis_block(const torus_dim_t *dim, int coord, int64_t index);

int64_t torus_axis_extent(const torus_dim_t *dim, int coord);

torus_owner_t torus_axis_owner(const torus_dim_t *dim, int64_t global);

/* The block that a local index lies in, or in whose overlap. */
torus_dist_block_t torus_axis_block_at(const torus_dim_t *dim, int coord, int64_t local);

#endif
