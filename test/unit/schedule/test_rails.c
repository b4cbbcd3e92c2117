/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Rails: their connections, their weights, and where they are chosen. */

#include "job.h"

static const char bonded[] = "SwitchName=a Nodes=n[0-7] HostLink=2x100Mbps Buffer=1MiB\n";
static const char single[] = "SwitchName=a Nodes=n[0-7] HostLink=200Mbps Buffer=1MiB\n";

START_TEST(any_weights_give_the_right_result)
{
    const torus_algorithm_t *algorithm = torus_algorithms[_i];

    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); seed += 10) {
        random_t random = {(uint64_t) seed, 0};
        const int32_t hosts = 2 + random_below(&random, 3);
        const int32_t size = 2 * hosts + random_below(&random, 2 * hosts + 1);
        torus_rail_weights_t weights = {.reports_ends = (int16_t) (TORUS_BCAST == algorithm->pattern
                                                                   && random_one_in(&random, 2))};
        scenario_t scenario;
        job_t job;

        for (int32_t rail = 0; rail < TORUS_MAX_RAILS; ++rail) {
            weights.extra[rail] = (int16_t) (random_below(&random, 200) - TORUS_EVEN_WEIGHT + 1);
        }
        torus_scenario_deal(&scenario, bonded, hosts, size,
                            (torus_coll_spec_t){.pattern = algorithm->pattern,
                                                .root = random_below(&random, size),
                                                .bytes = random_magnitude(&random, 16),
                                                .rail_weights = &weights});
        EXPECT(&scenario, torus_scenario_plan_runnable(&scenario, algorithm), "it does not apply");
        torus_scenario_prove(&scenario);
        torus_job_init(&job, &scenario);
        torus_job_simulate(&job, (conditions_t){0});
        torus_job_destroy(&job);
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

/* The pairs of ranks that carry data from one host to others. */
static int32_t connections_from(const scenario_t *scenario, int32_t host)
{
    const torus_placement_t *placement = scenario->spec.placement;
    int32_t count = 0;

    for (int32_t from = 0; from < placement->size; ++from) {
        const torus_schedule_t *schedule = scenario->schedules[from];
        bool is_used[MAX_RANKS] = {false};

        for (int32_t i = 0; host == torus_host_of(placement, from) && i < schedule->step_count;
             ++i) {
            const torus_step_t *step = &schedule->steps[i];

            if (TORUS_SEND == step->kind && host != torus_host_of(placement, step->peer)) {
                count += !is_used[step->peer];
                is_used[step->peer] = true;
            }
        }
    }
    return count;
}

START_TEST(every_hop_has_a_connection_for_each_rail)
{
    const int32_t hosts = _i;

    for (int32_t ranks = 2; ranks <= 4; ++ranks) {
        scenario_t scenario;

        torus_scenario_deal(&scenario, bonded, hosts, hosts * ranks,
                            (torus_coll_spec_t){.pattern = TORUS_ALLREDUCE, .bytes = 4096});
        ck_assert(torus_scenario_plan(&scenario, &torus_allreduce_rails));
        for (int32_t host = 0; host < hosts; ++host) {
            ck_assert((hosts > 2 ? 2 : 1) * ranks * ranks == connections_from(&scenario, host));
        }
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

/* Learning changes the segment. The host after the root's starts the sums that go one way. */
START_TEST(each_element_of_a_reduce_goes_the_same_way_whatever_the_segment)
{
    const size_t bytes = (size_t) 1 << 20;
    size_t started = 0;
    scenario_t scenario;

    torus_scenario_deal(&scenario, bonded, 3, 4,
                        (torus_coll_spec_t){.pattern = TORUS_REDUCE,
                                            .bytes = bytes,
                                            .segment = (size_t) 4096 << _i});
    ck_assert(torus_scenario_plan(&scenario, &torus_reduce_rails));
    const torus_placement_t *placement = scenario.spec.placement;
    const torus_schedule_t *schedule =
        scenario.schedules[placement->rank_at[torus_host(placement, 1)->ranks.first]];

    for (const torus_step_t *step = schedule->steps; step < schedule->steps + schedule->step_count;
         ++step) {
        if (TORUS_SEND == step->kind && TORUS_INPUT == step->data->from.buffer) {
            ck_assert_uint_le(step->data->from.offset + step->data->length, bytes / 2);
            started += step->data->length;
        }
    }
    ck_assert_uint_eq(started, bytes / 2);
    torus_scenario_destroy(&scenario);
}
END_TEST

static bool is_chosen(const char *file, int32_t size, torus_pattern_t pattern, size_t bytes)
{
    scenario_t scenario;

    torus_scenario_deal(&scenario, file, 4, size,
                        (torus_coll_spec_t){.pattern = pattern, .bytes = bytes});
    const bool has_rails = torus_algorithm_choose(&scenario.spec)->has_rails;
    torus_scenario_destroy(&scenario);
    return has_rails;
}

START_TEST(they_are_chosen_for_long_messages_over_a_bond)
{
    const torus_pattern_t pattern = torus_algorithms[_i]->pattern;

    ck_assert(is_chosen(bonded, 16, pattern, (size_t) 4 << 20));
    ck_assert(!is_chosen(bonded, 16, pattern, 8));
    ck_assert(!is_chosen(bonded, 4, pattern, (size_t) 4 << 20));
    for (size_t bytes = 1; bytes <= (size_t) 1 << 26; bytes *= 2) {
        ck_assert_msg(!is_chosen(single, 16, pattern, bytes), "chosen for %zu bytes", bytes);
    }
}
END_TEST

void torus_test_add_rails(TCase *tests)
{
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (torus_algorithms[i]->has_rails) {
            tcase_add_loop_test(tests, any_weights_give_the_right_result, i, i + 1);
            tcase_add_loop_test(tests, they_are_chosen_for_long_messages_over_a_bond, i, i + 1);
        }
    }
    tcase_add_loop_test(tests, each_element_of_a_reduce_goes_the_same_way_whatever_the_segment, 0,
                        5);
    tcase_add_loop_test(tests, every_hop_has_a_connection_for_each_rail, 2, 6);
}
