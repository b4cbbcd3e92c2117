/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The learner against made-up networks, the estimate of the fallback, and the count of losses. */

#include <check.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../runner.h"
#include "model/loads.h"
#include "model/losses.h"
#include "plan/simulator/simulator.h"
#include "select/fallback.h"
#include "select/learner.h"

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

/* Times vary by a twentieth, and a call that overflows waits out a timeout one time in three. */
static torus_outcome_t run(world_t *world, const torus_recipe_t *recipe)
{
    const bool loses = NULL != recipe->algorithm && overflows(world, recipe);
    const double timeout = loses && next_fraction(world) < 1.0 / 3 ? 0.2 : 0;

    return (torus_outcome_t){
        usual_seconds(world, recipe) * (1 + next_fraction(world) / 20) + timeout, loses ? 50 : 0};
}

static torus_learner_t learn(world_t *world, torus_tuning_limits_t limits)
{
    const torus_recipe_t first = {.algorithm = torus_algorithm_choose(&world->assumed)};
    torus_learner_t learner;

    torus_learner_begin(&learner, limits, first);
    for (int trials = 0; !learner.is_done; ++trials) {
        ck_assert_int_lt(trials, TORUS_MAX_TRIALS);
        ck_assert(!limits.keeps_algorithm || first.algorithm == learner.recipe.algorithm);
        ck_assert(NULL == learner.recipe.algorithm
                      ? limits.may_fall_back
                      : torus_algorithm_applies(learner.recipe.algorithm, &world->assumed));
        ck_assert_int_eq(
            torus_learner_report(&learner, &world->assumed, run(world, &learner.recipe)), TORUS_OK);
    }
    return learner;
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
            const torus_recipe_t kept = learn(&world, (torus_tuning_limits_t){0}).recipe;

            ck_assert_msg(usual_seconds(&world, &kept) < 1.25 * informed,
                          "case %d: %s, window %zu, takes %g s, where %g are possible", i,
                          kept.algorithm->name, kept.window, usual_seconds(&world, &kept),
                          informed);
            /* In a long call, a timeout may cost less than the credits that would prevent it. */
            ck_assert_msg(informed > 0.1 || !overflows(&world, &kept),
                          "case %d: %s, window %zu, overflows", i, kept.algorithm->name,
                          kept.window);
        }
        end_world(&world);
    }
}
END_TEST

/* With the assumed window, pairwise would send everything at once. */
START_TEST(pairwise_is_tried_with_the_window_that_fits)
{
    world_t world = make_world(networks[0], TORUS_ALLTOALL, 4 * KIB, 1);
    const torus_learner_t learner = learn(&world, (torus_tuning_limits_t){0});
    bool is_tried = false;

    for (int i = 0; i < learner.count; ++i) {
        const torus_recipe_t *recipe = &learner.candidates[i].recipe;

        is_tried |= 0 == strcmp("pairwise", recipe->algorithm->name) && 0 != recipe->window
                    && recipe->window <= 64 * KIB;
    }
    ck_assert(is_tried);
    end_world(&world);
}
END_TEST

START_TEST(the_fallback_is_kept_only_where_it_is_allowed)
{
    world_t world = make_world(networks[_i], TORUS_ALLREDUCE, 1024 * KIB, _i);

    world.fallback_seconds = 1e-6;
    ck_assert_ptr_null(
        learn(&world, (torus_tuning_limits_t){.may_fall_back = true}).recipe.algorithm);
    ck_assert_ptr_nonnull(learn(&world, (torus_tuning_limits_t){0}).recipe.algorithm);
    ck_assert_ptr_eq(
        learn(&world, (torus_tuning_limits_t){.keeps_algorithm = true, .may_fall_back = true})
            .recipe.algorithm,
        torus_algorithm_choose(&world.assumed));
    end_world(&world);
}
END_TEST

START_TEST(it_ends_in_time_whatever_it_is_told)
{
    for (int seed = 0; seed < 50; ++seed) {
        world_t world = make_world("", (torus_pattern_t) _i, (size_t) 8 << seed % 25, seed);
        const torus_tuning_limits_t limits = {0 == seed % 3, 0 == seed % 2, 0 == seed % 5,
                                              0 == seed % 7};
        torus_learner_t learner;

        torus_learner_begin(&learner, limits,
                            (torus_recipe_t){.algorithm = torus_algorithm_choose(&world.assumed)});
        for (int trials = 0; !learner.is_done; ++trials) {
            const double ever_quicker = pow(0.5, trials);
            const double wild = 0 == seed % 11 ? 0 : pow(10, 3 - 10 * next_fraction(&world));
            const torus_outcome_t outcome = {0 == seed % 4 ? ever_quicker : wild, 0};

            ck_assert_int_lt(trials, TORUS_MAX_TRIALS);
            ck_assert_int_eq(torus_learner_report(&learner, &world.assumed, outcome), TORUS_OK);
        }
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

static uint64_t resent_in(const char *text)
{
    char path[] = "snmp-XXXXXX";
    const int file = mkstemp(path);

    ck_assert_int_eq(write(file, text, strlen(text)), (ssize_t) strlen(text));
    close(file);
    const uint64_t resent = torus_tcp_resent(path);
    unlink(path);
    return resent;
}

START_TEST(losses_are_read_by_the_columns_name)
{
    ck_assert_uint_eq(resent_in("Ip: RetransSegs\nIp: 7\nTcp: MaxConn OutSegs RetransSegs InErrs\n"
                                "Tcp: -1 900 5000000000 3\nUdp: InDatagrams\nUdp: 4\n"),
                      5000000000);
    ck_assert_uint_eq(resent_in("Tcp: OutSegs RetransSegs\nTcp: 900\n"), 0);
    ck_assert_uint_eq(resent_in("Tcp: OutSegs\n"), 0);
    ck_assert_uint_eq(torus_tcp_resent("no such file"), 0);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("learning");
    TCase *tests = tcase_create("learning");

    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, a_plain_file_ends_nearly_as_well_as_a_full_one, 0,
                        COUNT_OF(networks));
    tcase_add_loop_test(tests, the_fallback_is_kept_only_where_it_is_allowed, 0,
                        COUNT_OF(networks));
    tcase_add_loop_test(tests, it_ends_in_time_whatever_it_is_told, TORUS_ALLGATHER, TORUS_BARRIER);
    tcase_add_test(tests, pairwise_is_tried_with_the_window_that_fits);
    tcase_add_test(tests, the_fallback_wins_where_its_numbering_suits_the_wiring);
    tcase_add_test(tests, losses_are_read_by_the_columns_name);
    return run_case(suite, tests);
}
