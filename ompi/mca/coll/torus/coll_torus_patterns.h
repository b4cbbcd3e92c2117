/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The alltoallv patterns that a communicator has seen, so that a repeated one need not be
 * gathered again. The caller holds the module's lock.
 */

#ifndef MCA_COLL_TORUS_PATTERNS_H
#define MCA_COLL_TORUS_PATTERNS_H

#include <stdlib.h>

#include "schedule/task.h"

#define TORUS_PATTERN_SLOTS 16

/* The large messages of all ranks. */
typedef struct {
    uint64_t digest;
    int32_t users;
    torus_transfer_t transfers[];
} torus_listing_t;

typedef struct {
    torus_listing_t *slots[TORUS_PATTERN_SLOTS]; /* by digest, modulo their number */
} torus_patterns_t;

static inline torus_listing_t *torus_listing_retain(torus_listing_t *listing)
{
    if (NULL != listing) {
        ++listing->users;
    }
    return listing;
}

static inline void torus_listing_release(torus_listing_t *listing)
{
    if (NULL != listing && 0 == --listing->users) {
        free(listing);
    }
}

static inline void torus_patterns_put(torus_patterns_t *patterns, torus_listing_t *listing)
{
    torus_listing_t **slot = &patterns->slots[listing->digest % TORUS_PATTERN_SLOTS];
    torus_listing_t *displaced = *slot;

    *slot = torus_listing_retain(listing);
    torus_listing_release(displaced);
}

static inline void torus_patterns_clear(torus_patterns_t *patterns)
{
    for (int slot = 0; slot < TORUS_PATTERN_SLOTS; ++slot) {
        torus_listing_release(patterns->slots[slot]);
        patterns->slots[slot] = NULL;
    }
}

#endif
