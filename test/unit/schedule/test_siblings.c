/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Groups that share links: their shares, and the schedules that are planned on them. */

#include <stdio.h>
#include <string.h>

#include "plan/simulator/simulator.h"
#include "scenario.h"
#include "topology/siblings.h"

#define MEBIBYTE ((size_t) 1 << 20)

typedef struct {
    cluster_t whole;
    int32_t part_of[MAX_RANKS];
} cut_t;

/* Rows or columns. */
static void draw_cut(cut_t *cut, random_t *random)
{
    torus_cluster_draw(&cut->whole, random, MAX_RANKS);
    int32_t width = 2 + random_below(random, 5);
    while (0 != cut->whole.size % width) {
        --width;
    }
    const bool into_rows = random_one_in(random, 2);
    for (int32_t rank = 0; rank < cut->whole.size; ++rank) {
        cut->part_of[rank] = into_rows ? rank / width : rank % width;
    }
}

static void place_part(const cut_t *cut, int32_t number, cluster_t *part)
{
    *part = (cluster_t){0};
    memcpy(part->file, cut->whole.file, sizeof(part->file));
    for (int32_t rank = 0; rank < cut->whole.size; ++rank) {
        if (number == cut->part_of[rank]) {
            memcpy(part->hosts[part->size++], cut->whole.hosts[rank], sizeof(part->hosts[0]));
        }
    }
    torus_cluster_place(part);
}

static void share_part(const cut_t *cut, int32_t number, cluster_t *part)
{
    int32_t job_ranks[MAX_RANKS];

    for (int32_t rank = 0, count = 0; rank < cut->whole.size; ++rank) {
        if (number == cut->part_of[rank]) {
            job_ranks[count++] = rank;
        }
    }
    place_part(cut, number, part);
    torus_share_links(part->placement, cut->whole.placement, job_ranks);
}

#define TWO_LEAVES                                                                                 \
    "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\n"                                       \
    "SwitchName=top Switches=a,b HostLink=100Mbps Buffer=96KiB"

/* Ranks fill the hosts in order. A share reads NODE:RATE'S DIVISOR/BUFFERS' DIVISOR. */
static const struct {
    int32_t ranks_per_host;
    const char *members; /* a letter for each rank of the job; the group is the x's */
    const char *shares;
} groups[] = {
    {1, "xxxxxxxx", ""},
    {1, "x...x...", "a:4/4 b:4/4 "},
    {1, "xx..xx..", "a:2/2 b:2/2 "},
    /* Its own leaf, and its own host. */
    {1, "xxxx....", ""},
    {2, "xx..............", ""},
    /* All but one rank have no sibling, even on the host of that rank. */
    {2, ".xxxxxxxxxxxxxxx", ""},
    {1, "x.x", ""},
    /* The larger of two halves has one. */
    {1, "x.x.x.x", "a:2/2 b:2/2 "},
    /* A rank that spills onto the next leaf meets only as many groups as there can be. */
    {1, ".xxxx...", "a:2/2 b:2/2 "},
    {2, "x.x.....x.x.....", "a:4/4 n0:2/2 n1:2/2 b:4/4 n4:2/2 n5:2/2 "},
    /* Leaders share the buffers in full, and the rates only in part. */
    {8, "x.......x.......x.......", "n0:4/8 n1:4/8 n2:4/8 "},
};

static void cut_by_letters(cut_t *cut, const char *members, int32_t ranks_per_host)
{
    *cut = (cut_t){.whole = {.size = (int32_t) strlen(members), .file = TWO_LEAVES}};
    for (int32_t rank = 0; rank < cut->whole.size; ++rank) {
        snprintf(cut->whole.hosts[rank], sizeof(cut->whole.hosts[rank]), "n%" PRId32,
                 rank / ranks_per_host);
        cut->part_of[rank] = 'x' != members[rank];
    }
    torus_cluster_place(&cut->whole);
}

