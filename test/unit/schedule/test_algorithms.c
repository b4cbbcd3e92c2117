/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What holds for every row of torus_algorithms[]. A test's index is its row. */

#include <math.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "job.h"
#include "model/network.h"

#define MEBIBYTE ((size_t) 1 << 20)
#define TEBIBYTE ((size_t) 1 << 40)
#define MAX_ELEMENT ((size_t) 20000)

/* What alignment may add to the scratch memory, for each step. */
#define MAX_PADDING ((size_t) 64)

/* An algorithm that applies to fewer of the random specs needs them drawn to suit it. */
#define MIN_SHARE 10

/* The second time round, the runs are used ones. */
static void run_twice(scenario_t *scenario, torus_proof_t proof)
{
    job_t job;
    torus_job_init(&job, scenario);
    torus_buffering_t bufferings[] = {
        TORUS_UNBUFFERED, 0 == scenario->seed % 2 ? TORUS_BUFFERED : TORUS_PARTLY_BUFFERED};
    for (int32_t i = 0; i < COUNT_OF(bufferings); ++i) {
        outcome_t outcome = torus_job_simulate(&job, (conditions_t){.buffering = bufferings[i]});
        EXPECT(scenario, 0 == proof.paced_links || outcome.max_in_flight <= proof.max_in_flight,
               "a link had %zu bytes under way, though the proof allows %zu", outcome.max_in_flight,
               proof.max_in_flight);
    }
    torus_job_destroy(&job);
}

/* A spec too large to run is proved as it is, and then again at a size that runs. */
static bool prove_and_run(scenario_t *scenario, const torus_algorithm_t *algorithm)
{
    if (!torus_scenario_plan_provable(scenario, algorithm)) {
        return false;
    }
    torus_proof_t proof = torus_scenario_prove(scenario);
    if (!torus_scenario_is_runnable(scenario)) {
        if (!torus_scenario_plan_runnable(scenario, algorithm)) {
            return false;
        }
        proof = torus_scenario_prove(scenario);
    }
    run_twice(scenario, proof);
    return true;
}

START_TEST(is_proved_and_runs)
{
    const torus_algorithm_t *algorithm = torus_algorithms[_i];
    int32_t applied = 0;
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, algorithm->pattern, seed);
        applied += prove_and_run(&scenario, algorithm) && scenario.cluster.size > 2 ? 1 : 0;
        torus_scenario_destroy(&scenario);
    }
    ck_assert_msg(applied >= torus_test_seed_count() / MIN_SHARE,
                  "%s applied to more than two ranks only %" PRId32 " times", algorithm->name,
                  applied);
}
END_TEST

/* Gives every block that is not empty one size. */
static void resize(scenario_t *scenario, size_t bytes)
{
    torus_coll_spec_t *spec = &scenario->spec;
    spec->element = TORUS_MIN(spec->element, MAX_ELEMENT);
    bytes -= bytes % spec->element;
    spec->bytes = 0 == spec->bytes ? 0 : bytes;
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        scenario->sizes[rank] = 0 == scenario->sizes[rank] ? 0 : bytes;
    }
    for (size_t i = 0; i < spec->transfer_count; ++i) {
        scenario->transfers[i].bytes = bytes;
    }
}

/* Zero if the algorithm does not apply. */
static size_t footprint_at(scenario_t *scenario, const torus_algorithm_t *algorithm, size_t bytes)
{
    resize(scenario, bytes);
    size_t footprint = 0;
    bool applies = torus_scenario_plan(scenario, algorithm);
    for (int32_t rank = 0; applies && rank < scenario->cluster.size; ++rank) {
        footprint += torus_schedule_footprint(scenario->schedules[rank]);
    }
    return footprint;
}

/*
 * A step counts its segments in 32 bits, so `to` is what two hosts exchange. Where blocks
 * happen to be cut can add an edge or two.
 */
