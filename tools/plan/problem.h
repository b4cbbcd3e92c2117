/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The call that the options describe, placed on its tree, and the choice for it. */

#ifndef TORUS_PLAN_PROBLEM_H
#define TORUS_PLAN_PROBLEM_H

#include "plan/options.h"

typedef struct {
    const torus_plan_options_t *options;
    torus_placement_t *placement;
    torus_coll_spec_t spec;
    const torus_algorithm_t *algorithm; /* torus's own best, unless one is forced */
    double estimate;
    bool is_needless; /* all ranks are on one host, where torus takes no call unless forced */
    bool may_hand_on;
    bool hands_on;
    double stock_estimate;
    double choosing; /* the CPU seconds that the choice took */
    double bound;
    int32_t bottleneck; /* TORUS_NONE if no link carries data */
} torus_problem_t;

/* The caller destroys the problem, even after an error. */
torus_status_t torus_problem_init(torus_problem_t *problem, const torus_plan_options_t *options,
                                  torus_error_t *error);

void torus_problem_destroy(torus_problem_t *problem);

/* The CPU time of this process. */
double torus_cpu_seconds(void);

/* The names at a link's two ends. */
const char *torus_link_source(const torus_placement_t *placement, int32_t link);
const char *torus_link_target(const torus_placement_t *placement, int32_t link);

#endif
