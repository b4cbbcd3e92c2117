/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Threads that share the copying of slabs with their caller. They call no MPI. */

#ifndef TORUS_WORKER_GROUP_H
#define TORUS_WORKER_GROUP_H

#include "arrays/portions.h"

/* Fewer slabs than this may leave a cache line of the target half written. */
#define TORUS_SLAB_BATCH 16

typedef struct torus_worker_group torus_worker_group_t;

/* `threads` includes the caller. Returns NULL if the others cannot be started. */
torus_worker_group_t *torus_worker_group_create(int threads);

/* As torus_move_slabs(). */
void torus_worker_group_move(torus_worker_group_t *group, const torus_move_t *move, int64_t first,
                             int64_t end);

void torus_worker_group_free(torus_worker_group_t *group);

#endif
