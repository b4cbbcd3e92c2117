/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_stats.h"

#include <stdio.h>

#include "schedule/clock.h"

#define NANOSECONDS 1000000000

typedef struct {
    atomic_ullong calls;
    atomic_ullong bytes;
} sums_t;

atomic_int torus_stats_watchers;

static sums_t sums[TORUS_COLLECTIVE_COUNT][TORUS_FORM_COUNT][TORUS_MAX_CHOICES];
static atomic_ullong window_wait; /* nanoseconds */

void torus_stats_count(torus_collective_t collective, torus_form_t form,
                       const torus_algorithm_t *algorithm, size_t bytes)
{
    const int choice = NULL == algorithm ? TORUS_CHOICE_FALLBACK : torus_choice_of(algorithm);

    atomic_fetch_add_explicit(&sums[collective][form][choice].calls, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&sums[collective][form][choice].bytes, bytes, memory_order_relaxed);
}

torus_sums_t torus_stats_sums(torus_collective_t collective, int choice)
{
    torus_sums_t total = {0, 0};

    for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
        for (int i = 0; i < TORUS_MAX_CHOICES; ++i) {
            if (i == choice || TORUS_CHOICE_AUTO == choice) {
                total.calls += sums[collective][form][i].calls;
                total.bytes += sums[collective][form][i].bytes;
            }
        }
    }
    return total;
}

void torus_stats_clock_wait(uint64_t *since, bool is_held)
{
    if (!is_held && 0 == *since) {
        return;
    }
    const uint64_t now = (uint64_t) (torus_seconds_now() * NANOSECONDS);

    if (0 != *since) {
        atomic_fetch_add_explicit(&window_wait, now - *since, memory_order_relaxed);
    }
    *since = is_held ? now : 0;
}

double torus_stats_window_wait(void)
{
    return (double) window_wait / NANOSECONDS;
}

static void print_form(torus_collective_t collective, torus_form_t form)
{
    for (int choice = 0; choice < TORUS_MAX_CHOICES; ++choice) {
        const unsigned long long calls = sums[collective][form][choice].calls;
        const unsigned long long bytes = sums[collective][form][choice].bytes;

        if (0 != calls) {
            fprintf(stderr, "torus: stats %s%s%s %s calls=%llu bytes=%llu\n",
                    TORUS_NONBLOCKING == form ? "i" : "", torus_collectives[collective].name,
                    TORUS_PERSISTENT == form ? "_init" : "", torus_choice_name(collective, choice),
                    calls, bytes);
        }
    }
}

void torus_stats_print(void)
{
    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        for (int form = 0; form < TORUS_FORM_COUNT; ++form) {
            print_form(collective, form);
        }
    }
}
