/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Ordered reductions, whose tree depends on the number of ranks alone. */

#include <string.h>

#include "scenario.h"

#define LONG_VECTOR ((size_t) 4 << 20)

static const char two_leaves[] = "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\n"
                                 "SwitchName=top Switches=a,b HostLink=100Mbps Buffer=64KiB\n";

/* The same, but ranks 0 and 1, 2 and 3... are on different leaves. */
static const char interleaved[] = "SwitchName=a Nodes=n[0,2,4,6]\nSwitchName=b Nodes=n[1,3,5,7]\n"
                                  "SwitchName=top Switches=a,b HostLink=100Mbps Buffer=64KiB\n";

static void prove_ordered(scenario_t *scenario, const torus_algorithm_t *algorithm)
{
    scenario->spec.ordered = true;
    EXPECT(scenario, torus_scenario_plan_provable(scenario, algorithm), "it does not apply");
    torus_scenario_prove(scenario);
    torus_scenario_destroy(scenario);
}

START_TEST(keeps_the_tree_on_any_cluster)
{
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, torus_algorithms[_i]->pattern, seed);
        prove_ordered(&scenario, torus_algorithms[_i]);
    }
}
END_TEST

START_TEST(keeps_the_tree_for_any_size_and_root)
{
    const torus_pattern_t pattern = torus_algorithms[_i]->pattern;
    for (int32_t size = 1; size <= MAX_RANKS; ++size) {
        for (int32_t root = 0; root < (TORUS_REDUCE == pattern ? size : 1); ++root) {
            scenario_t scenario;
            torus_scenario_deal(
                &scenario, two_leaves, 8, size,
                (torus_coll_spec_t){.pattern = pattern, .root = root, .bytes = 100});
            prove_ordered(&scenario, torus_algorithms[_i]);
        }
    }
}
END_TEST

/* A chain of three makes 0 (1 2), and the tree is (0 1) 2. */
START_TEST(rank_order_alone_is_refused)
{
    scenario_t scenario;
    torus_proof_t proof;
    torus_error_t error;
    torus_scenario_deal(&scenario, two_leaves, 3, 3,
                        (torus_coll_spec_t){.pattern = TORUS_REDUCE, .bytes = 8});
    ck_assert(torus_scenario_plan(&scenario, torus_algorithm_find(TORUS_REDUCE, "chain")));
    scenario.spec.ordered = true;
    ck_assert_int_eq(torus_verify(&scenario.spec, scenario.schedules, &proof, &error),
                     TORUS_ERR_SCHEDULE);
    ck_assert_ptr_nonnull(strstr(error.text, "canonical tree"));
    torus_scenario_destroy(&scenario);
}
END_TEST

static double estimate_on(const char *file, const torus_algorithm_t *algorithm)
{
    scenario_t scenario;
    torus_scenario_deal(
        &scenario, file, 8, 8,
        (torus_coll_spec_t){.pattern = algorithm->pattern, .bytes = LONG_VECTOR, .ordered = true});
    const double seconds = algorithm->estimate(&scenario.spec);
    torus_scenario_destroy(&scenario);
    return seconds;
}

/* Doubling is left out: each of its rounds is as large, so it does not matter which one crosses. */
START_TEST(estimates_see_partners_contend)
{
    static const char *const names[] = {"binomial", "halving"};
    for (int32_t i = 0; i < COUNT_OF(names); ++i) {
        const torus_algorithm_t *algorithm = torus_algorithm_find((torus_pattern_t) _i, names[i]);
        ck_assert_double_gt(estimate_on(interleaved, algorithm),
                            1.2 * estimate_on(two_leaves, algorithm));
    }
}
END_TEST

START_TEST(only_ordered_long_vectors_are_halved)
{
    scenario_t scenario;
    torus_scenario_deal(&scenario, two_leaves, 8, 8,
                        (torus_coll_spec_t){.pattern = (torus_pattern_t) _i, .bytes = LONG_VECTOR});
    ck_assert_str_ne(torus_algorithm_choose(&scenario.spec)->name, "halving");
    scenario.spec.ordered = true;
    ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, "halving");
    torus_scenario_destroy(&scenario);
}
END_TEST

void torus_test_add_ordered(TCase *tests)
{
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (torus_pattern_reduces(torus_algorithms[i]->pattern) && !torus_algorithms[i]->reorders) {
            tcase_add_loop_test(tests, keeps_the_tree_on_any_cluster, i, i + 1);
            tcase_add_loop_test(tests, keeps_the_tree_for_any_size_and_root, i, i + 1);
        }
    }
    tcase_add_test(tests, rank_order_alone_is_refused);
    tcase_add_loop_test(tests, estimates_see_partners_contend, TORUS_ALLREDUCE,
                        TORUS_REDUCE_SCATTER + 1);
    tcase_add_loop_test(tests, only_ordered_long_vectors_are_halved, TORUS_ALLREDUCE,
                        TORUS_REDUCE_SCATTER + 1);
}
