/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Sub-grids that share links: their shares, and the schedules that are planned on them. */

#include <math.h>
#include <stdio.h>
#include <string.h>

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
    place_part(cut, number, part);
    ck_assert_int_eq(torus_share_links(part->placement, cut->whole.placement, cut->part_of, number),
                     TORUS_OK);
}

/* The sub-grids in which some route passes the cable of this name. */
static int32_t users_of(const cut_t *cut, const char *name)
{
    const torus_placement_t *whole = cut->whole.placement;
    bool uses[MAX_RANKS] = {false};
    int32_t users = 0;
    for (int32_t pair = 0; pair < whole->size * whole->size; ++pair) {
        const int32_t part = cut->part_of[pair / whole->size];
        int32_t links[TORUS_MAX_ROUTE];
        int32_t hops = torus_route(whole, pair / whole->size, pair % whole->size, links);
        for (int32_t i = 0; part == cut->part_of[pair % whole->size] && i < hops; ++i) {
            if (!uses[part] && 0 == strcmp(name, torus_link_node(whole, links[i])->name)) {
                uses[part] = true;
                ++users;
            }
        }
    }
    return users;
}

START_TEST(a_link_is_divided_among_its_users)
{
    int32_t shared = 0;
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        random_t random = {.seed = (uint64_t) seed};
        cut_t cut;
        cluster_t alone;
        cluster_t part;
        draw_cut(&cut, &random);
        const int32_t number = cut.part_of[random_below(&random, cut.whole.size)];
        place_part(&cut, number, &alone);
        share_part(&cut, number, &part);
        for (int32_t i = 1; i < part.placement->node_count; ++i) {
            const torus_node_t *node = &part.placement->nodes[i];
            const torus_node_t *before = &alone.placement->nodes[i];
            const int32_t users = users_of(&cut, node->name);
            REQUIRE(node->siblings + 1 == users || 1 == part.placement->host_count,
                    "seed %" PRId32 ": %s has %" PRId32 " users, not %" PRId32, seed, node->name,
                    users, node->siblings + 1);
            REQUIRE(fabs(node->rate * (node->siblings + 1) / before->rate - 1) < 1e-9
                        && node->buffer[TORUS_DOWN] * users <= before->buffer[TORUS_DOWN],
                    "seed %" PRId32 ": %s has more than its share", seed, node->name);
            REQUIRE(node[node->identical_hosts].siblings == node->siblings
                        && node[node->identical_hosts].rate == node->rate
                        && node[node->identical_hosts].parent == node->parent,
                    "seed %" PRId32 ": %s differs from a host that counts as identical", seed,
                    node->name);
        }
        shared += torus_max_siblings(part.placement) > 0;
        torus_placement_free(alone.placement);
        torus_placement_free(part.placement);
        torus_placement_free(cut.whole.placement);
    }
    ck_assert_int_ge(shared, torus_test_seed_count() / 10);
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
    tcase_add_test(tests, a_link_is_divided_among_its_users);
    tcase_add_test(tests, shared_links_are_held_to_their_shares);
    tcase_add_test(tests, rows_across_the_leaves_fit_in_the_buffers_together);
}
