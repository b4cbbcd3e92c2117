/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The three ways to make a collective call. */

#ifndef TORUS_TEST_FORM_H
#define TORUS_TEST_FORM_H

typedef enum {
    BLOCKING,
    NONBLOCKING,
    PERSISTENT,
    FORM_COUNT
} form_t;

#endif
