/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The test cases that tuning.c runs. */

#ifndef TORUS_BENCH_TEST_TUNING_H
#define TORUS_BENCH_TEST_TUNING_H

#include <check.h>

#define COUNT(array) ((int) (sizeof(array) / sizeof((array)[0])))
#define KIB ((size_t) 1024)

TCase *torus_test_rules(void);
TCase *torus_test_rules_file(void);

#endif
