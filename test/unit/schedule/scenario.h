/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A random spec on a random cluster, and all ranks' schedules for it. */

#ifndef TORUS_TEST_SCENARIO_H
#define TORUS_TEST_SCENARIO_H

#include "algorithms/algorithms.h"
#include "cluster.h"
#include "verify/verify.h"

/* The spec points into its scenario, which therefore stays where it is. */
typedef struct {
    int32_t seed;
    random_t random;
    cluster_t cluster;
    torus_coll_spec_t spec;
    size_t sizes[MAX_RANKS];
    torus_transfer_t transfers[MAX_RANKS * MAX_RANKS];
    torus_grid_t *grid;
    const torus_algorithm_t *algorithm; /* NULL until planned, and for a sketch */
    torus_schedule_t *schedules[MAX_RANKS];
} scenario_t;

/* A spec as one rank knows it. */
typedef struct {
    torus_coll_spec_t spec;
    size_t sizes[MAX_RANKS];
    torus_transfer_t transfers[2 * MAX_RANKS];
} view_t;

/* Fails the test, with all that is needed to repeat the case. */
#define EXPECT(scenario, condition, ...)                                                           \
    REQUIRE((condition) || torus_scenario_print(scenario), __VA_ARGS__)

void torus_scenario_draw(scenario_t *scenario, torus_pattern_t pattern, int32_t seed);
void torus_scenario_destroy(scenario_t *scenario);

/* Deals the ranks out to the hosts n0, n1... in turn. Elements are single bytes. */
void torus_scenario_deal(scenario_t *scenario, const char *file, int32_t hosts, int32_t size,
                         torus_coll_spec_t spec);

/* For a scenario that has its cluster already. */
void torus_scenario_draw_spec(scenario_t *scenario, torus_pattern_t pattern);

/* Makes each block of a reduction one element. */
void torus_scenario_keep_uncut(scenario_t *scenario);

/* The size that the length of every combining is a multiple of. */
static inline size_t torus_scenario_unit(const torus_coll_spec_t *spec)
{
    return NULL != spec->sizes && torus_spec_is_uncut(spec) ? 1 : spec->element;
}

/* Writes it to stderr, and returns false. */
bool torus_scenario_print(const scenario_t *scenario);

/* No more than MPI tells the rank, unless the algorithm declares that it needs more. */
void torus_scenario_view(const scenario_t *scenario, const torus_algorithm_t *algorithm,
                         int32_t rank, view_t *view);

/* Plans each rank from its view. Returns false if the algorithm does not apply. */
bool torus_scenario_plan(scenario_t *scenario, const torus_algorithm_t *algorithm);

/* The same, but first shrinks the blocks until a proof is quick, or a run as well. */
bool torus_scenario_plan_provable(scenario_t *scenario, const torus_algorithm_t *algorithm);
bool torus_scenario_plan_runnable(scenario_t *scenario, const torus_algorithm_t *algorithm);

bool torus_scenario_is_runnable(const scenario_t *scenario);

/* Fails the test on a fault. */
torus_proof_t torus_scenario_prove(const scenario_t *scenario);

#endif
