/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What observations of calls make torus plan for. */

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "../../runner.h"
#include "model/loads.h"
#include "model/network.h"
#include "select/findings.h"

#define KIB ((size_t) 1024)
#define PLAIN "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\nSwitchName=top Switches=a,b"

static torus_placement_t *placement;
static torus_findings_t findings;

static void start(const char *file)
{
    static const char *const hosts[] = {"n0", "n1", "n2", "n3", "n4", "n5", "n6", "n7"};
    torus_tree_t *tree = NULL;
    torus_error_t error;

    ck_assert_int_eq(torus_tree_parse(file, strlen(file), "file", &tree, &error), TORUS_OK);
    ck_assert_int_eq(torus_placement_create(tree, hosts, 8, &placement), TORUS_OK);
    torus_tree_free(tree);
    findings = torus_no_findings(placement);
}

static void stop(void)
{
    torus_placement_free(placement);
}

static torus_coll_spec_t alltoall(size_t bytes)
{
    return (torus_coll_spec_t){
        .placement = placement, .pattern = TORUS_ALLTOALL, .bytes = bytes, .element = 1};
}

/* Of a call that ran at this multiple of the file's rates, with so many of 1,000 segments resent.
 */
static torus_observation_t observation(size_t bytes, double speed, uint64_t resent)
{
    const torus_coll_spec_t spec = alltoall(bytes);
    const double seconds = torus_link_bound(&spec, NULL) / speed;

    return (torus_observation_t){
        .longest = seconds, .shortest = seconds, .connections = {1000, resent, 20e-6, 40e-6}};
}

static bool report(size_t bytes, torus_observation_t seen)
{
    const torus_coll_spec_t spec = alltoall(bytes);

    return torus_findings_update(&findings, &spec, &seen);
}

static int narrowing_at(size_t bytes)
{
    return torus_conditions_for(&findings, TORUS_ALLTOALL, 16.0 * (double) bytes).narrowing;
}

static size_t window(void)
{
    torus_view_t *view = torus_view_create(placement, &torus_tcp, findings.conditions);
    torus_coll_spec_t spec = alltoall(KIB);

    spec.placement = &view->placement;
    spec.transport = &view->transport;
    const size_t bytes = torus_link_window(&spec, torus_link(1, TORUS_UP));
    free(view);
    return bytes;
}

START_TEST(losses_narrow_the_windows_twice_at_most)
{
    start(PLAIN);
    ck_assert_uint_gt(window(), 400 * KIB);
    ck_assert(report(64 * KIB, observation(64 * KIB, 0.005, 100)));
    ck_assert_uint_le(window(), 64 * KIB);
    ck_assert(report(64 * KIB, observation(64 * KIB, 0.006, 100)));
    ck_assert_uint_le(window(), 16 * KIB);
    ck_assert(!report(64 * KIB, observation(64 * KIB, 0.007, 100)));
    ck_assert_uint_gt(window(), 8 * KIB);
}
END_TEST

START_TEST(a_few_losses_change_nothing)
{
    start(PLAIN);
    ck_assert(!report(64 * KIB, observation(64 * KIB, 0.01, 3)));
    ck_assert_int_eq(narrowing_at(1024 * KIB), 0);
}
END_TEST

START_TEST(rare_losses_of_short_messages_narrow_once_and_for_good)
{
    start(PLAIN);
    ck_assert(!report(64 * KIB, observation(64 * KIB, 0.01, 4)));
    ck_assert(report(5 * KIB, observation(5 * KIB, 0.01, 4)));
    ck_assert(!report(5 * KIB, observation(5 * KIB, 0.001, 4)));
    ck_assert_int_eq(narrowing_at(5 * KIB), 1);
}
END_TEST

START_TEST(losses_of_short_messages_add_up_and_are_checked_soon)
{
    start(PLAIN);
    ck_assert(report(5 * KIB, observation(5 * KIB, 0.01, 3)));
    ck_assert(!report(5 * KIB, observation(5 * KIB, 0.01, 0)));
    ck_assert_int_eq(narrowing_at(5 * KIB), 0);
    ck_assert(report(5 * KIB, observation(5 * KIB, 0.01, 2)));
    ck_assert_int_eq(narrowing_at(5 * KIB), 1);
}
END_TEST

START_TEST(stray_resends_of_a_long_job_narrow_nothing)
{
    start(PLAIN);
    for (int i = 0; i < 20; ++i) {
        report(5 * KIB, observation(5 * KIB, 0.01, (uint64_t) i % 2));
    }
    ck_assert_int_eq(narrowing_at(5 * KIB), 0);
}
END_TEST

