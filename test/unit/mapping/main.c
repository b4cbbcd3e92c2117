/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "problem.h"

int main(void)
{
    Suite *suite = suite_create("mapping");
    TCase *tests = tcase_create("mapping");

    tcase_set_timeout(tests, 120); /* to end a hang, not to judge speed */
    torus_test_add_examples(tests);
    torus_test_add_properties(tests);
    torus_test_add_weights(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return 0 == failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
