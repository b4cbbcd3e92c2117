/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reductions whose blocks are one element each. */

#include "scenario.h"

static const char fast_switch[] = "SwitchName=s Nodes=n[0-15] HostLink=25Gbps Buffer=512KiB\n";

START_TEST(no_block_is_combined_in_parts)
{
    const torus_algorithm_t *algorithm = torus_algorithms[_i];
    for (int32_t seed = torus_test_first_seed(); seed <= last_seed(); ++seed) {
        scenario_t scenario;
        torus_scenario_draw(&scenario, algorithm->pattern, seed);
        torus_scenario_keep_uncut(&scenario);
        if (torus_scenario_plan_provable(&scenario, algorithm)) {
            torus_scenario_prove(&scenario);
        }
        torus_scenario_destroy(&scenario);
    }
}
END_TEST

START_TEST(the_verifier_sees_a_cut_in_a_short_block)
{
    static const size_t sizes[] = {0, 3000, 5000};
    scenario_t scenario;
    torus_proof_t proof;
    torus_error_t error;
    torus_scenario_deal(
        &scenario, fast_switch, 3, 3,
        (torus_coll_spec_t){
            .pattern = TORUS_REDUCE_SCATTER, .bytes = 5000, .sizes = sizes, .segment = 1000});
    ck_assert(torus_scenario_plan(&scenario, torus_algorithm_find(TORUS_REDUCE_SCATTER, "ring")));
    torus_scenario_keep_uncut(&scenario);
    ck_assert_int_eq(torus_verify(&scenario.spec, scenario.schedules, &proof, &error),
                     TORUS_ERR_SCHEDULE);
    ck_assert_int_eq(proof.fault, TORUS_FAULT_SPLIT_ELEMENT);
    torus_scenario_destroy(&scenario);
}
END_TEST

START_TEST(one_element_takes_a_tree)
{
    static const struct {
        torus_pattern_t pattern;
        const char *when_cut;
    } cases[] = {{TORUS_ALLREDUCE, "ring"}, {TORUS_REDUCE, "chain"}};
    scenario_t scenario;
    torus_scenario_deal(&scenario, fast_switch, 16, 16,
                        (torus_coll_spec_t){.pattern = cases[_i].pattern, .bytes = 64 << 20});
    ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, cases[_i].when_cut);
    torus_scenario_keep_uncut(&scenario);
    ck_assert_str_eq(torus_algorithm_choose(&scenario.spec)->name, "binomial");
    torus_scenario_destroy(&scenario);
}
END_TEST

void torus_test_add_uncut(TCase *tests)
{
    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (torus_pattern_reduces(torus_algorithms[i]->pattern)) {
            tcase_add_loop_test(tests, no_block_is_combined_in_parts, i, i + 1);
        }
    }
    tcase_add_test(tests, the_verifier_sees_a_cut_in_a_short_block);
    tcase_add_loop_test(tests, one_element_takes_a_tree, 0, 2);
}
