/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A team's plans, in a hash table of bounded memory. When it is full it evicts at random, so a
 * cycle of calls that is a little too long still mostly hits. The caller holds the host's lock.
 */

#ifndef TORUS_PLANS_H
#define TORUS_PLANS_H

#include "runtime/chunks.h"
#include "schedule/executor.h"

#define TORUS_MAX_PLAN_BYTES ((size_t) 32 << 20)

typedef struct torus_cached_plan {
    size_t chunk;
    torus_schedule_t *schedule; /* NULL if the call is larger than a chunk */

    torus_plan_key_t key; /* without its arrays */
    torus_run_t *idle_run;
    size_t footprint;
    int32_t users; /* the cache is one of them */
    struct torus_cached_plan *next;
} torus_cached_plan_t;

/* All zero but for the first three is an empty cache. */
typedef struct {
    int32_t rank;
    size_t scratch_cap; /* of a call */
    size_t max_bytes;

    torus_cached_plan_t **buckets;
    size_t bucket_count; /* a power of two */
    size_t count;
    size_t bytes;
    uint64_t misses;
} torus_plans_t;

/* Finds or makes this rank's plan, which the caller releases. */
torus_status_t torus_plans_get(torus_plans_t *plans, const torus_plan_key_t *key,
                               torus_cached_plan_t **plan);

/* A run of the plan's schedule, or NULL if memory ran out. */
torus_run_t *torus_plan_lend_run(torus_cached_plan_t *plan);

/* Gives back the plan, and the run if one was lent. */
void torus_plan_release(torus_cached_plan_t *plan, torus_run_t *run);

void torus_plans_clear(torus_plans_t *plans);

#endif