static void check_no_growth(scenario_t *scenario, const torus_algorithm_t *algorithm, size_t from,
                            size_t to)
{
    size_t ranks = torus_network_of(&scenario->spec).max_ranks;
    size_t small = footprint_at(scenario, algorithm, from);
    size_t large = footprint_at(scenario, algorithm, to / (ranks * ranks));
    EXPECT(scenario, 0 == small || large <= small + small / 50, "%s grows from %zu to %zu bytes",
           algorithm->name, small, large);
}

/* A message that fits in a window needs no pacing, so the smaller size is many windows. */
START_TEST(footprint_does_not_follow_bytes)
{
    const torus_algorithm_t *algorithm = torus_algorithms[_i];
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, algorithm->pattern, seed);
        scenario.spec.segment = 0;
        if (0 == seed % 2) {
            scenario.spec.window = 16384;
            scenario.spec.element = scenario.spec.element > 16 ? 16 : scenario.spec.element;
            check_no_growth(&scenario, algorithm, MEBIBYTE, TEBIBYTE);
        } else {
            scenario.spec.window = 0;
            check_no_growth(&scenario, algorithm, TEBIBYTE / 64, TEBIBYTE / 4);
        }
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

START_TEST(scratch_is_as_declared)
{
    const torus_algorithm_t *algorithm = torus_algorithms[_i];
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, algorithm->pattern, seed);
        bool applies = torus_scenario_plan(&scenario, algorithm);
        for (int32_t rank = 0; applies && rank < scenario.cluster.size; ++rank) {
            const torus_schedule_t *schedule = scenario.schedules[rank];
            size_t declared = NULL == algorithm->scratch ? 0 : algorithm->scratch(&scenario.spec);
            size_t padding = 0 == declared ? 0 : MAX_PADDING * schedule->step_count;
            EXPECT(&scenario, schedule->scratch <= declared + padding,
                   "%s declares %zu bytes, and rank %" PRId32 " takes %zu", algorithm->name,
                   declared, rank, schedule->scratch);
        }
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

START_TEST(is_found_by_name)
{
    const torus_algorithm_t *algorithm = torus_algorithms[_i];
    ck_assert_ptr_eq(torus_algorithm_find(algorithm->pattern, algorithm->name), algorithm);
    ck_assert_ptr_null(torus_algorithm_find(algorithm->pattern, "no such name"));
}
END_TEST

static void check_choice(const scenario_t *scenario)
{
    const torus_coll_spec_t *spec = &scenario->spec;
    const torus_algorithm_t *chosen = torus_algorithm_choose(spec);
    EXPECT(scenario,
           NULL != chosen && spec->pattern == chosen->pattern
               && torus_algorithm_applies(chosen, spec),
           "no algorithm that applies is chosen");
    double least = chosen->estimate(spec);
    EXPECT(scenario, isfinite(least) && least >= 0, "%s estimates %g", chosen->name, least);
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        const torus_algorithm_t *other = torus_algorithms[i];
        EXPECT(scenario,
               spec->pattern != other->pattern || !torus_algorithm_applies(other, spec)
                   || other->estimate(spec) >= least,
               "%s is chosen, though %s estimates %g", chosen->name, other->name,
               other->estimate(spec));
    }
}

START_TEST(every_task_has_a_choice)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, (torus_pattern_t) _i, seed);
        check_choice(&scenario);
        resize(&scenario, TEBIBYTE);
        check_choice(&scenario);
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

/* `users` is by link, and holds the sending host plus one. */
static void claim_links(const scenario_t *scenario, int32_t from, int32_t to, int32_t *users)
{
    int32_t links[TORUS_MAX_ROUTE];
    int32_t count = torus_route(scenario->spec.placement, from, to, links);
    int32_t user = 1 + torus_host_of(scenario->spec.placement, from);
    for (int32_t i = 0; i < count; ++i) {
        EXPECT(scenario, 0 == users[links[i]] || user == users[links[i]],
               "the send from %" PRId32 " to %" PRId32 " shares link %" PRId32 " with another host",
               from, to, links[i]);
        users[links[i]] = user;
    }
}

