/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A team that has been warmed up does what a cold one does. */

#include "communicator.h"
#include "runtime/flat_models.h"
#include "runtime/flatten.h"
#include "runtime/warm_up.h"

#define HOSTS 8
#define RANKS 16

static scenario_t scenario;
static group_t warm;
static group_t cold;

static void open_groups_on(const char *file, int32_t hosts, torus_pattern_t pattern,
                           torus_settings_t settings)
{
    torus_scenario_deal(&scenario, file, hosts, RANKS,
                        (torus_coll_spec_t){.pattern = pattern, .bytes = 24});
    torus_group_open(&warm, &scenario, settings);
    torus_group_open(&cold, &scenario, settings);
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        torus_warm_up(&warm.teams[rank]);
    }
}

static void open_groups(torus_pattern_t pattern, torus_settings_t settings)
{
    open_groups_on(PLAIN_FILE, HOSTS, pattern, settings);
}

static void close_groups(void)
{
    torus_group_close(&warm);
    torus_group_close(&cold);
    torus_scenario_destroy(&scenario);
}

static const torus_algorithm_t *choice_of(group_t *group, torus_collective_t collective,
                                          size_t bytes)
{
    torus_table_t *table = &group->teams[0].table;
    torus_action_t action;
    bool is_new = false;

    ck_assert(
        torus_table_action(table, torus_table_row(table, collective, 0, &is_new), bytes, &action));
    return action.recipe.algorithm;
}

static const torus_flat_plan_t *plan_of(group_t *group, int32_t rank, torus_collective_t collective)
{
    return torus_flat_plans_find(&group->teams[rank].flat_plans,
                                 torus_flat_key(collective, 0, 0, 0, false));
}

START_TEST(no_choice_changes)
{
    torus_settings_t settings = torus_test_settings();

    settings.force = _i;
    open_groups(TORUS_BCAST, settings);
    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        if (torus_may_run_flat(collective)) {
            ck_assert_ptr_nonnull(warm.teams[0].table.rows[collective]);
            for (size_t bytes = 64 * KIB; bytes > 0; bytes = bytes * 9 / 10) {
                ck_assert_ptr_eq(choice_of(&warm, collective, bytes),
                                 choice_of(&cold, collective, bytes));
            }
        }
    }
    close_groups();
}
END_TEST

static void expect_same_plan(const torus_flat_plan_t *a, const torus_flat_plan_t *b)
{
    REQUIRE(NULL != a && NULL != b, "a plan is missing");
    ck_assert_uint_ge(a->max_bytes, scenario.spec.bytes);
    ck_assert(a->max_bytes == b->max_bytes && a->algorithm == b->algorithm
              && a->senders == b->senders && a->is_exchange == b->is_exchange && a->peer == b->peer
              && a->workspace_bytes == b->workspace_bytes);
    for (int32_t i = 0; !a->is_exchange && TORUS_FLAT_END != a->steps[i].kind; ++i) {
        ck_assert_mem_eq(&a->steps[i], &b->steps[i], sizeof(a->steps[i]));
    }
}

START_TEST(its_flat_plans_are_those_of_a_real_call)
{
    static const torus_pattern_t patterns[] = {TORUS_BCAST, TORUS_GATHER, TORUS_SCATTER,
                                               TORUS_ALLTOALLV};

    open_groups(patterns[_i], torus_test_settings());
    if (TORUS_ALLTOALLV == patterns[_i]) {
        torus_scenario_exchange(&scenario, 24, 24, 1);
    }
    const torus_collective_t collective = torus_collective_of(&scenario.spec);
    communicator_t *communicator = torus_communicator_create(&cold, 1);

    /* An Alltoallv that is combined has no flat plan. */
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        communicator->comms[rank].unvoted_calls = 1;
    }
    torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        torus_flatten(&communicator->operations[rank]);
        expect_same_plan(plan_of(&warm, rank, collective), plan_of(&cold, rank, collective));
    }
    torus_communicator_free(communicator);
    close_groups();
}
END_TEST

