/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Alltoall in the fewest phases in which no two messages share a link. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/phase_order.h"
#include "model/cost.h"

/* Extra planning time over `shift`, in seconds per rank. It is negligible in smaller jobs. */
#define EXTRA_PLANNING 4e-6
#define FREE_PLANNING_RANKS 2048

static bool applies(const torus_coll_spec_t *spec)
{
    return spec->placement->size > 1;
}

/* A phase has one flow on a link, which goes at a host's rate and leaves a fast uplink idle. */
static double estimate(const torus_coll_spec_t *spec)
{
    const torus_placement_t *placement = spec->placement;
    const torus_network_t network = torus_network_of(spec);
    double fastest_host = 0;
    double phases = 0;
    double bound = 0;

    for (int32_t i = 1; i < placement->node_count; i = torus_next_unlike(placement, i)) {
        const torus_node_t *node = &placement->nodes[i];
        double pairs = torus_pairs_across(placement, node);

        phases = TORUS_MAX(phases, pairs);
        bound = TORUS_MAX(bound, pairs / node->rate);
        fastest_host = node->is_host ? TORUS_MAX(fastest_host, node->rate) : fastest_host;
    }
    double idle = phases / fastest_host - bound;
    /* Ranks that share a network card feed it in no fixed order, so their phases slip. */
    double slip = (network.max_ranks - 1) * network.latency;
    /* A connection idles between its phases, and TCP then takes round trips to speed up again. */
    double restarts = torus_network_is_far(&network) ? phases * network.distance : 0;
    double planning = TORUS_MAX(placement->size - FREE_PLANNING_RANKS, 0) * EXTRA_PLANNING;
    return torus_exchange_cost(&network, false, (double) spec->bytes) + slip + restarts + planning
           + TORUS_MAX(idle, 0) * (double) spec->bytes;
}

static void build(torus_builder_t *builder)
{
    const torus_order_t *order = torus_phase_order(builder);

    if (NULL != order) {
        torus_exchange_blocks(builder, order);
    }
}

const torus_algorithm_t torus_alltoall_phases = {
    .name = "phases",
    .pattern = TORUS_ALLTOALL,
    .is_paced = true,
    .applies = applies,
    .estimate = estimate,
    .build = build,
};