START_TEST(binary_tree_gives_a_link_one_sender)
{
    const torus_algorithm_t *algorithm = torus_algorithm_find(TORUS_BCAST, "binary_tree");
    ck_assert_ptr_nonnull(algorithm);
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, TORUS_BCAST, seed);
        EXPECT(&scenario, torus_scenario_plan(&scenario, algorithm), "it does not apply");
        int32_t *users = allocate(torus_link_count(scenario.spec.placement), sizeof(*users));
        for (int32_t rank = 0; rank < scenario.cluster.size; ++rank) {
            const torus_schedule_t *schedule = scenario.schedules[rank];
            for (int32_t i = 0; i < schedule->step_count; ++i) {
                if (TORUS_SEND == schedule->steps[i].kind) {
                    claim_links(&scenario, rank, schedule->steps[i].peer, users);
                }
            }
        }
        free(users);
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

/* By link. The caller frees it. */
static size_t *bytes_on_links(const scenario_t *scenario)
{
    const torus_placement_t *placement = scenario->spec.placement;
    size_t *bytes = allocate(torus_link_count(placement), sizeof(*bytes));
    int32_t links[TORUS_MAX_ROUTE];

    for (int32_t rank = 0; rank < placement->size; ++rank) {
        const torus_schedule_t *schedule = scenario->schedules[rank];

        for (int32_t i = 0; i < schedule->step_count; ++i) {
            const torus_step_t *step = &schedule->steps[i];
            int32_t hops =
                TORUS_SEND == step->kind ? torus_route(placement, rank, step->peer, links) : 0;

            while (hops-- > 0) {
                bytes[links[hops]] += step->data->length;
            }
        }
    }
    return bytes;
}

START_TEST(bruck_brings_each_share_into_a_leaf_once)
{
    static const struct {
        const char *file;
        int32_t hosts;
    } cases[] = {{"SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\n"
                  "SwitchName=top Switches=a,b\n",
                  8},
                 {"SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\n"
                  "SwitchName=c Nodes=n[8-11]\nSwitchName=top Switches=a,b,c\n",
                  12}};
    scenario_t scenario;

    torus_scenario_deal(&scenario, cases[_i].file, cases[_i].hosts, cases[_i].hosts,
                        (torus_coll_spec_t){.pattern = TORUS_ALLGATHER, .bytes = 100});
    ck_assert(torus_scenario_plan(&scenario, &torus_allgather_bruck));
    size_t *bytes = bytes_on_links(&scenario);
    const int32_t leaf = torus_host(scenario.spec.placement, 0)->parent;

    ck_assert_uint_eq(bytes[torus_link(leaf, TORUS_DOWN)], 100 * (size_t) (cases[_i].hosts - 4));
    free(bytes);
    torus_scenario_destroy(&scenario);
}
END_TEST

static uint32_t most_segments(const torus_schedule_t *schedule)
{
    uint32_t most = 0;

    for (int32_t i = 0; i < schedule->step_count; ++i) {
        most = TORUS_MAX(most,
                         TORUS_SEND == schedule->steps[i].kind ? schedule->steps[i].segments : 0);
    }
    return most;
}

START_TEST(a_ring_cuts_a_share_only_if_it_is_passed_on)
{
    scenario_t scenario;

    torus_scenario_deal(&scenario, "SwitchName=s Nodes=n[0-3] HostLink=25Gbps\n", _i, _i,
                        (torus_coll_spec_t){.pattern = TORUS_ALLGATHER, .bytes = 60 << 10});
    ck_assert(torus_scenario_plan(&scenario, &torus_allgather_ring));
    ck_assert_uint_eq(most_segments(scenario.schedules[0]), 2 == _i ? 1 : 4);
    torus_scenario_destroy(&scenario);
}
END_TEST

