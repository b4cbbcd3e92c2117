/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Distant links: how far they are, what is chosen for them, and the rate at which they are fed. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "model/network.h"
#include "scenario.h"
#include "schedule/executor.h"

#define TICK 1e-5

/* Only the larger site's link is slow and distant. */
static const char lopsided[] =
    "SwitchName=a Nodes=n[0-4] HostLink=1Gbps Uplink=50Mbps Latency=8ms\n"
    "SwitchName=b Nodes=n[5-7] HostLink=1Gbps Uplink=1Gbps\n"
    "SwitchName=top Switches=a,b\n";

/* Rank 4 has a distant link on either side. */
static const char hub[] = "SwitchName=a Nodes=n[0-3] HostLink=1Gbps Uplink=20Mbps Latency=5ms\n"
                          "SwitchName=hub Nodes=n4 HostLink=1Gbps Uplink=1Gbps\n"
                          "SwitchName=b Nodes=n[5-7] HostLink=1Gbps Uplink=20Mbps Latency=5ms\n"
                          "SwitchName=top Switches=a,hub,b\n";

static void place_sites(scenario_t *scenario, const char *file, torus_pattern_t pattern,
                        size_t bytes)
{
    *scenario = (scenario_t){.cluster.size = 8};
    snprintf(scenario->cluster.file, sizeof(scenario->cluster.file), "%s", file);
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        snprintf(scenario->cluster.hosts[rank], sizeof(scenario->cluster.hosts[rank]), "n%d", rank);
    }
    torus_cluster_place(&scenario->cluster);
    scenario->spec = (torus_coll_spec_t){
        .placement = scenario->cluster.placement, .pattern = pattern, .bytes = bytes, .element = 1};
}

static const torus_algorithm_t *named(torus_pattern_t pattern, const char *name)
{
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (pattern == torus_algorithms[i]->pattern
            && 0 == strcmp(name, torus_algorithms[i]->name)) {
            return torus_algorithms[i];
        }
    }
    ck_abort_msg("there is no %s", name);
    return NULL;
}

START_TEST(the_distance_is_that_of_the_longest_route)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, TORUS_BCAST, seed);
        const torus_placement_t *placement = scenario.spec.placement;
        double longest = 0;
        for (int32_t pair = 0; pair < placement->size * placement->size; ++pair) {
            int32_t links[TORUS_MAX_ROUTE];
            double seconds = 0;
            for (int32_t i =
                     torus_route(placement, pair / placement->size, pair % placement->size, links);
                 i-- > 0;) {
                seconds += torus_link_node(placement, links[i])->latency;
            }
            longest = fmax(longest, seconds);
        }
        const double distance = torus_network_of(&scenario.spec).distance;
        EXPECT(&scenario, fabs(distance - longest) < 1e-9, "%g s, not %g", distance, longest);
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

