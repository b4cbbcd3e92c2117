/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The `halving` algorithms. Most use parts/recursive_halving.c, which keeps the order of operands.
 *
 * An allreduce that need not keep it halves and then doubles among the hosts' leaders instead. That
 * suits middle sizes: it puts as many bytes on a host's link as a ring does, in 2 log2 H rounds.
 * The nearest partner comes first, while the pieces are largest.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/butterfly.h"
#include "algorithms/parts/rank_tree.h"
#include "algorithms/parts/recursive_halving.h"
#include "model/cost.h"

#define MAX_ROUNDS 31

/* Hosts with no file may well be under several switches, whose uplinks the later rounds share. */
#define UNKNOWN_UPLINKS 1.5

static bool applies(const torus_coll_spec_t *spec)
{
    return spec->ordered || spec->placement->host_count > 1;
}

/* With extras, partners' numbers no longer differ in one bit. */
static bool has_no_extras(const torus_placement_t *placement)
{
    return 0 == torus_butterfly(placement->host_count, 0).pairs;
}

static double round_wire(const torus_network_t *network, int32_t distance, double bytes)
{
    const torus_placement_t *placement = network->spec->placement;
    double slowest = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        const torus_node_t *node = torus_link_node(placement, link);
        const int32_t flows = torus_round_flows(node->hosts, placement->host_count, distance,
                                                has_no_extras(placement));
        const double load = flows * bytes;
        const double time = load / torus_hashed_rate(node, flows)
                            + torus_cost_collision(network, link, flows, bytes);

        slowest = TORUS_MAX(slowest, time);
    }
    const bool is_unknown = !placement->has_rates && 1 == network->depth && distance > 1;
    return (is_unknown ? UNKNOWN_UPLINKS : 1) * slowest + torus_cost_copy(bytes);
}

static double estimate_by_host(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const int32_t participants = torus_butterfly(spec->placement->host_count, 0).participants;
    const double bytes = (double) spec->bytes;
    const double element = (double) TORUS_MIN(spec->element, spec->bytes);
    const torus_rounds_t rounds = {.by_host = true, .swaps = has_no_extras(spec->placement)};
    double trip = torus_cost_rounds(&network, rounds) + torus_cost_local_tree(&network, bytes);

    for (int32_t distance = 1; distance < participants; distance *= 2) {
        const double piece = bytes / 2 / distance;

        trip += round_wire(&network, distance, TORUS_MAX(piece, element));
    }
    return 2
           * (trip
              + (participants < spec->placement->host_count ? round_wire(&network, 1, bytes) : 0));
}

/* Keeps one half of the elements in *partial, and returns the other half. */
static torus_partial_t split_off(torus_partial_t *partial, size_t element, bool keeps_upper)
{
    torus_partial_t lower = *partial;
    torus_partial_t upper = *partial;

    lower.length = partial->length / element / 2 * element;
    upper.length -= lower.length;
    upper.place = torus_offset(upper.place, lower.length);
    upper.home = torus_offset(upper.home, lower.length);
    *partial = keeps_upper ? upper : lower;
    return keeps_upper ? lower : upper;
}

static int32_t rank_of_participant(const torus_builder_t *builder, int32_t participant,
                                   int32_t extras)
{
    return torus_leader(builder->placement,
                        participant < extras ? 2 * participant + 1 : participant + extras);
}

static void halve_and_double(torus_builder_t *builder, torus_partial_t *partial,
                             int32_t participant, int32_t extras)
{
    const int32_t participants = builder->placement->host_count - extras;
    torus_partial_t given[MAX_ROUNDS];
    int32_t round = 0;

    for (; 1 << round < participants; ++round) {
        const int32_t peer = rank_of_participant(builder, participant ^ 1 << round, extras);

        given[round] = split_off(partial, builder->spec->element, participant >> round & 1);
        torus_partial_send(builder, &given[round], peer);
        torus_partial_merge(builder, partial, peer, TORUS_EITHER_SIDE);
    }
    torus_partial_store(builder, partial);
    while (round-- > 0) {
        const int32_t peer = rank_of_participant(builder, participant ^ 1 << round, extras);

        torus_partial_send(builder, partial, peer);
        torus_partial_replace(builder, &given[round], peer);
        torus_append(builder, &partial->writer, given[round].writer);
        partial->place = partial->home =
            (participant >> round & 1) ? given[round].home : partial->home;
        partial->length += given[round].length;
    }
}

/* The hosts beyond a power of two pair up at the start, and the lower of each pair sits out. */
static void reduce_among_hosts(torus_builder_t *builder, torus_partial_t *partial)
{
    const torus_placement_t *placement = builder->placement;
    const int32_t self = torus_own_host_number(builder);
    const int32_t extras = torus_butterfly(placement->host_count, 0).pairs;

    if (self >= 2 * extras) {
        halve_and_double(builder, partial, self - extras, extras);
        return;
    }
    const int32_t mate = torus_leader(placement, self ^ 1);

    if (0 == self % 2) {
        torus_partial_send(builder, partial, mate);
        torus_partial_replace(builder, partial, mate);
    } else {
        torus_partial_merge(builder, partial, mate, TORUS_EITHER_SIDE);
        halve_and_double(builder, partial, self / 2, extras);
        torus_partial_send(builder, partial, mate);
    }
}

static double estimate_allreduce(const torus_coll_spec_t *spec)
{
    return spec->ordered ? torus_recursive_halving_cost(spec) : estimate_by_host(spec);
}

static size_t scratch_allreduce(const torus_coll_spec_t *spec)
{
    return spec->ordered ? torus_recursive_halving_scratch(spec)
                         : torus_rank_tree_reduce_scratch(spec);
}

static void build_allreduce(torus_builder_t *builder)
{
    torus_rank_tree_t tree;

    if (builder->spec->ordered) {
        torus_recursive_halving_build(builder);
        return;
    }
    torus_rank_tree_of_host(builder, &tree);
    torus_rank_tree_allreduce(builder, &tree, reduce_among_hosts);
}

const torus_algorithm_t torus_allreduce_halving = {
    .name = "halving",
    .pattern = TORUS_ALLREDUCE,
    .applies = applies,
    .scratch = scratch_allreduce,
    .estimate = estimate_allreduce,
    .build = build_allreduce,
};

/* Halving makes partners wait for each other. An eager sender must not, so it uses the tree. */
static bool uses_tree(const torus_coll_spec_t *spec)
{
    return torus_spec_is_eager(spec, spec->bytes);
}

static double estimate_reduce(const torus_coll_spec_t *spec)
{
    return (uses_tree(spec) ? torus_reduce_binomial.estimate : torus_recursive_halving_cost)(spec);
}

static size_t scratch_reduce(const torus_coll_spec_t *spec)
{
    return (uses_tree(spec) ? torus_reduce_binomial.scratch
                            : torus_recursive_halving_scratch)(spec);
}

static void build_reduce(torus_builder_t *builder)
{
    (uses_tree(builder->spec) ? torus_reduce_binomial.build
                              : torus_recursive_halving_build)(builder);
}

const torus_algorithm_t torus_reduce_halving = {
    .name = "halving",
    .pattern = TORUS_REDUCE,
    .follows_window = true,
    .scratch = scratch_reduce,
    .estimate = estimate_reduce,
    .build = build_reduce,
};

const torus_algorithm_t torus_reduce_scatter_halving = {
    .name = "halving",
    .pattern = TORUS_REDUCE_SCATTER,
    .follows_window = true,
    .scratch = torus_recursive_halving_scratch,
    .estimate = torus_recursive_halving_cost,
    .build = torus_recursive_halving_build,
};
