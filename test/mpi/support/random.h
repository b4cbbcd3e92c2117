/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Random numbers that depend on the seed alone, so that ranks can draw alike without talking. */

#ifndef TORUS_TEST_RANDOM_H
#define TORUS_TEST_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} random_t;

/* SplitMix64's output number index of a seed. */
static inline uint64_t mix(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t random_bits(random_t *random)
{
    return random->state = mix(random->state, 0);
}

/* Both ends included. */
static inline int random_in(random_t *random, int least, int most)
{
    return least + (int) (random_bits(random) % (uint64_t) (most - least + 1));
}

static inline bool one_in(random_t *random, int chances)
{
    return 1 == random_in(random, 1, chances);
}

static inline void random_order(random_t *random, int *order, int count)
{
    for (int i = 0; i < count; ++i) {
        int other = random_in(random, 0, i);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

#endif
