/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What calls have shown of the network, and the conditions to plan for because of it. All of it is
 * a pure function of the observations, so ranks that agree on those come to the same conditions.
 */

#ifndef TORUS_FINDINGS_H
#define TORUS_FINDINGS_H

#include "base/arithmetic.h"
#include "host.h"
#include "model/conditions.h"
#include "model/spec.h"
#include "select/rail_weights.h"

/* Of one call, on one rank or merged over all. */
typedef struct {
    double longest; /* seconds that a rank spent in the call */
    double shortest;
    torus_connections_t connections; /* with the segments since its baseline */
    uint64_t bytes;                  /* that an Alltoallv sent */
    uint64_t threaded;               /* ranks on which several threads may call at once */
    uint64_t fewest_requests;        /* that a rank has created on the communicator */
    uint64_t most_requests;
    torus_rail_times_t rails;
} torus_observation_t;

/* Of some calls, with their times as multiples of the bound. */
typedef struct {
    double time;
    int32_t calls;
} torus_tally_t;

typedef struct {
    torus_conditions_t conditions;
    double speed; /* the most that a call has achieved, as a multiple of the file's rates */
    /* Up to this load, an exchange is best left as wide as the file allows. */
    double open_load;
    bool bears_losses;     /* even though it loses packets */
    uint64_t short_resent; /* segments, while exchanges of short messages were left open */
    /* The exchange whose losses last made the windows narrower, or 0, and how its like have fared.
     */
    double lossy_load;
    torus_tally_t wide;
    torus_tally_t narrow;
    torus_rail_balance_t rails;
} torus_findings_t;

static inline torus_findings_t torus_no_findings(const torus_placement_t *placement)
{
    return (torus_findings_t){.conditions = torus_first_conditions(placement)};
}

/* For a call that puts `load` bytes on its busiest link. */
static inline torus_conditions_t torus_conditions_for(const torus_findings_t *findings,
                                                      torus_pattern_t pattern, double load)
{
    torus_conditions_t conditions = findings->conditions;

    if (torus_is_exchange(pattern) && load <= findings->open_load) {
        conditions.narrowing = 0;
    }
    return conditions;
}

/*
 * The bytes on the busiest link from one observation to the next. The first makes an observation's
 * own messages small change. It grows while nothing changes.
 */
#define TORUS_FIRST_INTERVAL (1024.0 * 1024)
#define TORUS_BACKOFF 8

static inline double torus_next_interval(double interval, double backoff, bool looks_soon)
{
    return looks_soon ? TORUS_FIRST_INTERVAL
                      : TORUS_MIN(backoff * interval, 256 * TORUS_FIRST_INTERVAL);
}

void torus_observation_merge(const void *source, void *target);

/* The bytes that the call, and its siblings' like calls, put on its busiest link. */
double torus_shared_load(const torus_coll_spec_t *spec);

/* How often losses have narrowed the windows of such a call. */
int8_t torus_findings_narrowing(const torus_findings_t *findings, const torus_coll_spec_t *spec);

/* Whether a decision is due in which a rank that merely came late must not count. */
bool torus_findings_need_exact_time(const torus_findings_t *findings, const torus_coll_spec_t *spec,
                                    const torus_observation_t *observation);

/*
 * Takes in an observation of a call whose spec has the file's placement and equal blocks. Returns
 * whether the next should come soon, to check new windows or weights, or a few losses.
 */
bool torus_findings_update(torus_findings_t *findings, const torus_coll_spec_t *spec,
                           const torus_observation_t *observation);

/* The factor by which the interval may grow after an observation of this call. */
double torus_findings_backoff(const torus_findings_t *findings, const torus_coll_spec_t *spec);

#endif
