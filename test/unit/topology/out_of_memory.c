/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Fails each allocation in turn, through the linker's --wrap. The sanitizers look for leaks. */

#include <string.h>

#include "support.h"

static const char file[] = "SwitchName=a Nodes=n[1-20].example\nSwitchName=b Nodes=m\n"
                           "SwitchName=s Switches=a\nSwitchName=t Switches=a\n";

/* Allocations until the one that fails; negative once it has, and when none is to. */
static int countdown = -1;

static bool must_fail(void)
{
    return countdown >= 0 && 0 == countdown--;
}

#define WRAP(function, parameters, arguments)                                                      \
    void *__real_##function parameters;                                                            \
    void *__wrap_##function parameters;                                                            \
    void *__wrap_##function parameters                                                             \
    {                                                                                              \
        return must_fail() ? NULL : __real_##function arguments;                                   \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(reallocarray, (void *items, size_t count, size_t size), (items, count, size))
WRAP(strdup, (const char *text), (text))
WRAP(strndup, (const char *text, size_t length), (text, length))

/* Returns whether an allocation failed, and lets all succeed from now on. */
static bool stop_failing(void)
{
    bool failed = countdown < 0;
    countdown = -1;
    return failed;
}

START_TEST(reading_reports_it)
{
    torus_tree_t *tree = NULL;
    int attempt = 0;
    for (; NULL == tree; ++attempt) {
        torus_error_t error;
        countdown = attempt;
        torus_status_t status = torus_tree_parse(file, strlen(file), "f", &tree, &error);
        bool failed = stop_failing();
        ck_assert_int_eq(status, failed ? TORUS_ERR_MEMORY : TORUS_OK);
        ck_assert_str_eq(error.text, failed ? "f: out of memory" : "");
    }
    ck_assert_int_gt(attempt, 20);
    torus_tree_free(tree);
}
END_TEST

START_TEST(placing_reports_it)
{
    static const char *const names[] = {"n2", "m", "unknown", "n1", "n2"};
    torus_tree_t *tree = parse(file);
    torus_placement_t *placement = NULL;
    int attempt = 0;
    for (; NULL == placement; ++attempt) {
        countdown = attempt;
        torus_status_t status = torus_placement_create(tree, names, COUNT(names), &placement);
        bool failed = stop_failing();
        ck_assert_int_eq(status, failed ? TORUS_ERR_MEMORY : TORUS_OK);
    }
    ck_assert_int_gt(attempt, 10);
    torus_placement_free(placement);
    torus_tree_free(tree);
}
END_TEST

TCase *torus_test_out_of_memory(void)
{
    TCase *tests = tcase_create("out of memory");
    tcase_add_test(tests, reading_reports_it);
    tcase_add_test(tests, placing_reports_it);
    return tests;
}
