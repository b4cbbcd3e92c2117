/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A barrier: up each host's tree, by dissemination among the hosts' leaders, and down again. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/rank_tree.h"
#include "model/cost.h"

#define ARRIVED 0

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return torus_cost_rounds(&network, (torus_rounds_t){.by_host = true})
           + 2 * torus_cost_local_tree(&network, 0);
}

/* Signals a peer once all the signals that this rank has waited for so far have arrived. */
static void signal_peer(torus_builder_t *builder, int32_t peer, const int32_t *waits, int32_t count)
{
    const int32_t credit = torus_credit_send(builder, peer, ARRIVED, 1);

    for (int32_t i = 0; i < count; ++i) {
        torus_after(builder, credit, waits[i]);
    }
}

/* No two ranks signal each other twice in one direction, so one label serves. */
static void build(torus_builder_t *builder)
{
    const int32_t hosts = builder->placement->host_count;
    const int32_t host = torus_own_host_number(builder);
    int32_t waits[TORUS_MAX_CHILDREN + 32];
    int32_t count = 0;
    torus_rank_tree_t tree;

    torus_rank_tree_of_host(builder, &tree);
    for (int32_t i = 0; i < tree.child_count; ++i) {
        waits[count++] = torus_credit_wait(builder, tree.children[i].rank, ARRIVED, 1);
    }
    if (TORUS_NONE != tree.parent) {
        signal_peer(builder, tree.parent, waits, count);
        waits[count++] = torus_credit_wait(builder, tree.parent, ARRIVED, 1);
    }
    for (int32_t hop = 1; TORUS_NONE == tree.parent && hop < hosts; hop *= 2) {
        signal_peer(builder, torus_leader(builder->placement, (host + hop) % hosts), waits, count);
        waits[count++] = torus_credit_wait(
            builder, torus_leader(builder->placement, (host + hosts - hop) % hosts), ARRIVED, 1);
    }
    for (int32_t i = 0; i < tree.child_count; ++i) {
        signal_peer(builder, tree.children[i].rank, waits, count);
    }
}

const torus_algorithm_t torus_barrier_dissemination = {
    .name = "dissemination",
    .pattern = TORUS_BARRIER,
    .estimate = estimate,
    .build = build,
};
