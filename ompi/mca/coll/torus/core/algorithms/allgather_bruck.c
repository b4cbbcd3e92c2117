/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Bruck's allgather among the hosts' leaders, for small blocks. A leader holds the shares of a run
 * of hosts that starts with its own, and doubles that run in each round.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/packed_range.h"
#include "model/cost.h"

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const double total = (double) torus_spec_total(spec);
    const torus_rounds_t rounds = {true, total / spec->placement->host_count, true};

    return torus_cost_rounds(&network, rounds) + 2 * torus_cost_local_tree(&network, total)
           + torus_cost_copy(total);
}

/* The bytes of this many hosts, from this rank's onwards. */
static size_t run_length(const torus_builder_t *builder, int32_t hosts)
{
    const torus_placement_t *placement = builder->placement;
    const int32_t first = torus_own_host(builder)->ranks.first;
    const int32_t last_host = torus_own_host_number(builder) + hosts - 1;
    const torus_range_t last = torus_host(placement, last_host % placement->host_count)->ranks;
    const int32_t end = last.first + last.count;

    if (last_host < placement->host_count) {
        return torus_spec_span(builder->spec, (torus_range_t){first, end - first});
    }
    return torus_spec_total(builder->spec)
           - torus_spec_span(builder->spec, (torus_range_t){end, first - end});
}

static int32_t add_rounds(torus_builder_t *builder, torus_place_t all, int32_t last)
{
    const int32_t hosts = builder->placement->host_count;
    const int32_t host = torus_own_host_number(builder);

    for (int32_t have = 1; have < hosts; have *= 2) {
        const int32_t count = TORUS_MIN(have, hosts - have);
        const int32_t to = torus_leader(builder->placement, (host + hosts - have) % hosts);
        const int32_t from = torus_leader(builder->placement, (host + have) % hosts);
        const size_t held = run_length(builder, have);

        torus_after(builder, torus_send(builder, to, all, run_length(builder, count), TORUS_WHOLE),
                    last);
        torus_append(builder, &last,
                     torus_recv(builder, from, torus_offset(all, held),
                                run_length(builder, have + count) - held, TORUS_WHOLE));
    }
    return last;
}

static void build(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    const size_t total = torus_spec_total(spec);
    const torus_place_t all = torus_scratch(builder, total);
    const int32_t first = torus_own_host(builder)->ranks.first;
    const torus_range_t onwards = {first, builder->placement->size - first};
    torus_rank_tree_t tree;

    torus_rank_tree_of_host(builder, &tree);
    const bool leads = TORUS_NONE == tree.parent;
    const torus_place_t own =
        leads ? all : torus_scratch(builder, torus_spec_span(spec, tree.span));
    int32_t last = torus_packed_range_gather(builder, &tree, own).last;

    last = torus_rank_tree_bcast(builder, &tree, all, total, TORUS_WHOLE,
                                 leads ? add_rounds(builder, all, last) : TORUS_NONE);
    torus_packed_range_unpack(builder, &(torus_packed_range_t){all, onwards, last});
    torus_packed_range_unpack(
        builder, &(torus_packed_range_t){
                     torus_offset(all, torus_spec_span(spec, onwards)), {0, first}, last});
    torus_copy(builder, torus_input(0), torus_output(builder->rank),
               torus_spec_share(spec, builder->rank), TORUS_WHOLE);
}

static size_t scratch(const torus_coll_spec_t *spec)
{
    return 2 * torus_spec_total(spec);
}

const torus_algorithm_t torus_allgather_bruck = {
    .name = "bruck",
    .pattern = TORUS_ALLGATHER,
    .scratch = scratch,
    .estimate = estimate,
    .build = build,
};
