/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The search of --tune against made-up networks, and the estimate of the fallback. */

#include <check.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../runner.h"
#include "bench/search.h"
#include "model/network.h"
#include "plan/simulator/simulator.h"
#include "select/fallback.h"

#define HOSTS 16
#define SEEDS 4
#define MAX_TIMED 100
#define KIB ((size_t) 1024)
#define COUNT_OF(array) ((int) (sizeof(array) / sizeof(*(array))))

typedef enum {
    IN_ORDER,
    DEALT,
    FOUR_A_HOST
} seating_t;

static torus_placement_t *place(const char *figures, seating_t seating)
{
    char file[512];
    char names[HOSTS][8];
    const char *hosts[HOSTS];
    torus_tree_t *tree = NULL;
    torus_placement_t *placement = NULL;
    torus_error_t error;

    snprintf(file, sizeof(file),
             "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\nSwitchName=c Nodes=n[8-11]\n"
             "SwitchName=d Nodes=n[12-15]\nSwitchName=top Switches=a,b,c,d %s\n",
             figures);
    for (int rank = 0; rank < HOSTS; ++rank) {
        const int dealt = rank % 4 * 4 + (DEALT == seating ? rank / 4 : 0);
        snprintf(names[rank], sizeof(names[rank]), "n%d", IN_ORDER == seating ? rank : dealt);
        hosts[rank] = names[rank];
    }
    ck_assert_int_eq(torus_tree_parse(file, strlen(file), "file", &tree, &error), TORUS_OK);
    ck_assert_int_eq(torus_placement_create(tree, hosts, HOSTS, &placement), TORUS_OK);
    torus_tree_free(tree);
    return placement;
}

/* A network that is not what the plain file makes torus assume. */
typedef struct {
    torus_coll_spec_t assumed;
    torus_coll_spec_t real;
    double fallback_seconds;
    uint64_t random;
    int timed; /* recipes, with their seconds */
    torus_recipe_t recipes[MAX_TIMED];
    double seconds[MAX_TIMED];
} world_t;

static double next_fraction(world_t *world)
{
    world->random = world->random * 6364136223846793005U + 1442695040888963407U;
    return (double) (world->random >> 40) / (1 << 24);
}

static size_t window_of(const world_t *world, const torus_recipe_t *recipe)
{
    return 0 != recipe->window ? recipe->window : torus_network_of(&world->assumed).min_window;
}

/* An exchange overflows the buffers if it has more under way than they hold. */
static bool overflows(const world_t *world, const torus_recipe_t *recipe)
{
    return TORUS_ALLTOALL == world->real.pattern
           && (!torus_algorithm_has_window(recipe->algorithm)
               || window_of(world, recipe) > world->real.placement->nodes[1].buffer[TORUS_UP]);
}

/* The time that plans for this spec take on the simulated real network, which drops nothing. */
static double simulate(const world_t *world, torus_coll_spec_t spec, const torus_recipe_t *recipe)
{
    torus_schedule_t *schedules[HOSTS];
    torus_history_t history;
    torus_error_t error;

    spec.window = recipe->window;
    spec.segment = recipe->segment;
    for (int rank = 0; rank < HOSTS; ++rank) {
        ck_assert_int_eq(torus_plan(recipe->algorithm, &spec, rank, &schedules[rank]), TORUS_OK);
    }
    ck_assert_int_eq(torus_simulate(world->real.placement, schedules, &history, &error), TORUS_OK);
    for (int rank = 0; rank < HOSTS; ++rank) {
        torus_schedule_free(schedules[rank]);
    }
    free(history.busy);
    return history.end;
}

/* Each recipe is simulated only once. */
static double usual_seconds(world_t *world, const torus_recipe_t *recipe)
{
    if (NULL == recipe->algorithm) {
        return world->fallback_seconds;
    }
    for (int i = 0; i < world->timed; ++i) {
        if (torus_recipes_match(&world->recipes[i], recipe)) {
            return world->seconds[i];
        }
    }
    ck_assert_int_lt(world->timed, MAX_TIMED);
    world->recipes[world->timed] = *recipe;
    return world->seconds[world->timed++] = simulate(world, world->assumed, recipe);
}

/* Times vary by a twentieth, and a call that overflows waits out a timeout two times in three. */
static double run(void *context, const torus_recipe_t *recipe)
{
    world_t *world = context;
    const bool loses = NULL != recipe->algorithm && overflows(world, recipe);
    const double timeout = loses && next_fraction(world) < 2.0 / 3 ? 0.2 : 0;

    ck_assert(NULL == recipe->algorithm
              || torus_algorithm_applies(recipe->algorithm, &world->assumed));
    return usual_seconds(world, recipe) * (1 + next_fraction(world) / 20) + timeout;
}

static torus_recipe_t search(world_t *world, bool may_fall_back)
{
    torus_recipe_t winner;

    ck_assert(torus_search(&world->assumed, may_fall_back, run, world, &winner));
    return winner;
}

static world_t make_world(const char *figures, torus_pattern_t pattern, size_t bytes, int seed)
{
    const torus_coll_spec_t spec = {.pattern = pattern, .bytes = bytes, .element = 1};
    world_t world = {
        .assumed = spec, .real = spec, .fallback_seconds = INFINITY, .random = (uint64_t) seed};

    world.assumed.placement = place("", IN_ORDER);
    world.real.placement = place(figures, IN_ORDER);
    return world;
}

