/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/flat_plans.h"

#include <stdlib.h>

#include "base/arithmetic.h"

/* Further kinds of call run as operations. */
#define MAX_FLAT_PLANS 1024

bool torus_flat_plans_are_full(const torus_flat_plans_t *plans)
{
    return plans->count >= MAX_FLAT_PLANS;
}

size_t torus_flat_plans_workspace(const torus_flat_plans_t *plans)
{
    size_t bytes = 0;

    for (size_t i = 0; i < (size_t) 1 << TORUS_FLAT_BUCKET_BITS; ++i) {
        for (const torus_flat_plan_t *plan = plans->buckets[i]; NULL != plan; plan = plan->next) {
            bytes = TORUS_MAX(bytes, 0 == plan->max_bytes ? 0 : plan->workspace_bytes);
        }
    }
    return bytes;
}

void torus_flat_plans_add(torus_flat_plans_t *plans, torus_flat_plan_t *plan)
{
    const size_t bucket = torus_flat_bucket(plan->key);

    plan->next = plans->buckets[bucket];
    plans->buckets[bucket] = plan;
    ++plans->count;
}

void torus_flat_plans_clear(torus_flat_plans_t *plans)
{
    for (size_t i = 0; i < (size_t) 1 << TORUS_FLAT_BUCKET_BITS; ++i) {
        for (const torus_flat_plan_t *plan = plans->buckets[i], *next; NULL != plan; plan = next) {
            next = plan->next;
            free((void *) plan);
        }
    }
    free(plans->spare);
    *plans = (torus_flat_plans_t){0};
}
