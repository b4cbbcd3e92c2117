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

typedef struct {
    unsigned long long calls;
    unsigned long long bytes;
} torus_sums_t;

/* Over all forms; with TORUS_CHOICE_AUTO, over all choices too. They never go down. */
torus_sums_t torus_stats_sums(torus_collective_t collective, int choice);

/*
 * A lane calls this whenever it has looked at its run. *since is 0, or the time of its last look
 * if a window held the run then; the time in between counts as waiting.
 */
void torus_stats_clock_wait(uint64_t *since, bool is_held);

/* In seconds. */
double torus_stats_window_wait(void);

void torus_stats_print(void);

#endif
