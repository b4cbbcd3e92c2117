/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Runs all ranks' executors on the simulator, with real bytes and in a random order, and checks how
 * they use their transport. Whatever goes wrong fails the test.
 */

#ifndef TORUS_TEST_JOB_H
#define TORUS_TEST_JOB_H

#include "plan/simulator/simulator.h"
#include "scenario.h"
#include "schedule/executor.h"

typedef struct {
    torus_buffering_t buffering;
    int32_t failing_rank;
    int64_t failing_call; /* which of that rank's calls to the transport fails, from 1; 0 is none */
} conditions_t;

typedef struct {
    int64_t calls[MAX_RANKS]; /* that could have failed */
    size_t max_in_flight;     /* data bytes, on any one link that queues */
} outcome_t;

/* One run for each rank, which can go through any number of simulations. */
typedef struct {
    scenario_t *scenario;
    torus_run_t *runs[MAX_RANKS];
} job_t;

void torus_job_init(job_t *job, scenario_t *scenario);
void torus_job_destroy(job_t *job);

/* With fresh data each time. Checks the results, or that a failure ends the runs cleanly. */
outcome_t torus_job_simulate(job_t *job, conditions_t conditions);

#endif
