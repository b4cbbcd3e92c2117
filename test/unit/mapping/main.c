/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "../../runner.h"
#include "problem.h"

int main(void)
{
    Suite *suite = suite_create("mapping");
    TCase *tests = tcase_create("mapping");

    tcase_set_timeout(tests, 120); /* to end a hang, not to judge speed */
    torus_test_add_examples(tests);
    torus_test_add_properties(tests);
    torus_test_add_weights(tests);
    return run_case(suite, tests);
}