START_TEST(open_short_messages_are_observed_more_often)
{
    start(PLAIN);
    const torus_coll_spec_t short_blocks = alltoall(5 * KIB);
    const torus_coll_spec_t long_blocks = alltoall(64 * KIB);

    ck_assert_double_eq(torus_findings_backoff(&findings, &short_blocks), 2);
    ck_assert_double_eq(torus_findings_backoff(&findings, &long_blocks), TORUS_BACKOFF);
    report(5 * KIB, observation(5 * KIB, 0.01, 4));
    ck_assert_double_eq(torus_findings_backoff(&findings, &short_blocks), TORUS_BACKOFF);
}
END_TEST

START_TEST(only_short_messages_put_a_long_round_trip_down_to_a_queue)
{
    const size_t bytes = 0 == _i ? 5 * KIB : 1024 * KIB;
    torus_observation_t seen;

    start(PLAIN);
    seen = observation(bytes, 0.01, 100);
    /* 37 KB at 100 Mbit/s, and just under 2^5 of TCP's usual round trips. */
    seen.connections.farthest = 3e-3;
    report(bytes, seen);
    ck_assert_int_eq(findings.conditions.round_trip, 0 == _i ? 0 : 5);
}
END_TEST

START_TEST(a_narrow_window_still_holds_the_bytes_in_flight)
{
    torus_observation_t seen;

    start(PLAIN);
    seen = observation(1024 * KIB, 0.01, 100);
    seen.connections.farthest = 20e-3;
    report(1024 * KIB, seen);
    /* 100 Mbit/s for 20 ms. */
    ck_assert_uint_ge(window(), 240000);
    ck_assert_uint_le(window(), 960000);
}
END_TEST

START_TEST(sizes_that_lost_nothing_stay_unpaced)
{
    start(PLAIN);
    report(64 * KIB, observation(64 * KIB, 0.01, 0));
    report(512 * KIB, observation(512 * KIB, 0.005, 100));
    ck_assert_int_eq(narrowing_at(64 * KIB), 0);
    ck_assert_int_eq(narrowing_at(128 * KIB), 1);
    /* That call was only lucky. */
    ck_assert(report(32 * KIB, observation(32 * KIB, 0.005, 100)));
    ck_assert_int_eq(narrowing_at(32 * KIB), 1);
}
END_TEST

START_TEST(pacing_that_is_slower_than_the_losses_is_undone_while_that_holds)
{
    start(PLAIN);
    report(64 * KIB, observation(64 * KIB, 0.01, 100));
    ck_assert(report(64 * KIB, observation(64 * KIB, 0.008, 0)));
    ck_assert_int_eq(narrowing_at(64 * KIB), 0);
    ck_assert(!report(64 * KIB, observation(64 * KIB, 0.01, 100)));
    ck_assert(!report(64 * KIB, observation(64 * KIB, 0.006, 100)));
    ck_assert_int_eq(narrowing_at(64 * KIB), 0);
    /* The first two were only lucky. */
    ck_assert(report(64 * KIB, observation(64 * KIB, 0.005, 100)));
    ck_assert_int_eq(narrowing_at(64 * KIB), 1);
}
END_TEST

START_TEST(a_change_of_windows_leaves_sound_sizes_unpaced)
{
    start(PLAIN);
    report(16 * KIB, observation(16 * KIB, 0.01, 0));
    report(512 * KIB, observation(512 * KIB, 0.01, 100));
    ck_assert(report(512 * KIB, observation(512 * KIB, 0.01, 100)));
    ck_assert_int_eq(narrowing_at(512 * KIB), 2);
    ck_assert(report(512 * KIB, observation(512 * KIB, 0.005, 0)));
    ck_assert_int_eq(narrowing_at(512 * KIB), 1);
    ck_assert_int_eq(narrowing_at(16 * KIB), 0);
}
END_TEST

START_TEST(a_file_is_corrected_only_if_it_is_far_out)
{
    start(PLAIN " HostLink=25Gbps Buffer=1MiB");
    report(256 * KIB, observation(256 * KIB, 0.4, 0));
    ck_assert_int_eq(findings.conditions.speed, 0);
    findings = torus_no_findings(placement);
    report(256 * KIB, observation(256 * KIB, 0.03, 0));
    ck_assert_int_eq(findings.conditions.speed, -5);
    report(256 * KIB, observation(256 * KIB, 0.9, 0));
    ck_assert_int_eq(findings.conditions.speed, 0);
}
END_TEST

START_TEST(a_late_rank_is_not_taken_for_slow_links)
{
    torus_observation_t seen;

    start(PLAIN " HostLink=25Gbps Buffer=1MiB");
    seen = observation(256 * KIB, 0.9, 0);
    seen.longest += 1;
    report(256 * KIB, seen);
    ck_assert_int_eq(findings.conditions.speed, 0);
}
END_TEST

START_TEST(a_call_without_load_shows_nothing)
{
    start(PLAIN);
    ck_assert(!report(0, observation(KIB, 0.01, 0)));
    ck_assert(torus_conditions_match(findings.conditions, torus_first_conditions(placement)));
}
END_TEST

