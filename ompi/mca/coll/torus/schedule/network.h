/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What planning assumes about a task's network: its extremes, its windows and its segments. */

#ifndef TORUS_NETWORK_H
#define TORUS_NETWORK_H

#include "schedule/task.h"

/* Links 0 and 1 belong to the root, which has no cable. */
#define TORUS_FIRST_LINK 2

/* Seconds from one process to another through the kernels' TCP and a few switches. */
#define TORUS_TCP_LATENCY 25e-6

typedef struct {
    const torus_task_t *task;
    double slowest_rate;
    double slowest_host_rate;
    double distance;        /* the most seconds that cables add to one route */
    double distant_product; /* the largest bandwidth-delay product of such a cable */
    double cycle;           /* the most seconds of a link's rate that a window holds; 0 is any */
    size_t least_window;
    int32_t most_ranks; /* on one host */
    int32_t depth;
} torus_network_t;

/* O(nodes). It depends on the task's placement, pattern and overrides, but not on its sizes. */
torus_network_t torus_network_of(const torus_task_t *task);

/* The most bytes that a paced schedule has under way over a link. */
size_t torus_network_window(const torus_network_t *network, int32_t link);

/* A segment that keeps this window moving: at most `wanted` bytes, and whole elements. */
size_t torus_network_segment(const torus_network_t *network, size_t window, size_t wanted);

#endif
