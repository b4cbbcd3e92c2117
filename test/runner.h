/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Runs a suite of the Check library, for the main function of each unit test. */

#ifndef RUNNER_H
#define RUNNER_H

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

/* Both return the exit status. Running no test at all, as with a misspelt CK_RUN_CASE, fails. */
static inline int run_suite(Suite *suite)
{
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    const int run = srunner_ntests_run(runner);
    srunner_free(runner);
    if (0 == run) {
        fputs("no test ran\n", stderr);
    }
    return run > 0 && 0 == failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static inline int run_case(Suite *suite, TCase *all)
{
    suite_add_tcase(suite, all);
    return run_suite(suite);
}

#endif
