/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* This process's calls and bytes, over all its communicators. */

#ifndef MCA_COLL_TORUS_STATS_H
#define MCA_COLL_TORUS_STATS_H

#include <stdatomic.h>

#include "coll_torus_collectives.h"

/* How many want calls to be counted. */
extern atomic_int torus_stats_watchers;

static inline bool torus_stats_are_wanted(void)
{
    return 0 != atomic_load_explicit(&torus_stats_watchers, memory_order_relaxed);
}

/* With no algorithm, the call was handed on. Any thread may call it. */
void torus_stats_count(torus_collective_t collective, torus_form_t form,
                       const torus_algorithm_t *algorithm, size_t bytes);

/* Starts again from zero, after printing the sums if asked to. */
void torus_stats_close(bool print);

#endif
