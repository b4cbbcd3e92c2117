/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The monotonic clock, for code that times something or waits for a deadline. */

#ifndef TORUS_CLOCK_H
#define TORUS_CLOCK_H

#include <time.h>

/* Never goes back. Only differences on one host mean anything. */
static inline double torus_seconds_now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double) time.tv_sec + 1e-9 * (double) time.tv_nsec;
}

#endif
