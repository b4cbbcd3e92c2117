/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/plans.h"

#include <stdlib.h>

/* Each rank's plan looks at the whole tree, so all ranks' together are quadratic. */
#define MAX_RANKS 4096
#define MAX_STEPS 4000000

/* Proofs and simulations go through every segment, and a proof does so for each link. */
#define MAX_SIMULATED 4000000
#define MAX_PROVED 1000000

typedef struct {
    int64_t steps;
    int64_t segments;
} tally_t;

static void count(tally_t *tally, const torus_schedule_t *schedule)
{
    tally->steps += schedule->step_count;
    for (int32_t i = 0; i < schedule->step_count; ++i) {
        tally->segments +=
            TORUS_CREDIT_RECV == schedule->steps[i].kind ? 0 : schedule->steps[i].segments;
    }
}

static torus_status_t refuse(torus_error_t *error, const char *option, int limit, const char *unit,
                             const char *advice)
{
    return torus_fail(error, TORUS_ERR_INPUT, "%s takes at most %d %s, and this plan has more: %s",
                      option, limit, unit, advice);
}

static torus_status_t check_limits(const torus_plan_options_t *options, int32_t ranks,
                                   tally_t tally, torus_error_t *error)
{
    const bool unrolls = options->verify || NULL != options->svg;
    const char *option = options->verify ? "--verify" : unrolls ? "--svg" : "--phases";
    const char *advice = unrolls ? "take fewer --hosts" : "take fewer --hosts, or one --rank";
    const int max_segments = options->verify ? MAX_PROVED : MAX_SIMULATED;

    if (ranks > MAX_RANKS) {
        return refuse(error, option, MAX_RANKS, "ranks", advice);
    }
    if (unrolls && tally.segments > max_segments) {
        return refuse(error, option, max_segments, "segments", "take fewer --hosts or --bytes");
    }
    return ranks > 1 && tally.steps > MAX_STEPS ? refuse(error, option, MAX_STEPS, "steps", advice)
                                                : TORUS_OK;
}

torus_status_t torus_plans_build(torus_rank_plans_t *plans, const torus_problem_t *problem,
                                 torus_error_t *error)
{
    const torus_plan_options_t *options = problem->options;
    const torus_range_t ranks = TORUS_NONE == options->rank
                                    ? (torus_range_t){0, problem->placement->size}
                                    : (torus_range_t){options->rank, 1};
    const double start = torus_cpu_seconds();
    tally_t tally = {0, 0};

    *plans =
        (torus_rank_plans_t){ranks, calloc((size_t) ranks.count, sizeof(torus_schedule_t *)), 0};
    if (NULL == plans->schedules) {
        return TORUS_ERR_MEMORY;
    }
    torus_status_t status = check_limits(options, ranks.count, tally, error);
    for (int32_t i = 0; TORUS_OK == status && i < ranks.count; ++i) {
        status =
            torus_plan(problem->algorithm, &problem->spec, ranks.first + i, &plans->schedules[i]);
        if (TORUS_OK == status) {
            count(&tally, plans->schedules[i]);
            status = check_limits(options, ranks.count, tally, error);
        } else if (TORUS_ERR_INPUT == status) {
            torus_fail(error, status, "a message would have 2^32 segments or more");
        }
    }
    plans->seconds = torus_cpu_seconds() - start;
    return status;
}

void torus_plans_destroy(torus_rank_plans_t *plans)
{
    for (int32_t i = 0; NULL != plans->schedules && i < plans->ranks.count; ++i) {
        torus_schedule_free(plans->schedules[i]);
    }
    free((void *) plans->schedules);
}
