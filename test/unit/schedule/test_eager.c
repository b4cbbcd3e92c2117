/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The sender of an eager block does not wait for its receiver. */

#include "model/network.h"
#include "scenario.h"

static const torus_pattern_t patterns[] = {TORUS_BCAST, TORUS_REDUCE, TORUS_GATHER, TORUS_SCATTER,
                                           TORUS_NEIGHBOURS};

static void check_no_waiting(const scenario_t *scenario)
{
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        const torus_schedule_t *schedule = scenario->schedules[rank];
        for (int32_t i = 0; i < schedule->step_count; ++i) {
            const torus_step_t *step = &schedule->steps[i];
            EXPECT(scenario, torus_has_data(step->kind), "rank %" PRId32 " has a credit", rank);
            EXPECT(
                scenario,
                TORUS_SEND != step->kind
                    || (step->data->rate <= 0 && step->data->segment <= scenario->spec.eager_limit),
                "rank %" PRId32 " has a send that is metered or too long", rank);
        }
    }
}

START_TEST(eager_blocks_need_no_credit)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        for (int32_t i = 0; i < torus_algorithm_count; ++i) {
            if (patterns[_i] != torus_algorithms[i]->pattern) {
                continue;
            }
            scenario_t scenario;
            torus_scenario_draw(&scenario, patterns[_i], seed);
            scenario.spec.eager_limit = scenario.spec.bytes;
            if (torus_scenario_plan_provable(&scenario, torus_algorithms[i])) {
                check_no_waiting(&scenario);
                torus_scenario_prove(&scenario);
            }
            torus_scenario_destroy(&scenario);
        }
    }
}
END_TEST

/* Whether the step waits for a credit, be it through other steps. */
static bool waits_for_credit(const torus_schedule_t *schedule, const torus_step_t *step)
{
    bool found = TORUS_CREDIT_WAIT == step->kind;
    for (int32_t i = 0; !found && i < step->edges.count; ++i) {
        found = waits_for_credit(schedule,
                                 &schedule->steps[schedule->edges[step->edges.first + i].step]);
    }
    return found;
}

/* Returns how many of the rank's sends wait for a credit. */
static int32_t check_eager_sends(const scenario_t *scenario, int32_t rank)
{
    const torus_schedule_t *schedule = scenario->schedules[rank];
    int32_t held = 0;
    for (int32_t i = 0; i < schedule->step_count; ++i) {
        const torus_step_t *step = &schedule->steps[i];
        if (TORUS_SEND == step->kind && step->data->length <= scenario->spec.eager_limit) {
            EXPECT(scenario, 1 == step->segments && !waits_for_credit(schedule, step),
                   "rank %" PRId32 " holds step %" PRId32 " back", rank, i);
        } else if (TORUS_SEND == step->kind) {
            held += step->edges.count > 0 ? 1 : 0;
        }
    }
    return held;
}

START_TEST(only_the_larger_blocks_are_paced)
{
    const torus_algorithm_t *direct = torus_algorithm_find(patterns[_i], "direct");
    int32_t held = 0;
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, patterns[_i], seed);
        scenario.spec.eager_limit = scenario.spec.bytes / 2;
        ck_assert(torus_scenario_plan_provable(&scenario, direct));
        for (int32_t rank = 0; rank < scenario.cluster.size; ++rank) {
            held += check_eager_sends(&scenario, rank);
        }
        torus_scenario_prove(&scenario);
        torus_scenario_destroy(&scenario);
    }
    ck_assert_int_gt(held, 0);
}
END_TEST

START_TEST(an_eager_gather_avoids_the_incast)
{
    scenario_t scenario;
    torus_scenario_deal(&scenario, "SwitchName=s Nodes=n[0-15] HostLink=100Mbps Buffer=64KiB\n", 16,
                        16, (torus_coll_spec_t){.pattern = TORUS_GATHER, .bytes = 32768});
    ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, "direct");
    scenario.spec.eager_limit = torus_tcp.eager_limit;
    ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, "binomial");
    torus_scenario_destroy(&scenario);
}
END_TEST

START_TEST(a_direct_reduce_has_no_sender_wait_for_another)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, TORUS_REDUCE, seed);
        ck_assert(torus_scenario_plan(&scenario, &torus_reduce_direct));
        for (int32_t rank = 0; rank < scenario.cluster.size; ++rank) {
            const torus_schedule_t *schedule = scenario.schedules[rank];
            for (int32_t i = 0; rank != scenario.spec.root && i < schedule->step_count; ++i) {
                EXPECT(&scenario,
                       TORUS_SEND == schedule->steps[i].kind
                           && scenario.spec.root == schedule->steps[i].peer,
                       "rank %" PRId32 " does more than send to the root", rank);
            }
        }
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

/* One vector fits the root's port, but fifteen at once do not. */
START_TEST(a_direct_reduce_counts_the_incast)
{
    scenario_t scenario;
    torus_scenario_deal(&scenario, "SwitchName=s Nodes=n[0-15] HostLink=10Gbps Buffer=64KiB\n", 16,
                        16, (torus_coll_spec_t){.pattern = TORUS_REDUCE, .bytes = 1024});
    ck_assert_double_lt(torus_reduce_direct.estimate(&scenario.spec), torus_tcp.loss_penalty / 100);
    scenario.spec.bytes = 32768;
    ck_assert_double_gt(torus_reduce_direct.estimate(&scenario.spec), torus_tcp.loss_penalty);
    torus_scenario_destroy(&scenario);
}
END_TEST

/* Of the segments in which a direct Alltoall's first rank sends a block. */
static size_t first_segment(size_t bytes)
{
    scenario_t scenario;
    size_t segment = 0;

    torus_scenario_deal(&scenario, "SwitchName=s Nodes=n[0-1]\n", 2, 2,
                        (torus_coll_spec_t){.pattern = TORUS_ALLTOALL, .bytes = bytes});
    ck_assert(torus_scenario_plan(&scenario, &torus_alltoall_direct));
    for (int32_t i = 0; i < scenario.schedules[0]->step_count; ++i) {
        const torus_step_t *step = &scenario.schedules[0]->steps[i];

        segment = TORUS_SEND == step->kind ? TORUS_MIN(step->data->segment, bytes) : segment;
    }
    torus_scenario_destroy(&scenario);
    return segment;
}

/* Its receiver would take a shorter block that ends there for a segment, and wait for the rest. */
START_TEST(no_block_of_wide_elements_ends_with_a_full_segment)
{
    const size_t eager = torus_eager_segment(&torus_tcp);
    const size_t sizes[] = {65536, 100000, 2 * eager, 2 * (eager - 1), 3 * (eager - 3)};
    const size_t segment = first_segment(sizes[_i]);

    ck_assert_uint_le(segment, eager);
    ck_assert_uint_eq(segment % 2, 1);
    ck_assert_uint_ne(sizes[_i] % segment, 0);
}
END_TEST

void torus_test_add_eager(TCase *tests)
{
    tcase_add_loop_test(tests, eager_blocks_need_no_credit, 0, COUNT_OF(patterns));
    tcase_add_loop_test(tests, only_the_larger_blocks_are_paced, 2, COUNT_OF(patterns));
    tcase_add_loop_test(tests, no_block_of_wide_elements_ends_with_a_full_segment, 0, 5);
    tcase_add_test(tests, an_eager_gather_avoids_the_incast);
    tcase_add_test(tests, a_direct_reduce_has_no_sender_wait_for_another);
    tcase_add_test(tests, a_direct_reduce_counts_the_incast);
}
