/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The rows of the table of choices, and what the files that write them ask of one: its calls'
 * specs, and the algorithm that is estimated to be quickest for them. Everyone else uses table.h.
 */

#ifndef TORUS_ROW_H
#define TORUS_ROW_H

#include <stdatomic.h>

#include "model/conditions.h"
#include "model/network.h"
#include "select/fallback.h"
#include "select/ranges.h"
#include "select/rules.h"
#include "select/settings.h"

/* What the choices depend on. The table borrows everything that this points to. */
typedef struct {
    const torus_placement_t *placement;
    const torus_grid_t *grid;   /* NULL unless neighbour collectives are served */
    int32_t siblings;           /* the other sub-grids of the grid that this was cut from */
    const torus_rules_t *rules; /* may be NULL */
    const torus_settings_t *settings;
    uint32_t linear_fallbacks; /* a bit for each collective whose blocking fallback is linear */
    bool has_no_benefit;       /* only calls that the fallback would get wrong are served */
} torus_team_config_t;

/* A variant is a sum of these. */
enum {
    TORUS_VARIANT_REQUEST = 1,   /* non-blocking or persistent */
    TORUS_VARIANT_ORDERED = 2,   /* a reduction over the canonical tree of ranks */
    TORUS_VARIANT_UNCUT = 4,     /* a reduction whose blocks are indivisible */
    TORUS_VARIANT_KEPT = 8,      /* a reduction that must not go to the fallback */
    TORUS_VARIANT_INTERNAL = 16, /* torus's own data, for which only the estimates count */
    TORUS_VARIANT_LISTED = 32,   /* an Alltoallv whose messages every rank knows */
    TORUS_VARIANT_LEARNT = 64,   /* under conditions that calls have shown */
    TORUS_VARIANT_LINEAR = 128   /* see torus_gather_variant() */
};

/*
 * Where a receiver may not know a block's size, a call starts with a round of messages that is the
 * same at every size. Each carries the size, and a block of up to inline_limit bytes with it.
 */
typedef struct {
    const torus_algorithm_t *algorithm; /* NULL if the collective has no such round */
    bool is_tree;                       /* else each message goes straight to its receiver */
    size_t inline_limit;
} torus_first_round_t;

/* For a largest block of one power of two: a bit for each of the mean block. */
typedef struct {
    uint16_t known;
    uint16_t pads;
    uint16_t compacts;
} torus_verdicts_t;

typedef struct torus_row {
    torus_collective_t collective;
    unsigned variant;
    const torus_view_t *view; /* the network that its estimates and its calls' plans are for */
    const torus_view_t *burst_view; /* in its place, for the estimates up to burst_limit */
    size_t burst_limit;
    torus_coll_spec_t spec;  /* of a call of one byte */
    torus_network_t network; /* of that spec, which all its estimates share */
    torus_first_round_t first_round;
    const torus_algorithm_t *forced; /* by the user, or NULL */
    bool has_rules;
    bool may_fall_back; /* rules may choose the fallback */
    double unit_load;   /* on the busiest link, for each byte of a size; 0 unless the row learns */
    size_t unpaced_limit;           /* an Alltoallv is scheduled only if some block is larger */
    torus_verdicts_t combining[16]; /* see torus_combining_way() */
    torus_ranges_t ranges;

    torus_fallback_t fallback;
    size_t fallback_next; /* the next size at which to estimate the fallback; 0 once it has lost */
    struct torus_row *next;
} torus_row_t;

/* Calls up to these sizes go to the fallback. They only grow, so they are read without the lock. */
typedef struct {
    atomic_size_t max_bytes[TORUS_FORM_COUNT][TORUS_COLLECTIVE_COUNT];
} torus_fallback_limits_t;

typedef struct {
    torus_team_config_t config;
    torus_fallback_limits_t fallback; /* of calls of a variant with no flag but REQUEST */
    torus_row_t *rows[TORUS_COLLECTIVE_COUNT];
    torus_view_t *views;
} torus_table_t;

typedef struct {
    const torus_algorithm_t *algorithm;
    double seconds;
} torus_estimate_t;

static inline bool torus_row_is(const torus_row_t *row, unsigned flags)
{
    return 0 != (row->variant & flags);
}

static inline torus_pattern_t torus_row_pattern(const torus_row_t *row)
{
    return torus_collectives[row->collective].pattern;
}

/* A spec on the table's placement, with the user's overrides. */
torus_coll_spec_t torus_table_spec(const torus_table_t *table, torus_pattern_t pattern,
                                   size_t bytes);

torus_coll_spec_t torus_row_spec(const torus_table_t *table, const torus_row_t *row, size_t bytes);

bool torus_row_may_multicast(const torus_table_t *table, const torus_row_t *row);

/* It leaves out algorithms that need all ranks' sizes, which a first round does not bring. */
torus_estimate_t torus_row_quickest(const torus_table_t *table, const torus_row_t *row,
                                    size_t bytes);

#endif
