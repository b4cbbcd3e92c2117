/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_stats.h"

#include <stdio.h>

typedef struct {
    atomic_ullong calls;
    atomic_ullong bytes;
} sums_t;

atomic_int torus_stats_watchers;

static sums_t sums[TORUS_COLLECTIVE_COUNT][TORUS_FORM_COUNT][TORUS_MAX_CHOICES];

void torus_stats_count(torus_collective_t collective, torus_form_t form,
                       const torus_algorithm_t *algorithm, size_t bytes)
{
    const int choice = NULL == algorithm ? TORUS_CHOICE_FALLBACK : torus_choice_of(algorithm);

    atomic_fetch_add_explicit(&sums[collective][form][choice].calls, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&sums[collective][form][choice].bytes, bytes, memory_order_relaxed);
}

static void close_form(torus_collective_t collective, torus_form_t form, bool print)
{
    for (int choice = 0; choice < TORUS_MAX_CHOICES; ++choice) {
        unsigned long long calls = atomic_exchange(&sums[collective][form][choice].calls, 0);
        unsigned long long bytes = atomic_exchange(&sums[collective][form][choice].bytes, 0);

        if (print && 0 != calls) {
            fprintf(stderr, "torus: stats %s%s%s %s calls=%llu bytes=%llu\n",
                    TORUS_NONBLOCKING == form ? "i" : "", torus_collectives[collective].name,
                    TORUS_PERSISTENT == form ? "_init" : "", torus_choice_name(collective, choice),
                    calls, bytes);
        }
    }
}

void torus_stats_close(bool print)
{
    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
            close_form(collective, form, print);
        }
    }
}