START_TEST(large_calls_prefer_metered_algorithms)
{
    static const struct {
        torus_pattern_t pattern;
        const char *winner;
        const char *loser;
    } cases[] = {{TORUS_BCAST, "chain", "binomial"},
                 {TORUS_ALLTOALL, "shift", "pairwise"},
                 {TORUS_ALLTOALL, "shift", "phases"}};
    for (int32_t i = 0; i < COUNT_OF(cases); ++i) {
        scenario_t scenario;
        place_sites(&scenario, lopsided, cases[i].pattern, 2 << 20);
        ck_assert_double_lt(named(cases[i].pattern, cases[i].winner)->estimate(&scenario.spec),
                            named(cases[i].pattern, cases[i].loser)->estimate(&scenario.spec));
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

static double metered_seconds(const torus_schedule_t *schedule)
{
    double seconds = 0;
    for (int32_t i = 0; i < schedule->data_count; ++i) {
        const torus_data_t *data = &schedule->data[i];
        seconds += data->rate > 0 ? (double) data->length / data->rate : 0;
    }
    return seconds;
}

START_TEST(separate_links_do_not_take_turns)
{
    scenario_t scenario;
    place_sites(&scenario, hub, TORUS_NEIGHBOURS, 1 << 20);
    scenario.spec.grid = scenario.grid =
        torus_grid_create(scenario.cluster.placement, 1, (int[]){8}, (int[]){0});
    scenario.spec.transfers = scenario.transfers;
    /* Each rank sends to both sides, but those at the ends have one. */
    for (int32_t i = 1; i < 15; ++i) {
        scenario.transfers[scenario.spec.transfer_count++] =
            (torus_transfer_t){i / 2, i % 2, 1 << 20};
    }
    ck_assert(torus_scenario_plan(&scenario, named(TORUS_NEIGHBOURS, "direct")));
    const double bound = (1 << 20) / scenario.spec.placement->nodes[1].rate;
    ck_assert_double_eq_tol(metered_seconds(scenario.schedules[3]), bound, 1e-9);
    ck_assert_double_le(metered_seconds(scenario.schedules[4]), bound);
    torus_scenario_destroy(&scenario);
}
END_TEST

/* Each rank's metered sends last as long as the link needs for the data of all ranks. */
START_TEST(the_senders_of_an_exchange_share_the_rate)
{
    scenario_t scenario;
    place_sites(&scenario, lopsided, TORUS_ALLTOALL, 1 << 18);
    ck_assert(torus_scenario_plan(&scenario, named(TORUS_ALLTOALL, "shift")));
    const double bound = 5.0 * 3 * (1 << 18) / scenario.spec.placement->nodes[1].rate;
    for (int32_t rank = 0; rank < scenario.cluster.size; ++rank) {
        ck_assert_double_eq_tol(bound, metered_seconds(scenario.schedules[rank]), 1e-9);
    }
    torus_scenario_destroy(&scenario);
}
END_TEST

/* A transport that takes everything at once, unless it is stuck. */
typedef struct {
    double time;
    size_t sent;
    bool is_stuck;
} wire_t;

static torus_status_t take(void *context, int32_t peer, torus_channel_t channel, const void *bytes,
                           size_t length, void **request)
{
    (void) peer, (void) channel, (void) bytes;
    ((wire_t *) context)->sent += length;
    *request = context;
    return TORUS_OK;
}

static torus_status_t is_done(void *context, void *request, bool *done)
{
    (void) request;
    *done = !((wire_t *) context)->is_stuck;
    return TORUS_OK;
}

static char *locate(void *context, torus_buffer_t buffer, int32_t block)
{
    static char bytes[100000];
    (void) context, (void) buffer, (void) block;
    return bytes;
}

static double now(void *context)
{
    return ((wire_t *) context)->time;
}

/* Returns the bytes sent in that time. */
static double keep_advancing(torus_run_t *run, wire_t *wire, int32_t ticks)
{
    const size_t before = wire->sent;
    for (int32_t tick = 0; tick < ticks; ++tick) {
        torus_run_advance(run);
        wire->time += TICK;
    }
    return (double) (wire->sent - before);
}

START_TEST(a_metered_send_keeps_to_its_rate)
{
    static const torus_step_ops_t transport = {
        .send = take, .test = is_done, .locate = locate, .now = now};
    torus_data_t data = {.length = 100000, .segment = 1000, .rate = 1e6};
    torus_step_t step = {.kind = TORUS_SEND, .segments = 100, .depth = 1, .data = &data};
    const torus_schedule_t schedule = {.steps = &step, .step_count = 1};
    torus_run_t *run = torus_run_create(&schedule);
    wire_t wire = {.time = 7};

    torus_run_start(run, &transport, &wire);
    ck_assert_double_le(keep_advancing(run, &wire, 1), 3000);
    ck_assert_double_eq_tol(keep_advancing(run, &wire, 2000), 20000, 1001);

    /* A hold-up earns no burst. */
    wire.is_stuck = true;
    ck_assert_double_le(keep_advancing(run, &wire, 2000), 1000);
    wire.is_stuck = false;
    ck_assert_double_eq_tol(keep_advancing(run, &wire, 1), 3000, 1001);

    /* A caller that stays away loses nothing. */
    wire.time += 0.02;
    ck_assert_double_eq_tol(keep_advancing(run, &wire, 1), 20000, 1001);
    wire.time += 1;
    ck_assert(torus_run_advance(run));
    ck_assert_uint_eq(data.length, wire.sent);
    torus_run_free(run);
}
END_TEST

void torus_test_add_distance(TCase *tests)
{
    tcase_add_test(tests, the_distance_is_that_of_the_longest_route);
    tcase_add_test(tests, large_calls_prefer_metered_algorithms);
    tcase_add_test(tests, separate_links_do_not_take_turns);
    tcase_add_test(tests, the_senders_of_an_exchange_share_the_rate);
    tcase_add_test(tests, a_metered_send_keeps_to_its_rate);
}
