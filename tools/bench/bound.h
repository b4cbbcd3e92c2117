/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The job's ranks on the topology file, and the link bound that follows. */

#ifndef TORUS_BENCH_BOUND_H
#define TORUS_BENCH_BOUND_H

#include "measure.h"

/* Rank 0 alone holds anything. */
typedef struct {
    torus_placement_t *placement;
    double slowdown;       /* how many times slower than its file the network is */
    bool rated;            /* the file gives the rate of every link between the ranks */
    torus_error_t why_not; /* otherwise */
} torus_cluster_t;

/*
 * Reads path, or if that is NULL the file that the plug-in was given. Collective, and false on all
 * ranks if the file is bad. Close the cluster either way.
 */
bool torus_cluster_open(torus_cluster_t *cluster, const torus_bench_world_t *world,
                        const char *path, torus_error_t *error);

void torus_cluster_close(torus_cluster_t *cluster);

/* Seconds, with ranks seated as they are now; 0 if the bound is unknown or nothing crosses a link.
 */
double torus_cluster_bound(const torus_cluster_t *cluster, const torus_bench_t *bench,
                           const torus_workload_t *workload);

#endif
