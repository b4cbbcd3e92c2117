/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/fallback.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "model/cost.h"

/* Seconds that torus's executor takes more than a plain loop, for each round. */
#define EXECUTOR_COST 0.25e-6

/* Seconds for each further message of a round that passes through one host's kernel. */
#define CROWDING_COST 2e-6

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

/* Adds up, with this sign, what depends on who is paired with whom. */
static void add_rounds(const rounds_t *rounds, double sign, torus_fallback_t *stock)
{
    const torus_placement_t *placement = rounds->placement;
    const torus_coll_spec_t spec = {
        .placement = placement, .pattern = rounds->pattern, .element = 1};
    const torus_network_t network = torus_network_of(&spec);
    const int32_t members = rounds->by_host ? placement->host_count : placement->size;
    const int32_t blocks = TORUS_REDUCE_SCATTER == rounds->pattern ? placement->size : 1;

    for (int32_t distance = 1; distance < members; distance *= 2) {
        double slowest = 0;
        int32_t crowd = 0;

        count_flows(rounds, members, distance);
        for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement); ++link) {
            const torus_node_t *node = torus_link_node(placement, link);

            slowest = TORUS_MAX(slowest, rounds->flows[link] / node->rate);
            crowd = node->is_host ? TORUS_MAX(crowd, rounds->flows[link]) : crowd;
        }
        if (0 != crowd) {
            stock->fixed += sign
                            * (network.latency + (crowd - 1) * CROWDING_COST
                               + slowest * network.transport->header_bytes);
            stock->seconds_per_byte += sign * slowest * blocks;
        }
    }
}

static const char *twin_name(torus_pattern_t pattern, bool blocks)
{
    if (TORUS_BARRIER == pattern) {
        return "dissemination";
    }
    return TORUS_ALLREDUCE == pattern && blocks ? "doubling" : "binomial";
}

torus_status_t torus_fallback_of(const torus_placement_t *placement, torus_pattern_t pattern,
                                 bool blocks, torus_fallback_t *stock)
{
    const char *name = twin_name(pattern, blocks);
    rounds_t rounds = {placement, pattern, 0 == strcmp(name, "binomial"), false,
                       calloc((size_t) torus_link_count(placement), sizeof(int32_t))};

    *stock = (torus_fallback_t){.twin = torus_algorithm_find(pattern, name)};
    if (NULL == rounds.flows) {
        return TORUS_ERR_MEMORY;
    }
    add_rounds(&rounds, 1, stock);
    rounds.by_host = true;
    add_rounds(&rounds, -1, stock);
    free(rounds.flows);
    /* A lucky numbering is no ground to expect stock to move bytes faster. */
    stock->seconds_per_byte = TORUS_MAX(stock->seconds_per_byte, 0);
    stock->fixed = TORUS_MAX(stock->fixed, 0) - torus_log2_up(placement->size) * EXECUTOR_COST;
    return TORUS_OK;
}

/* Stock can halve a reduce_scatter too, which its twin leaves out. So that is no ground to take
 * one. */
static double best_rival(const torus_coll_spec_t *spec)
{
    const torus_algorithm_t *shared = torus_algorithm_find(TORUS_REDUCE_SCATTER, "halving");
    double least = DBL_MAX;

    for (int32_t i = 0; i < torus_algorithm_count; ++i) {
        if (shared != torus_algorithms[i] && torus_algorithm_applies(torus_algorithms[i], spec)) {
            const double estimate = torus_algorithms[i]->estimate(spec);
            least = TORUS_MIN(least, estimate);
        }
    }
    return least;
}

bool torus_fallback_wins(const torus_fallback_t *stock, const torus_coll_spec_t *spec)
{
    return torus_fallback_estimate(stock, spec) <= best_rival(spec);
}

size_t torus_fallback_limit(const torus_fallback_t *stock, const torus_coll_spec_t *like)
{
    const size_t most = TORUS_BARRIER == like->pattern ? 1 : INT_MAX;
    torus_coll_spec_t spec = *like;

    spec.root = 0;
    spec.element = 1;
    spec.bytes = 1;
    while (spec.bytes <= most && torus_fallback_estimate(stock, &spec) <= best_rival(&spec)) {
        spec.bytes *= 2;
    }
    return spec.bytes / 2;
}
