/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The schedules that torus-plan lists, proves or simulates: one rank's, or all. */

#ifndef TORUS_PLAN_PLANS_H
#define TORUS_PLAN_PLANS_H

#include "plan/problem.h"

typedef struct {
    torus_range_t ranks;
    torus_schedule_t **schedules; /* from the first of those ranks on */
    double seconds;               /* of CPU time */
} torus_rank_plans_t;

/*
 * Builds what the options need, and refuses as soon as that passes their limits. The caller
 * destroys the plans, even after an error.
 */
torus_status_t torus_plans_build(torus_rank_plans_t *plans, const torus_problem_t *problem,
                                 torus_error_t *error);

void torus_plans_destroy(torus_rank_plans_t *plans);

#endif
