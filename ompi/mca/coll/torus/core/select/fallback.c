/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/fallback.h"

#include <stdlib.h>
#include <string.h>

#include "model/cost.h"

/*
 * Seconds that torus's executor takes more than a plain loop, for each round. Where hosts have
 * several ranks, their inboxes save more than that.
 */
#define EXECUTOR_COST 0.25e-6

/* Seconds for each further message of a round that passes through one host's kernel. */
#define SHARED_HOST_COST 2e-6

extern const torus_algorithm_t torus_allreduce_binomial, torus_allreduce_doubling,
    torus_barrier_dissemination, torus_reduce_binomial, torus_reduce_scatter_binomial,
    torus_reduce_scatter_halving;

typedef struct {
    const torus_placement_t *placement;
    torus_pattern_t pattern;
    bool is_tree;   /* half of the members drop out in each round */
    bool by_host;   /* the members are the hosts' leaders, depth-first, and not all ranks */
    int32_t *flows; /* by link */
} rounds_t;

static int32_t rank_of(const rounds_t *rounds, int32_t member)
{
    const torus_placement_t *placement = rounds->placement;
    return rounds->by_host ? placement->rank_at[torus_host(placement, member)->ranks.first]
                           : member;
}

static void count_flows(const rounds_t *rounds, int32_t members, int32_t distance)
{
    int32_t links[TORUS_MAX_ROUTE];

    memset(rounds->flows, 0, (size_t) torus_link_count(rounds->placement) * sizeof(int32_t));
    for (int32_t member = 0; member < members; ++member) {
        const int32_t partner = member ^ distance;

        if (partner < members && (!rounds->is_tree || distance == (member & -member))) {
            const int32_t hops = torus_route(rounds->placement, rank_of(rounds, member),
                                             rank_of(rounds, partner), links);
            for (int32_t i = 0; i < hops; ++i) {
                ++rounds->flows[links[i]];
            }
        }
    }
}

/* Adds, with this sign, the part of the rounds' time that depends on which ranks are paired. */
static void add_rounds(const rounds_t *rounds, double sign, torus_fallback_t *fallback)
{
    const torus_placement_t *placement = rounds->placement;
    const torus_coll_spec_t spec = {
        .placement = placement, .pattern = rounds->pattern, .element = 1};
    const torus_network_t network = torus_network_of(&spec);
    const int32_t members = rounds->by_host ? placement->host_count : placement->size;
    const int32_t blocks = TORUS_REDUCE_SCATTER == rounds->pattern ? placement->size : 1;

    for (int32_t distance = 1; distance < members; distance *= 2) {
        double slowest = 0;
        int32_t flows_per_host = 0;

        count_flows(rounds, members, distance);
        for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement); ++link) {
            const torus_node_t *node = torus_link_node(placement, link);

            slowest = TORUS_MAX(slowest, rounds->flows[link] / node->rate);
            flows_per_host =
                node->is_host ? TORUS_MAX(flows_per_host, rounds->flows[link]) : flows_per_host;
        }
        if (0 != flows_per_host) {
            fallback->fixed += sign
                               * (network.latency + (flows_per_host - 1) * SHARED_HOST_COST
                                  + slowest * network.transport->header_bytes);
            fallback->seconds_per_byte += sign * slowest * blocks;
        }
    }
}

static const torus_algorithm_t *equivalent_algorithm(torus_pattern_t pattern, bool is_blocking)
{
    switch (pattern) {
    case TORUS_BARRIER:
        return &torus_barrier_dissemination;
    case TORUS_ALLREDUCE:
        return is_blocking ? &torus_allreduce_doubling : &torus_allreduce_binomial;
    default:
        return TORUS_REDUCE == pattern ? &torus_reduce_binomial : &torus_reduce_scatter_binomial;
    }
}

torus_status_t torus_fallback_of(const torus_placement_t *placement, torus_pattern_t pattern,
                                 bool is_blocking, torus_fallback_t *fallback)
{
    const torus_algorithm_t *algorithm = equivalent_algorithm(pattern, is_blocking);
    const bool is_tree = TORUS_BARRIER != pattern && &torus_allreduce_doubling != algorithm;
    rounds_t rounds = {placement, pattern, is_tree, false,
                       calloc((size_t) torus_link_count(placement), sizeof(int32_t))};

    *fallback = (torus_fallback_t){.equivalent_algorithm = algorithm};
    if (NULL == rounds.flows) {
        return TORUS_ERR_MEMORY;
    }
    add_rounds(&rounds, 1, fallback);
    rounds.by_host = true;
    add_rounds(&rounds, -1, fallback);
    free(rounds.flows);
    /* Even where its pairs happen to be nearer, it is not expected to move bytes faster. */
    fallback->seconds_per_byte = TORUS_MAX(fallback->seconds_per_byte, 0);
    fallback->fixed = TORUS_MAX(fallback->fixed, 0)
                      + (placement->host_count < placement->size ? 1 : -1)
                            * torus_log2_up(placement->size) * EXECUTOR_COST;
    return TORUS_OK;
}

double torus_fallback_estimate(const torus_fallback_t *fallback, const torus_coll_spec_t *spec)
{
    torus_coll_spec_t by_host = *spec;

    /* The two terms are relative to the algorithm when it follows the wiring, not rank order. */
    by_host.ordered = false;
    return fallback->equivalent_algorithm->estimate(&by_host) + fallback->fixed
           + fallback->seconds_per_byte * (double) spec->bytes;
}

/* The fallback has halving and linear algorithms too, so torus's are no reason to take the call. */
static bool is_rival(const torus_algorithm_t *algorithm, const torus_coll_spec_t *spec)
{
    return &torus_reduce_scatter_halving != algorithm && &torus_reduce_direct != algorithm
           && torus_algorithm_applies(algorithm, spec);
}

/* A halving Allreduce has twice the rounds of the fallback's doubling. */
static double rival_estimate(const torus_algorithm_t *rival, const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const int32_t hops =
        &torus_allreduce_halving == rival ? torus_log2_up(spec->placement->host_count) : 0;

    return rival->estimate(spec) + hops * torus_cost_wariness(&network);
}

bool torus_fallback_wins(const torus_fallback_t *fallback, const torus_coll_spec_t *spec)
{
    const double seconds = torus_fallback_estimate(fallback, spec);

    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        const torus_algorithm_t *rival = torus_algorithms[i];

        if (is_rival(rival, spec) && rival_estimate(rival, spec) < seconds) {
            return false;
        }
    }
    return true;
}
