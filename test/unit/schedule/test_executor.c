/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The executor, with real bytes, when the transport fails. */

#include "examples.h"
#include "job.h"

static example_t *const examples[] = {torus_example_gather, torus_example_bcast,
                                      torus_example_allreduce, torus_example_barrier};

/* A run that failed must also be fit to start again. */
START_TEST(any_call_may_fail)
{
    scenario_t scenario;
    examples[_i](&scenario);
    job_t job;
    torus_job_init(&job, &scenario);
    for (torus_buffering_t buffering = TORUS_UNBUFFERED; buffering < TORUS_BUFFERING_COUNT;
         ++buffering) {
        outcome_t outcome = torus_job_simulate(&job, (conditions_t){.buffering = buffering});
        for (int32_t rank = 0; rank < scenario.cluster.size; ++rank) {
            ck_assert_int_gt(outcome.calls[rank], 0);
            for (int64_t call = 1; call <= outcome.calls[rank]; ++call) {
                torus_job_simulate(&job, (conditions_t){buffering, rank, call});
                torus_job_simulate(&job, (conditions_t){.buffering = buffering});
            }
        }
    }
    torus_job_destroy(&job);
    torus_sketch_destroy(&scenario);
}
END_TEST

START_TEST(a_window_is_filled_but_not_exceeded)
{
    scenario_t scenario;
    torus_example_gather(&scenario);
    job_t job;
    torus_job_init(&job, &scenario);
    for (int32_t i = 0; i < 100; ++i) {
        conditions_t conditions = {.buffering = (torus_buffering_t) (i % TORUS_BUFFERING_COUNT)};
        ck_assert_uint_eq(torus_job_simulate(&job, conditions).max_in_flight, 2 * EXAMPLE_SEGMENT);
    }
    torus_job_destroy(&job);
    torus_sketch_destroy(&scenario);
}
END_TEST

static void fail_somewhere(scenario_t *scenario)
{
    job_t job;
    torus_job_init(&job, scenario);
    conditions_t conditions = {
        .buffering = (torus_buffering_t) random_below(&scenario->random, TORUS_BUFFERING_COUNT),
        .failing_rank = random_below(&scenario->random, scenario->cluster.size),
    };
    int64_t calls = torus_job_simulate(&job, conditions).calls[conditions.failing_rank];
    if (calls > 0) {
        conditions.failing_call = 1 + random_below(&scenario->random, (int32_t) calls);
        torus_job_simulate(&job, conditions);
    }
    torus_job_destroy(&job);
}

START_TEST(any_algorithm_may_fail)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        const torus_algorithm_t *algorithm = torus_algorithms[seed % torus_algorithm_count];
        scenario_t scenario;
        torus_scenario_draw(&scenario, algorithm->pattern, seed);
        if (torus_scenario_plan_runnable(&scenario, algorithm)) {
            fail_somewhere(&scenario);
        }
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

void torus_test_add_executor(TCase *tests)
{
    tcase_add_loop_test(tests, any_call_may_fail, 0, COUNT_OF(examples));
    tcase_add_test(tests, a_window_is_filled_but_not_exceeded);
    tcase_add_test(tests, any_algorithm_may_fail);
}
