/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The rules and the search for them, without an MPI job. */

#include "tuning.h"
#include "../../../test/runner.h"

#include <stdlib.h>

int main(void)
{
    TCase *cases[] = {torus_test_rules(), torus_test_rules_file(), torus_test_search()};
    Suite *suite = suite_create("tuning");
    for (int i = 0; i < COUNT(cases); ++i) {
        tcase_set_timeout(cases[i], 60);
        suite_add_tcase(suite, cases[i]);
    }
    return run_suite(suite);
}
