/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Threads that share the copying of slabs with their caller. They call no MPI. */

#ifndef TORUS_CREW_H
#define TORUS_CREW_H

#include "arrays/portions.h"

/* Fewer slabs than this may leave a cache line of the target half written. */
#define TORUS_SLAB_BUNDLE 16

typedef struct torus_crew torus_worker_group_t;

/* Of this many threads, the caller included. NULL if they cannot be had. */
torus_worker_group_t *torus_crew_create(int threads);

/* As torus_move_slabs(). */
void torus_crew_move(torus_worker_group_t *crew, const torus_move_t *move, int64_t first,
                     int64_t end);

void torus_crew_free(torus_worker_group_t *crew);

#endif