START_TEST(a_group_gets_the_share_that_it_has_of_the_ranks)
{
    char shares[256] = "";
    cut_t cut;
    cluster_t alone;
    cluster_t part;

    cut_by_letters(&cut, groups[_i].members, groups[_i].ranks_per_host);
    place_part(&cut, 0, &alone);
    share_part(&cut, 0, &part);
    for (int32_t i = 1; i < part.placement->node_count; ++i) {
        const torus_node_t *node = &part.placement->nodes[i];
        const torus_node_t *before = &alone.placement->nodes[i];
        const size_t divisor = before->buffer[TORUS_DOWN] / node->buffer[TORUS_DOWN];

        ck_assert_double_eq_tol(node->rate * (1 + node->siblings) / before->rate, 1, 1e-9);
        ck_assert_uint_eq(before->buffer[TORUS_UP] / node->buffer[TORUS_UP], divisor);
        if (1 != divisor || 0 != node->siblings) {
            snprintf(shares + strlen(shares), sizeof(shares) - strlen(shares),
                     "%s:%" PRId32 "/%zu ", node->name, 1 + node->siblings, divisor);
        }
    }
    ck_assert_str_eq(shares, groups[_i].shares);
    torus_placement_free(alone.placement);
    torus_placement_free(part.placement);
    torus_placement_free(cut.whole.placement);
}
END_TEST

START_TEST(hosts_stay_identical_only_if_their_shares_are)
{
    int32_t shared = 0;
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        random_t random = {.seed = (uint64_t) seed};
        cut_t cut;
        cluster_t part;
        draw_cut(&cut, &random);
        share_part(&cut, cut.part_of[random_below(&random, cut.whole.size)], &part);
        for (int32_t i = 1; i < part.placement->node_count; ++i) {
            const torus_node_t *node = &part.placement->nodes[i];
            const torus_node_t *last = &node[node->identical_hosts];
            REQUIRE(last->siblings == node->siblings && last->rate == node->rate
                        && last->buffer[TORUS_DOWN] == node->buffer[TORUS_DOWN]
                        && last->parent == node->parent,
                    "seed %" PRId32 ": %s differs from a host that counts as identical", seed,
                    node->name);
        }
        shared += torus_max_siblings(part.placement) > 0;
        torus_placement_free(part.placement);
        torus_placement_free(cut.whole.placement);
    }
    ck_assert_int_ge(shared, torus_test_seed_count() / 10);
}
END_TEST

/* The simulated seconds of a call that is planned on one placement, and has another to itself. */
static double time_alone(torus_coll_spec_t spec, const torus_placement_t *planned,
                         const torus_placement_t *real)
{
    torus_schedule_t *schedules[MAX_RANKS];
    torus_history_t history = {0};
    torus_error_t error = {""};

    spec.placement = planned;
    for (int32_t rank = 0; rank < planned->size; ++rank) {
        ck_assert_int_eq(torus_plan(torus_algorithm_choose(&spec), &spec, rank, &schedules[rank]),
                         TORUS_OK);
    }
    REQUIRE(TORUS_OK == torus_simulate(real, schedules, &history, &error), "%s", error.text);
    for (int32_t rank = 0; rank < planned->size; ++rank) {
        torus_schedule_free(schedules[rank]);
    }
    free(history.busy);
    return history.end;
}

#define LEADERS 8
#define RANKS_A_LEADER 64

static const char *const figures[] = {"HostLink=25Gbps Uplink=50Gbps Buffer=512KiB",
                                      "HostLink=100Mbps Buffer=64KiB"};