static void end_world(world_t *world)
{
    torus_placement_free((torus_placement_t *) world->assumed.placement);
    torus_placement_free((torus_placement_t *) world->real.placement);
}

static const char *const networks[] = {
    "HostLink=100Mbps Buffer=64KiB", "HostLink=100Mbps Buffer=16KiB",
    "HostLink=1Gbps Buffer=128KiB", "HostLink=10Gbps Buffer=256KiB",
    "HostLink=100Gbps Buffer=4MiB"};

START_TEST(a_plain_file_ends_nearly_as_well_as_a_full_one)
{
    static const torus_pattern_t patterns[] = {TORUS_ALLTOALL, TORUS_ALLGATHER, TORUS_BCAST,
                                               TORUS_ALLREDUCE};
    for (int i = 0; i < 3 * COUNT_OF(patterns); ++i) {
        const size_t bytes = 16 * KIB << 3 * (i / COUNT_OF(patterns));
        world_t world = make_world(networks[_i], patterns[i % COUNT_OF(patterns)], bytes, i);
        const torus_recipe_t best = {.algorithm = torus_algorithm_choose(&world.real)};
        const double informed = simulate(&world, world.real, &best);

        for (int seed = 0; seed < SEEDS; ++seed) {
            const torus_recipe_t kept = search(&world, false);

            ck_assert_msg(usual_seconds(&world, &kept) < 1.25 * informed,
                          "case %d: %s, window %zu, takes %g s, where %g are possible", i,
                          kept.algorithm->name, kept.window, usual_seconds(&world, &kept),
                          informed);
        }
        end_world(&world);
    }
}
END_TEST

START_TEST(the_fallback_is_kept_only_where_it_is_allowed)
{
    world_t world = make_world(networks[_i], TORUS_ALLREDUCE, 1024 * KIB, _i);

    world.fallback_seconds = 1e-6;
    ck_assert_ptr_null(search(&world, true).algorithm);
    ck_assert_ptr_nonnull(search(&world, false).algorithm);
    end_world(&world);
}
END_TEST

static double ever_quicker(void *context, const torus_recipe_t *recipe)
{
    int *timings = context;

    (void) recipe;
    ck_assert_int_lt(*timings, MAX_TIMED);
    return pow(0.5, ++*timings);
}

START_TEST(it_ends_even_if_every_recipe_wins)
{
    for (size_t bytes = 8; bytes < 64 * KIB * KIB; bytes *= 8) {
        world_t world = make_world("", (torus_pattern_t) _i, bytes, 1);
        torus_recipe_t winner;
        int timings = 0;

        ck_assert(torus_search(&world.assumed, false, ever_quicker, &timings, &winner));
        ck_assert_ptr_nonnull(winner.algorithm);
        end_world(&world);
    }
}
END_TEST

static bool fallback_wins(seating_t seating, torus_pattern_t pattern, size_t bytes,
                          bool is_blocking)
{
    torus_placement_t *placement = place("HostLink=10Gbps", seating);
    const torus_coll_spec_t spec = {
        .placement = placement, .pattern = pattern, .bytes = bytes, .element = 1};
    torus_fallback_t fallback;

    ck_assert_int_eq(torus_fallback_of(placement, pattern, is_blocking, &fallback), TORUS_OK);
    const bool wins =
        torus_fallback_estimate(&fallback, &spec) < torus_algorithm_choose(&spec)->estimate(&spec);
    torus_placement_free(placement);
    return wins;
}

START_TEST(the_fallback_wins_where_its_numbering_suits_the_wiring)
{
    ck_assert(fallback_wins(IN_ORDER, TORUS_BARRIER, 0, true));
    ck_assert(fallback_wins(IN_ORDER, TORUS_ALLREDUCE, 8, true));
    ck_assert(fallback_wins(IN_ORDER, TORUS_REDUCE, KIB, true));
    ck_assert(!fallback_wins(DEALT, TORUS_REDUCE, KIB, true));
    ck_assert(!fallback_wins(IN_ORDER, TORUS_ALLREDUCE, 1024 * KIB, true));
    ck_assert(!fallback_wins(IN_ORDER, TORUS_ALLREDUCE, 8, false));
    ck_assert(!fallback_wins(FOUR_A_HOST, TORUS_ALLREDUCE, 8, true));
    ck_assert(!fallback_wins(FOUR_A_HOST, TORUS_BARRIER, 0, true));
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("search");
    TCase *tests = tcase_create("search");

    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, a_plain_file_ends_nearly_as_well_as_a_full_one, 0,
                        COUNT_OF(networks));
    tcase_add_loop_test(tests, the_fallback_is_kept_only_where_it_is_allowed, 0,
                        COUNT_OF(networks));
    tcase_add_loop_test(tests, it_ends_even_if_every_recipe_wins, TORUS_ALLGATHER, TORUS_BARRIER);
    tcase_add_test(tests, the_fallback_wins_where_its_numbering_suits_the_wiring);
    return run_case(suite, tests);
}