/* Scratch memory may be laid out otherwise. */
static void expect_same_steps(const torus_flat_plan_t *shrunk, const torus_flat_plan_t *real)
{
    REQUIRE(NULL != real && 0 != real->max_bytes, "the real call has no plan");
    ck_assert_ptr_eq(shrunk->algorithm, real->algorithm);
    for (int32_t i = 0; 0 == i || TORUS_FLAT_END != real->steps[i - 1].kind; ++i) {
        ck_assert_int_eq(shrunk->steps[i].kind, real->steps[i].kind);
        ck_assert_int_eq(shrunk->steps[i].peer, real->steps[i].peer);
        ck_assert_uint_eq(shrunk->steps[i].length, real->steps[i].length);
    }
}

/* One rank may run by a shrunk plan while its peer runs an operation. */
START_TEST(a_shrunk_plan_has_the_steps_of_a_real_call)
{
    static const char *const files[] = {PLAIN_FILE, FULL_FILE, "SwitchName=s Nodes=n[0-15]"};
    static const int32_t hosts[] = {2, 3, 8, 4, 5, 8, 7, 11, 16};
    int32_t compared = 0;

    open_groups_on(files[_i / 2 / 3], hosts[_i / 2], 0 == _i % 2 ? TORUS_ALLTOALL : TORUS_ALLGATHER,
                   torus_test_settings());
    const torus_collective_t collective = torus_collective_of(&scenario.spec);
    communicator_t *communicator = torus_communicator_create(&cold, _i);

    for (size_t bytes = 1; bytes <= TORUS_MAX_FLAT_BYTES; bytes = bytes * 3 / 2 + 1) {
        scenario.spec.bytes = bytes;
        torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
        for (int32_t rank = 0; rank < RANKS; ++rank) {
            const torus_flat_plan_t *shrunk =
                torus_flat_models_shrink(&warm.teams[rank].flat_plans, collective, bytes);

            torus_flatten(&communicator->operations[rank]);
            if (NULL != shrunk) {
                expect_same_steps(shrunk,
                                  torus_flat_plans_find(&cold.teams[rank].flat_plans, shrunk->key));
                ++compared;
            }
        }
    }
    ck_assert_int_gt(compared, RANKS);
    torus_communicator_free(communicator);
    close_groups();
}
END_TEST

START_TEST(a_collective_of_the_fallback_gets_no_plan)
{
    torus_settings_t settings = torus_test_settings();

    settings.choices[TORUS_COLL_bcast] = TORUS_CHOICE_FALLBACK;
    open_groups(TORUS_BCAST, settings);
    ck_assert_ptr_null(plan_of(&warm, 0, TORUS_COLL_bcast));
    ck_assert_ptr_nonnull(plan_of(&warm, 0, TORUS_COLL_alltoallv));
    close_groups();
}
END_TEST

/* Every algorithm has to stop at its first message, and leave a team that works. */
START_TEST(a_forced_algorithm_survives_it)
{
    for (int choice = TORUS_FIRST_ALGORITHM; choice < TORUS_MAX_CHOICES; ++choice) {
        torus_settings_t settings = torus_test_settings();

        settings.multicast = true;
        for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
            settings.choices[collective] =
                NULL == torus_choice_algorithm(collective, choice) ? TORUS_CHOICE_AUTO : choice;
        }
        open_groups(TORUS_ALLTOALL, settings);
        communicator_t *communicator = torus_communicator_create(&warm, choice);

        torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
        torus_communicator_free(communicator);
        close_groups();
    }
}
END_TEST

void torus_test_add_warm_up(TCase *tests)
{
    tcase_add_loop_test(tests, no_choice_changes, 0, 2);
    tcase_add_loop_test(tests, its_flat_plans_are_those_of_a_real_call, 0, 4);
    tcase_add_loop_test(tests, a_shrunk_plan_has_the_steps_of_a_real_call, 0, 18);
    tcase_add_test(tests, a_collective_of_the_fallback_gets_no_plan);
    tcase_add_test(tests, a_forced_algorithm_survives_it);
}
