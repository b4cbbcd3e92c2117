/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The cache of plans. */

#include <stdio.h>

#include "communicator.h"

#define CYCLE 1000

static torus_placement_t *placement;
static torus_plans_t plans;

/* One rank on each of as many hosts as a cycle has calls. */
static void open_cache(void)
{
    static char names[CYCLE][8];
    const char *hosts[CYCLE];

    for (int32_t rank = 0; rank < CYCLE; ++rank) {
        snprintf(names[rank], sizeof(names[rank]), "n%" PRId32, rank);
        hosts[rank] = names[rank];
    }
    ck_assert_int_eq(torus_placement_create(NULL, hosts, CYCLE, &placement), TORUS_OK);
    plans =
        (torus_plans_t){.scratch_cap = TORUS_DEFAULT_SCRATCH, .max_bytes = TORUS_MAX_PLAN_BYTES};
}

static void close_cache(void)
{
    torus_plans_clear(&plans);
    ck_assert(0 == plans.count && 0 == plans.bytes);
    torus_placement_free(placement);
}

static torus_plan_key_t bcast(size_t bytes, int32_t root)
{
    return (torus_plan_key_t){.spec = {.placement = placement,
                                       .pattern = TORUS_BCAST,
                                       .root = root,
                                       .bytes = bytes,
                                       .element = 1},
                              .algorithm = torus_algorithm_find(TORUS_BCAST, "binomial"),
                              .max_blocks = 1};
}

static torus_cached_plan_t *get(torus_plan_key_t key)
{
    torus_cached_plan_t *plan = NULL;

    REQUIRE(TORUS_OK == torus_plans_get(&plans, &key, &plan), "there is no plan");
    return plan;
}

/* Returns the misses. */
static uint64_t run_cycle(bool of_roots)
{
    const uint64_t before = plans.misses;

    for (int32_t i = 0; i < CYCLE; ++i) {
        torus_plan_release(get(of_roots ? bcast(8, i) : bcast(8 * (size_t) (i + 1), 0)), NULL);
        REQUIRE(plans.bytes <= plans.max_bytes, "the cache holds %zu bytes", plans.bytes);
    }
    return plans.misses - before;
}

START_TEST(only_an_equal_key_hits)
{
    torus_plan_key_t keys[12];

    for (int32_t i = 0; i < COUNT_OF(keys); ++i) {
        keys[i] = bcast(KIB, 0);
    }
    keys[1].spec.bytes = 2 * KIB;
    keys[2].spec.root = 1;
    keys[3].spec.element = 2;
    keys[4].spec.ordered = true;
    keys[5].spec.window = 8 * KIB;
    keys[6].spec.segment = 512;
    keys[7].spec.eager_limit = KIB;
    keys[8].digest = 1;
    keys[9].algorithm = torus_algorithm_find(TORUS_BCAST, "chain");
    keys[10].chunk = 512;
    keys[11].max_blocks = 2;
    for (int32_t i = 0; i < COUNT_OF(keys); ++i) {
        torus_cached_plan_t *plan = get(keys[i]);

        ck_assert_ptr_eq(get(keys[i]), plan);
        ck_assert_uint_eq(plans.misses, i + 1);
        torus_plan_release(plan, NULL);
        torus_plan_release(plan, NULL);
    }
}
END_TEST

START_TEST(a_long_cycle_has_no_cliff)
{
    ck_assert_uint_eq(run_cycle(_i), CYCLE);
    ck_assert_uint_eq(run_cycle(_i), 0);

    /* A cache that evicted the oldest plan would now miss every time. */
    plans.max_bytes = plans.bytes / 10 * 9;
    torus_plans_clear(&plans);
    run_cycle(_i);
    for (int32_t lap = 0; lap < 3; ++lap) {
        const uint64_t misses = run_cycle(_i);
        ck_assert_msg(0 < misses && misses < CYCLE / 3, "%" PRIu64 " calls miss", misses);
    }
}
END_TEST

START_TEST(a_plan_in_use_outlives_its_eviction)
{
    plans.max_bytes = 1;
    torus_cached_plan_t *held = get(bcast(KIB, 0));
    const size_t footprint = torus_schedule_footprint(held->schedule);

    for (size_t bytes = 1; bytes < 100; ++bytes) {
        torus_plan_release(get(bcast(bytes, 1)), NULL);
        ck_assert_uint_eq(plans.count, 1);
    }
    torus_plans_clear(&plans);
    ck_assert_int_eq(held->users, 1);
    ck_assert_uint_eq(held->key.spec.bytes, KIB);
    ck_assert_uint_eq(torus_schedule_footprint(held->schedule), footprint);
    torus_plan_release(held, NULL);
}
END_TEST

START_TEST(calls_at_once_get_runs_of_their_own)
{
    torus_cached_plan_t *plan = get(bcast(KIB, 0));
    torus_run_t *first = torus_plan_lend_run(plan);
    torus_run_t *second = torus_plan_lend_run(get(bcast(KIB, 0)));

    ck_assert(NULL != first && NULL != second && first != second);
    torus_plan_release(plan, first);
    torus_plan_release(plan, second);
    ck_assert_ptr_eq(torus_plan_lend_run(get(bcast(KIB, 0))), first);
    torus_plan_release(plan, first);
}
END_TEST

void torus_test_add_plans(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_cache, close_cache);
    tcase_add_test(tests, only_an_equal_key_hits);
    tcase_add_loop_test(tests, a_long_cycle_has_no_cliff, 0, 2);
    tcase_add_test(tests, a_plan_in_use_outlives_its_eviction);
    tcase_add_test(tests, calls_at_once_get_runs_of_their_own);
}