/* Nested rings take their shape, and a sum its bits, from which uplinks are slower than a host. */
START_TEST(a_guess_makes_no_slow_uplink_fast)
{
    start(PLAIN);
    placement->nodes[1].rate /= 2;
    torus_view_t *view = torus_view_create(placement, &torus_tcp, findings.conditions);

    ck_assert_double_lt(view->nodes[1].rate, view->nodes[2].rate);
    ck_assert_double_gt(view->nodes[6].rate, view->nodes[7].rate);
    free(view);
}
END_TEST

/* Of the rails, the first `crowded` share one cable, and the others a second. Returns the time. */
static double run_on_two_cables(torus_rail_balance_t *balance, int32_t crowded, int32_t ways,
                                bool *is_unsettled)
{
    torus_rail_times_t times = {0};
    double loads[2] = {0, 0};

    for (int32_t rail = 0; rail < TORUS_MAX_RAILS; ++rail) {
        loads[rail < crowded] += (double) torus_rail_weight(&balance->weights, rail);
    }
    const double total = loads[0] + loads[1];
    const double seconds = TORUS_MAX(loads[0], loads[1]) / total;
    for (int32_t rail = 0; rail < TORUS_MAX_RAILS; ++rail) {
        times.slack[rail] = seconds - loads[rail < crowded] / total;
        times.hosts[rail] = 1;
    }
    *is_unsettled = torus_rail_balance_update(balance, &times, ways, seconds);
    return seconds;
}

START_TEST(the_rails_weights_even_out_two_cables)
{
    torus_rail_balance_t balance = {0};
    bool is_unsettled = false;
    const int32_t ways = 1 + _i % 2;
    const int32_t crowded = _i / 2 * 2;

    ck_assert_double_eq(run_on_two_cables(&balance, crowded, ways, &is_unsettled),
                        (double) crowded / TORUS_MAX_RAILS);
    ck_assert(is_unsettled == (2 * crowded > TORUS_MAX_RAILS));
    for (int call = 0; call < 8; ++call) {
        run_on_two_cables(&balance, crowded, ways, &is_unsettled);
    }
    ck_assert_double_lt(run_on_two_cables(&balance, crowded, ways, &is_unsettled), 0.56);
    ck_assert(!is_unsettled);
}
END_TEST

START_TEST(merging_keeps_extremes_and_sums)
{
    torus_observation_t all = {3, 3, {10, 1, 0, 0}, 5, 0, 2, 2, {{1}, {1}}};

    start(PLAIN);
    torus_observation_merge(
        &(torus_observation_t){2, 2, {20, 2, 4e-5, 9e-5}, 6, 1, 1, 1, {{2}, {1}}}, &all);
    torus_observation_merge(
        &(torus_observation_t){4, 4, {30, 3, 0, 0}, 7, 0, 3, 3, {{0, 5}, {0, 1}}}, &all);
    ck_assert_mem_eq(
        &all, (&(torus_observation_t){4, 2, {60, 6, 4e-5, 9e-5}, 18, 1, 1, 3, {{3, 5}, {2, 1}}}),
        sizeof(all));
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("findings");
    TCase *tests = tcase_create("findings");

    tcase_add_checked_fixture(tests, NULL, stop);
    tcase_add_test(tests, losses_narrow_the_windows_twice_at_most);
    tcase_add_test(tests, a_few_losses_change_nothing);
    tcase_add_test(tests, rare_losses_of_short_messages_narrow_once_and_for_good);
    tcase_add_test(tests, losses_of_short_messages_add_up_and_are_checked_soon);
    tcase_add_test(tests, open_short_messages_are_observed_more_often);
    tcase_add_test(tests, stray_resends_of_a_long_job_narrow_nothing);
    tcase_add_loop_test(tests, only_short_messages_put_a_long_round_trip_down_to_a_queue, 0, 2);
    tcase_add_test(tests, a_narrow_window_still_holds_the_bytes_in_flight);
    tcase_add_test(tests, sizes_that_lost_nothing_stay_unpaced);
    tcase_add_test(tests, pacing_that_is_slower_than_the_losses_is_undone_while_that_holds);
    tcase_add_test(tests, a_change_of_windows_leaves_sound_sizes_unpaced);
    tcase_add_test(tests, a_file_is_corrected_only_if_it_is_far_out);
    tcase_add_test(tests, a_late_rank_is_not_taken_for_slow_links);
    tcase_add_test(tests, a_call_without_load_shows_nothing);
    tcase_add_test(tests, a_guess_makes_no_slow_uplink_fast);
    tcase_add_loop_test(tests, the_rails_weights_even_out_two_cables, TORUS_MAX_RAILS / 2,
                        TORUS_MAX_RAILS);
    tcase_add_test(tests, merging_keeps_extremes_and_sums);
    return run_case(suite, tests);
}
