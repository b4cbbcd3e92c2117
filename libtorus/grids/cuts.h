/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Shares a rectangle among workers, which are sites or ranks, by cuts that go right across. Either
 * side's workers may instead be left out, and there is then no cut. A step takes as long as the
 * slowest worker needs for its free cells and for the cuts that led to them.
 */

#ifndef TORUS_CUTS_H
#define TORUS_CUTS_H

#include "grids/costs.h"

typedef struct {
    torus_rect_t rect;
    /* Seconds for the cuts that led to it. They are crossed at once, so one latency counts. */
    double latency;
    double sending;
} torus_region_t;

typedef struct {
    int id;   /* the caller's */
    int rank; /* whose place on the network stands for the worker's */
    double speed;
    torus_region_t region;
} torus_worker_t;

static inline double torus_worker_time(const torus_costs_t *costs, torus_region_t region,
                                       double speed)
{
    return torus_step_time(costs, (double) torus_free_cells(costs, region.rect) / speed,
                           region.latency + region.sending);
}

/*
 * Sets each worker's region, and reorders them. They should come in depth-first order.
 * The result is optimal, unless proving that means looking at more than `effort` cuts.
 * Returns false if memory ran out.
 */
bool torus_cuts_search(const torus_costs_t *costs, torus_region_t region, torus_worker_t *workers,
                       int count, int64_t effort);

/*
 * For each place of a first cut, a lower bound on the time. It needs two workers or more.
 * The caller frees the list, which is NULL if memory ran out.
 */
double *torus_cuts_lower_bounds(const torus_costs_t *costs, torus_rect_t rect,
                                const torus_worker_t *workers, int count, torus_cut_t cut);

#endif
