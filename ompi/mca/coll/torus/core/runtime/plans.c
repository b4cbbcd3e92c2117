/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/plans.h"

#include <stdlib.h>

#include "base/hash.h"

#define FIRST_BUCKET_COUNT 32

static bool keys_match(const torus_plan_key_t *a, const torus_plan_key_t *b)
{
    return a->spec.bytes == b->spec.bytes && a->spec.root == b->spec.root
           && a->algorithm == b->algorithm && a->digest == b->digest
           && a->spec.element == b->spec.element && a->spec.ordered == b->spec.ordered
           && a->spec.window == b->spec.window && a->spec.segment == b->spec.segment
           && a->spec.eager_limit == b->spec.eager_limit && a->chunk == b->chunk
           && a->max_blocks == b->max_blocks && a->spec.placement == b->spec.placement;
}

static torus_cached_plan_t **bucket_of(const torus_plans_t *plans, const torus_plan_key_t *key)
{
    const uint64_t hash = torus_hash_word(key->digest + (uintptr_t) key->algorithm,
                                          key->spec.bytes ^ (uint64_t) key->spec.root << 40);
    return &plans->buckets[hash & (plans->bucket_count - 1)];
}

torus_run_t *torus_plan_lend_run(torus_cached_plan_t *plan)
{
    torus_run_t *run = plan->idle_run;

    plan->idle_run = NULL;
    return NULL == run ? torus_run_create(plan->schedule) : run;
}

void torus_plan_release(torus_cached_plan_t *plan, torus_run_t *run)
{
    if (NULL == plan->idle_run) {
        plan->idle_run = run;
    } else {
        torus_run_free(run);
    }
    if (0 == --plan->users) {
        torus_run_free(plan->idle_run);
        torus_schedule_free(plan->schedule);
        free(plan);
    }
}

static void insert(torus_plans_t *plans, torus_cached_plan_t *plan)
{
    torus_cached_plan_t **bucket = bucket_of(plans, &plan->key);

    plan->next = *bucket;
    *bucket = plan;
    ++plans->count;
    plans->bytes += plan->footprint;
}

static torus_cached_plan_t *remove_first(torus_plans_t *plans, torus_cached_plan_t **bucket)
{
    torus_cached_plan_t *plan = *bucket;

    *bucket = plan->next;
    --plans->count;
    plans->bytes -= plan->footprint;
    return plan;
}

void torus_plans_clear(torus_plans_t *plans)
{
    for (size_t i = 0; i < plans->bucket_count; ++i) {
        while (NULL != plans->buckets[i]) {
            torus_plan_release(remove_first(plans, &plans->buckets[i]), NULL);
        }
    }
    free((void *) plans->buckets);
    plans->buckets = NULL;
    plans->bucket_count = 0;
}

static bool grow(torus_plans_t *plans)
{
    torus_cached_plan_t **old = plans->buckets;
    const size_t old_count = plans->bucket_count;
    const size_t count = 0 == old_count ? FIRST_BUCKET_COUNT : 2 * old_count;
    torus_cached_plan_t **buckets = calloc(count, sizeof(torus_cached_plan_t *));

    if (NULL == buckets) {
        return false;
    }
    plans->buckets = buckets;
    plans->bucket_count = count;
    for (size_t i = 0; i < old_count; ++i) {
        while (NULL != old[i]) {
            insert(plans, remove_first(plans, &old[i]));
        }
    }
    free((void *) old);
    return true;
}

/* A plan is kept even if it is larger than the whole bound. */
static void make_room(torus_plans_t *plans, size_t footprint)
{
    for (uint64_t draw = torus_hash_word(TORUS_HASH_START, plans->misses);
         0 != plans->count && plans->bytes + footprint > plans->max_bytes;
         draw = torus_hash_word(TORUS_HASH_START, draw)) {
        torus_cached_plan_t **bucket = &plans->buckets[draw & (plans->bucket_count - 1)];

        while (NULL != *bucket) {
            torus_plan_release(remove_first(plans, bucket), NULL);
        }
    }
}

static torus_status_t make_plan(torus_plans_t *plans, const torus_plan_key_t *key,
                                torus_cached_plan_t **made)
{
    torus_cached_plan_t *plan = malloc(sizeof(*plan));

    if (NULL == plan) {
        return TORUS_ERR_MEMORY;
    }
    *plan = (torus_cached_plan_t){.key = *key, .users = 2};
    torus_status_t status = torus_chunk_size(key, plans->scratch_cap, &plan->chunk);

    if (TORUS_OK == status && key->spec.bytes <= plan->chunk) {
        status = torus_plan(key->algorithm, &key->spec, plans->rank, &plan->schedule);
    }
    if (TORUS_OK != status) {
        free(plan);
        return status;
    }
    plan->key.spec.sizes = NULL;
    plan->key.spec.transfers = NULL;
    /* Its run takes about as much again as its schedule. */
    plan->footprint =
        sizeof(*plan) + (NULL == plan->schedule ? 0 : 2 * torus_schedule_footprint(plan->schedule));
    ++plans->misses;
    make_room(plans, plan->footprint);
    insert(plans, plan);
    *made = plan;
    return TORUS_OK;
}

torus_status_t torus_plans_get(torus_plans_t *plans, const torus_plan_key_t *key,
                               torus_cached_plan_t **plan)
{
    if (plans->count == plans->bucket_count && !grow(plans)) {
        return TORUS_ERR_MEMORY;
    }
    for (torus_cached_plan_t *cached = *bucket_of(plans, key); NULL != cached;
         cached = cached->next) {
        if (keys_match(&cached->key, key)) {
            ++cached->users;
            *plan = cached;
            return TORUS_OK;
        }
    }
    return make_plan(plans, key, plan);
}
