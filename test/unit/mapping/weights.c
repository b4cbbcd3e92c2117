/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/weights.h"
#include "problem.h"

static const struct {
    const char *text;
    bool valid;
    double weights[2];
} lists[] = {
    {NULL, true, {1, 1}},     {"", true, {1, 1}},
    {"4,1", true, {4, 1}},    {" 2.5 , .25 ", true, {2.5, 0.25}},
    {"0,3.", true, {0, 3}},   {"1000000000,1", true, {1e9, 1}},
    {"4", true, {1, 1}},      {"4,2,3", true, {1, 1}},
    {"4,", false, {1, 1}},    {",4", false, {1, 1}},
    {"4,-1", false, {1, 1}},  {"4 1", false, {1, 1}},
    {"4x1", false, {1, 1}},   {"0,0", false, {1, 1}},
    {"4,.", false, {1, 1}},   {"nan,1", false, {1, 1}},
    {"4,2,x", false, {1, 1}}, {"1000000001,1", false, {1, 1}},
};

START_TEST(a_list_is_read_or_gives_equal_weights)
{
    double weights[] = {-1, -1, -1};

    ck_assert(lists[_i].valid == torus_weights_read(lists[_i].text, 2, weights));
    ck_assert_double_eq_tol(weights[0], lists[_i].weights[0], 1e-12);
    ck_assert_double_eq_tol(weights[1], lists[_i].weights[1], 1e-12);
    ck_assert_double_eq(weights[2], -1);
}
END_TEST

void torus_test_add_weights(TCase *tests)
{
    tcase_add_loop_test(tests, a_list_is_read_or_gives_equal_weights, 0, COUNT_OF(lists));
}