START_TEST(small_alltoall_is_combined_by_host)
{
    scenario_t scenario;
    torus_scenario_deal(&scenario, "SwitchName=s Nodes=n[0-3]\n", _i, MAX_RANKS,
                        (torus_coll_spec_t){.pattern = TORUS_ALLTOALL, .bytes = 128});
    ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, "by_host");
    scenario.spec.bytes = 4096;
    ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, "lanes");
    torus_scenario_destroy(&scenario);
}
END_TEST

static size_t longest_message(const scenario_t *scenario)
{
    const torus_schedule_t *schedule = scenario->schedules[0];
    const torus_placement_t *placement = scenario->spec.placement;
    size_t longest = 0;

    for (int32_t i = 0; i < schedule->step_count; ++i) {
        const torus_step_t *step = &schedule->steps[i];

        if (TORUS_SEND == step->kind
            && torus_host_of(placement, 0) != torus_host_of(placement, step->peer)) {
            longest = TORUS_MAX(longest, torus_divide_up(step->data->length, step->segments));
        }
    }
    return longest;
}

START_TEST(an_unpaced_alltoall_avoids_the_rendezvous_until_its_blocks_are_long)
{
    const size_t bytes = (size_t) 64 << 10 << _i;
    scenario_t scenario;

    torus_scenario_deal(&scenario, "SwitchName=s Nodes=n[0-3]\n", 2, 4,
                        (torus_coll_spec_t){.pattern = TORUS_ALLTOALL, .bytes = bytes});
    ck_assert(torus_scenario_plan(&scenario, &torus_alltoall_direct));
    torus_scenario_prove(&scenario);
    ck_assert((longest_message(&scenario) <= torus_tcp.eager_limit) == (bytes < 1 << 20));
    torus_scenario_destroy(&scenario);
}
END_TEST

