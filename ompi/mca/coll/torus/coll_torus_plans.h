/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A communicator's plans, cached within a bound. The caller holds the module's lock. */

#ifndef MCA_COLL_TORUS_PLANS_H
#define MCA_COLL_TORUS_PLANS_H

#include "coll_torus_pieces.h"
#include "schedule/executor.h"

typedef struct torus_cached_plan {
    const torus_algorithm_t *algorithm;
    size_t piece;
    torus_schedule_t *schedule; /* NULL if the job is larger than a piece */

    torus_job_t key; /* without its arrays */
    torus_run_t *idle_run;
    size_t footprint;
    int32_t users; /* the cache is one of them */
    struct torus_cached_plan *older;
} torus_cached_plan_t;

/* All zero is an empty cache. */
typedef struct {
    torus_cached_plan_t *newest;
} torus_plans_t;

/* Finds or makes this rank's plan, which the caller releases. `cap` is on scratch memory. */
torus_status_t torus_plans_get(torus_plans_t *plans, const torus_job_t *job, int32_t rank,
                               size_t cap, torus_cached_plan_t **plan);

/* A run of the plan's schedule, or NULL if memory ran out. */
torus_run_t *torus_plan_lend_run(torus_cached_plan_t *plan);

/* Gives back the plan, and the run if one was lent. */
void torus_plan_release(torus_cached_plan_t *plan, torus_run_t *run);

void torus_plans_clear(torus_plans_t *plans);

#endif
