/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_plans.h"

#include <stdlib.h>

#define MOST_PLANS 128
#define MOST_BYTES ((size_t) 32 << 20)

static bool is_same_job(const torus_job_t *a, const torus_job_t *b)
{
    return a->task.bytes == b->task.bytes && a->task.root == b->task.root
           && a->task.pattern == b->task.pattern && a->digest == b->digest
           && a->task.element == b->task.element && a->task.ordered == b->task.ordered
           && a->task.window == b->task.window && a->task.segment == b->task.segment
           && a->algorithm == b->algorithm && a->piece == b->piece && a->crowd == b->crowd;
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

static void drop_from(torus_cached_plan_t **link)
{
    while (NULL != *link) {
        torus_cached_plan_t *plan = *link;

        *link = plan->older;
        torus_plan_release(plan, NULL);
    }
}

void torus_plans_clear(torus_plans_t *plans)
{
    drop_from(&plans->newest);
}

/* The newest plan stays, however large it is. */
static void trim(torus_plans_t *plans)
{
    torus_cached_plan_t **link = &plans->newest->older;
    size_t bytes = plans->newest->footprint;

    for (int32_t count = 1; NULL != *link && count < MOST_PLANS; ++count) {
        bytes += (*link)->footprint;
        if (bytes > MOST_BYTES) {
            break;
        }
        link = &(*link)->older;
    }
    drop_from(link);
}

static torus_status_t make_plan(const torus_job_t *job, int32_t rank, size_t cap,
                                torus_cached_plan_t **made)
{
    torus_cached_plan_t *plan = calloc(1, sizeof(*plan));

    if (NULL == plan) {
        return TORUS_ERR_MEMORY;
    }
    torus_status_t status = torus_job_cut(job, cap, &plan->algorithm, &plan->piece);
    if (TORUS_OK == status && job->task.bytes <= plan->piece) {
        status = torus_plan(plan->algorithm, &job->task, rank, &plan->schedule);
    }
    if (TORUS_OK != status) {
        free(plan);
        return status;
    }
    plan->key = *job;
    plan->key.task.sizes = NULL;
    plan->key.task.transfers = NULL;
    /* Its run takes about as much again. */
    plan->footprint = NULL == plan->schedule ? 0 : 2 * torus_schedule_footprint(plan->schedule);
    plan->users = 1;
    *made = plan;
    return TORUS_OK;
}

torus_status_t torus_plans_get(torus_plans_t *plans, const torus_job_t *job, int32_t rank,
                               size_t cap, torus_cached_plan_t **plan)
{
    torus_cached_plan_t **link = &plans->newest;

    while (NULL != *link && !is_same_job(&(*link)->key, job)) {
        link = &(*link)->older;
    }
    const bool is_new = NULL == *link;
    if (is_new) {
        torus_status_t status = make_plan(job, rank, cap, plan);
        if (TORUS_OK != status) {
            return status;
        }
    } else {
        *plan = *link;
        *link = (*plan)->older;
    }
    (*plan)->older = plans->newest;
    ++(*plan)->users;
    plans->newest = *plan;
    if (is_new) {
        trim(plans);
    }
    return TORUS_OK;
}