START_TEST(a_ring_is_paced_only_where_it_can_queue)
{
    static const struct {
        const char *uplink;
        bool paced;
    } cases[] = {{"1Gbps", false}, {"4Gbps", false}, {"500Mbps", true}, {"2x500Mbps", true}};
    for (int32_t i = 0; i < COUNT_OF(cases); ++i) {
        scenario_t scenario;
        char file[256];
        snprintf(file, sizeof(file),
                 "SwitchName=a Nodes=n[0-1] Uplink=%s\nSwitchName=b Nodes=n[2-3] Uplink=1Gbps\n"
                 "SwitchName=top Switches=a,b HostLink=1Gbps Buffer=64KiB\n",
                 cases[i].uplink);
        torus_scenario_deal(&scenario, file, 4, 4,
                            (torus_coll_spec_t){.pattern = TORUS_ALLGATHER, .bytes = MEBIBYTE});
        ck_assert(torus_scenario_plan(&scenario, torus_algorithm_find(TORUS_ALLGATHER, "ring")));
        bool waits = false;
        for (int32_t k = 0; k < scenario.schedules[1]->step_count; ++k) {
            waits = waits || TORUS_CREDIT_WAIT == scenario.schedules[1]->steps[k].kind;
        }
        ck_assert(cases[i].paced == waits);
        ck_assert(cases[i].paced == (torus_scenario_prove(&scenario).paced_links > 0));
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

static const char two_slow_leaves[] = "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\n"
                                      "SwitchName=top Switches=a,b HostLink=100Mbps Buffer=64KiB\n";

START_TEST(releases_are_spared_only_where_nothing_overflows)
{
    scenario_t scenario;
    torus_scenario_deal(&scenario, two_slow_leaves, 8, 8,
                        (torus_coll_spec_t){.pattern = TORUS_ALLTOALL, .bytes = 6000});
    ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, "pairwise");
    for (scenario.spec.bytes = 16384; scenario.spec.bytes < TEBIBYTE; scenario.spec.bytes *= 3) {
        ck_assert(torus_algorithm_choose(&scenario.spec)->is_paced);
    }
    torus_scenario_destroy(&scenario);
}
END_TEST

/* The send of shift k waits for the receive of shift k - lead, and for no other. */
START_TEST(the_lead_follows_the_window)
{
    const int32_t lead = _i;
    scenario_t scenario;
    torus_scenario_deal(&scenario, "SwitchName=s Nodes=n[0-7]\n", 8, 8,
                        (torus_coll_spec_t){.pattern = TORUS_ALLTOALL,
                                            .bytes = 1000,
                                            .window = (size_t) lead * 1000 + 500,
                                            .segment = 1000});
    ck_assert(torus_scenario_plan(&scenario, torus_algorithm_find(TORUS_ALLTOALL, "pairwise")));
    const torus_schedule_t *schedule = scenario.schedules[0];
    int32_t clocked = 0;
    for (const torus_step_t *step = schedule->steps; step < schedule->steps + schedule->step_count;
         ++step) {
        ck_assert(TORUS_CREDIT_SEND != step->kind);
        for (int32_t i = 0; TORUS_SEND == step->kind && i < step->edges.count; ++i) {
            const torus_step_t *earlier =
                &schedule->steps[schedule->edges[step->edges.first + i].step];
            if (TORUS_RECV == earlier->kind) {
                ck_assert_int_eq(8 - earlier->peer, step->peer - lead);
                ++clocked;
            }
        }
    }
    ck_assert_int_eq(clocked, 7 - lead);
    torus_scenario_destroy(&scenario);
}
END_TEST

START_TEST(a_buffer_limits_segments_only_if_a_port_can_queue)
{
    scenario_t scenario;
    torus_scenario_deal(&scenario, "SwitchName=s Nodes=n[0-2] HostLink=25Gbps Buffer=512KiB\n", _i,
                        _i, (torus_coll_spec_t){.pattern = TORUS_ALLGATHER, .bytes = 4 * MEBIBYTE});
    const torus_network_t network = torus_network_of(&scenario.spec);
    const size_t segment = torus_network_segment(&network, network.min_window, SIZE_MAX);
    ck_assert((2 == _i) == (segment > MEBIBYTE));
    torus_scenario_destroy(&scenario);
}
END_TEST

void torus_test_add_algorithms(TCase *tests)
{
    tcase_add_loop_test(tests, a_buffer_limits_segments_only_if_a_port_can_queue, 2, 4);
    tcase_add_test(tests, releases_are_spared_only_where_nothing_overflows);
    tcase_add_loop_test(tests, the_lead_follows_the_window, 1, 8);
    tcase_add_loop_test(tests, an_unpaced_alltoall_avoids_the_rendezvous_until_its_blocks_are_long,
                        0, 5);
    tcase_add_loop_test(tests, small_alltoall_is_combined_by_host, 2, 5);
    tcase_add_test(tests, a_ring_is_paced_only_where_it_can_queue);
    tcase_add_loop_test(tests, is_proved_and_runs, 0, torus_algorithm_count);
    tcase_add_loop_test(tests, footprint_does_not_follow_bytes, 0, torus_algorithm_count);
    tcase_add_loop_test(tests, scratch_is_as_declared, 0, torus_algorithm_count);
    tcase_add_loop_test(tests, is_found_by_name, 0, torus_algorithm_count);
    tcase_add_loop_test(tests, every_task_has_a_choice, 0, TORUS_PATTERN_COUNT);
    tcase_add_test(tests, binary_tree_gives_a_link_one_sender);
    tcase_add_loop_test(tests, bruck_brings_each_share_into_a_leaf_once, 0, 2);
    tcase_add_loop_test(tests, a_ring_cuts_a_share_only_if_it_is_passed_on, 2, 5);
}
