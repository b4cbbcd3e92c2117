/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef RUNNER_H
#define RUNNER_H

#include <check.h>
#include <stdlib.h>

/* Both return the exit status. */
static inline int run_suite(Suite *suite)
{
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return 0 == failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static inline int run_case(Suite *suite, TCase *all)
{
    suite_add_tcase(suite, all);
    return run_suite(suite);
}

#endif