START_TEST(lone_leaders_are_not_slowed_much)
{
    static const torus_pattern_t patterns[] = {TORUS_BCAST, TORUS_ALLREDUCE, TORUS_ALLGATHER,
                                               TORUS_ALLTOALL};
    static const char *const names[LEADERS] = {"n0", "n1", "n2", "n3", "n4", "n5", "n6", "n7"};
    const char *hosts[LEADERS * RANKS_A_LEADER];
    int32_t job_ranks[LEADERS];
    torus_placement_t *job, *alone, *part;
    torus_tree_t *tree = NULL;
    torus_error_t error;
    char file[256];

    snprintf(file, sizeof(file),
             "SwitchName=a Nodes=n[0-3] %s\nSwitchName=b Nodes=n[4-7] %s\n"
             "SwitchName=top Switches=a,b",
             figures[_i], figures[_i]);
    for (int32_t rank = 0; rank < COUNT_OF(hosts); ++rank) {
        hosts[rank] = names[rank / RANKS_A_LEADER];
        job_ranks[rank / RANKS_A_LEADER] = rank;
    }
    ck_assert_int_eq(torus_tree_parse(file, strlen(file), "leaders", &tree, &error), TORUS_OK);
    ck_assert_int_eq(torus_placement_create(tree, hosts, COUNT_OF(hosts), &job), TORUS_OK);
    ck_assert_int_eq(torus_placement_create(tree, names, LEADERS, &alone), TORUS_OK);
    ck_assert_int_eq(torus_placement_create(tree, names, LEADERS, &part), TORUS_OK);
    torus_share_links(part, job, job_ranks);
    for (int32_t i = 0; i < COUNT_OF(patterns); ++i) {
        for (size_t bytes = 256; bytes <= MEBIBYTE; bytes *= 16) {
            const torus_coll_spec_t spec = {.pattern = patterns[i], .bytes = bytes, .element = 8};
            const double slowing = time_alone(spec, part, alone) / time_alone(spec, alone, alone);

            REQUIRE(slowing < 2, "pattern %d of %zu bytes takes %.2f times as long",
                    (int) patterns[i], bytes, slowing);
        }
    }
    torus_placement_free(part);
    torus_placement_free(alone);
    torus_placement_free(job);
    torus_tree_free(tree);
}
END_TEST

START_TEST(shared_links_are_held_to_their_shares)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        const torus_algorithm_t *algorithm = torus_algorithms[seed % torus_algorithm_count];
        scenario_t scenario = {.seed = seed, .random = {.seed = (uint64_t) seed}};
        cut_t cut;
        draw_cut(&cut, &scenario.random);
        share_part(&cut, 0, &scenario.cluster);
        torus_scenario_draw_spec(&scenario, algorithm->pattern);
        if (torus_scenario_plan_provable(&scenario, algorithm)) {
            torus_scenario_prove(&scenario);
        }
        torus_scenario_destroy(&scenario);
        torus_placement_free(cut.whole.placement);
    }
}
END_TEST

/* Alone, a row's chain needs no credits. Four rows would overflow the uplinks that they share. */
START_TEST(rows_across_the_leaves_fit_in_the_buffers_together)
{
    cut_t cut = {.whole = {.size = 16,
                           .file =
                               "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\n"
                               "SwitchName=c Nodes=n[8-11]\nSwitchName=d Nodes=n[12-15]\n"
                               "SwitchName=top Switches=a,b,c,d HostLink=100Mbps Buffer=64KiB"}};
    size_t under_way = 0;
    for (int32_t rank = 0; rank < cut.whole.size; ++rank) {
        snprintf(cut.whole.hosts[rank], sizeof(cut.whole.hosts[rank]), "n%" PRId32, rank);
        cut.part_of[rank] = rank % 4;
    }
    torus_cluster_place(&cut.whole);
    for (int32_t row = 0; row < 4; ++row) {
        scenario_t scenario = {.spec = {.pattern = TORUS_BCAST, .bytes = MEBIBYTE, .element = 1}};
        share_part(&cut, row, &scenario.cluster);
        scenario.spec.placement = scenario.cluster.placement;
        ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, "chain");
        ck_assert(torus_scenario_plan(&scenario, torus_algorithm_choose(&scenario.spec)));
        const torus_proof_t proof = torus_scenario_prove(&scenario);
        ck_assert_int_gt(proof.paced_links, 0);
        under_way += proof.max_in_flight;
        torus_scenario_destroy(&scenario);
    }
    ck_assert_uint_le(under_way, 65536);
    torus_placement_free(cut.whole.placement);
}
END_TEST

void torus_test_add_siblings(TCase *tests)
{
    tcase_add_loop_test(tests, a_group_gets_the_share_that_it_has_of_the_ranks, 0,
                        COUNT_OF(groups));
    tcase_add_test(tests, hosts_stay_identical_only_if_their_shares_are);
    tcase_add_loop_test(tests, lone_leaders_are_not_slowed_much, 0, COUNT_OF(figures));
    tcase_add_test(tests, shared_links_are_held_to_their_shares);
    tcase_add_test(tests, rows_across_the_leaves_fit_in_the_buffers_together);
}
