/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The rules and the file that holds them, without an MPI job. */

#include "tuning.h"
#include "../../../test/runner.h"

int main(void)
{
    TCase *cases[] = {torus_test_rules(), torus_test_rules_file()};
    Suite *suite = suite_create("tuning");
    for (int i = 0; i < COUNT(cases); ++i) {
        tcase_set_timeout(cases[i], 60);
        suite_add_tcase(suite, cases[i]);
    }
    return run_suite(suite);
}
