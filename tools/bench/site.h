/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The job as the plug-in sees it, which searches for its topology and may use Slurm's addresses. */

#ifndef TORUS_BENCH_SITE_H
#define TORUS_BENCH_SITE_H

#include "topology/placement.h"
#include "world.h"

/* Every rank holds the same. */
typedef struct {
    torus_tree_t *tree; /* NULL where there is no topology */
    bool addressed;     /* the tree is from Slurm's addresses, and has only this job's hosts */
    torus_placement_t *placement;
} torus_bench_site_t;

/* Collective, and false on all ranks if one cannot read the file. Free the site either way. */
bool torus_site_find(torus_bench_site_t *site, const torus_bench_world_t *world,
                     torus_error_t *error);

void torus_site_free(torus_bench_site_t *site);

/* Whether the ranks have links between them, whose rates or buffers torus can only assume. */
bool torus_site_is_guessed(const torus_bench_site_t *site);

#endif
