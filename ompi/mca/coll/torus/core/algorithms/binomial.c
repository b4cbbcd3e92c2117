/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The `binomial` algorithms, for small calls. One vector, or the ranks' shares packed together,
 * travels over a binomial tree that follows the wiring. An ordered reduction uses its own tree.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/packed_range.h"
#include "model/cost.h"

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return (TORUS_ALLREDUCE == spec->pattern ? 2 : 1)
           * torus_rank_tree_cost(&network, (double) spec->bytes);
}

static void build_bcast(torus_builder_t *builder)
{
    torus_rank_tree_t tree;

    torus_rank_tree_halving(builder, builder->spec->root, false, &tree);
    torus_rank_tree_bcast(builder, &tree, torus_output(0), builder->spec->bytes, TORUS_WHOLE,
                          TORUS_NONE);
}

static void build_reduce(torus_builder_t *builder)
{
    torus_rank_tree_t tree;

    torus_rank_tree_halving(builder, builder->spec->root, builder->spec->ordered, &tree);
    torus_rank_tree_reduce_to_root(builder, &tree, TORUS_WHOLE);
}

static void build_allreduce(torus_builder_t *builder)
{
    torus_rank_tree_t tree;

    torus_rank_tree_halving(builder, 0, builder->spec->ordered, &tree);
    torus_rank_tree_allreduce(builder, &tree, NULL);
}

const torus_algorithm_t torus_bcast_binomial = {
    .name = "binomial",
    .pattern = TORUS_BCAST,
    .estimate = estimate,
    .build = build_bcast,
};

const torus_algorithm_t torus_reduce_binomial = {
    .name = "binomial",
    .pattern = TORUS_REDUCE,
    .scratch = torus_rank_tree_reduce_scratch,
    .estimate = estimate,
    .build = build_reduce,
};

const torus_algorithm_t torus_allreduce_binomial = {
    .name = "binomial",
    .pattern = TORUS_ALLREDUCE,
    .scratch = torus_rank_tree_reduce_scratch,
    .estimate = estimate,
    .build = build_allreduce,
};

/* Each rank's share to the root, or the reverse, over the halving tree. */
static double shares_cost(const torus_network_t *network)
{
    const torus_placement_t *placement = network->spec->placement;
    const double total = (double) torus_spec_total(network->spec);
    const double remote = total * (1 - 1.0 / placement->host_count);
    const int32_t rounds = torus_log2_up(placement->host_count);
    /* No algorithm may pace eager blocks. Here they at least cross a link one after another. */
    const double risk = torus_spec_is_eager(network->spec, network->spec->bytes)
                            ? torus_cost_eager_shares(network, false)
                            : torus_cost_unpaced(network, remote, TORUS_MANY_SENDERS);

    return rounds * network->latency + network->distance + risk
           + torus_cost_shares_on_wire(network->spec, total / placement->size)
           + rounds * network->transport->header_bytes / network->slowest_host_rate
           + torus_cost_local_tree(network, 0) + torus_cost_copy(2 * total);
}

static double estimate_shares(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const double reducing = TORUS_REDUCE_SCATTER == spec->pattern
                                ? torus_rank_tree_cost(&network, (double) torus_spec_total(spec))
                                : 0;

    return reducing + shares_cost(&network);
}

static void build_gather(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_rank_tree_t tree;

    torus_rank_tree_halving(builder, spec->root, false, &tree);
    const torus_packed_range_t packed = torus_packed_range_gather(
        builder, &tree, torus_scratch(builder, torus_spec_span(spec, tree.span)));
    if (builder->rank == spec->root) {
        torus_packed_range_unpack(builder, &packed);
        torus_copy(builder, torus_input(0), torus_output(spec->root),
                   torus_spec_share(spec, spec->root), TORUS_WHOLE);
    }
}

static void build_scatter(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_packed_range_t packed = {.last = TORUS_NONE};
    torus_rank_tree_t tree;

    torus_rank_tree_halving(builder, spec->root, false, &tree);
    if (builder->rank == spec->root) {
        packed = torus_packed_range_pack(builder, tree.span);
        torus_copy(builder, torus_input(spec->root), torus_output(0),
                   torus_spec_share(spec, spec->root), TORUS_WHOLE);
    }
    torus_packed_range_scatter(builder, &tree, &packed);
}

/* Reduces all shares to rank 0 as one vector, and scatters that. */
static void build_reduce_scatter(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_packed_range_t packed =
        torus_packed_range_pack(builder, builder->placement->nodes[0].ranks);
    torus_partial_t partial =
        torus_partial_of(packed.place, NULL, torus_spec_total(spec), TORUS_WHOLE);
    torus_rank_tree_t tree;

    partial.writer = packed.last;
    torus_rank_tree_halving(builder, 0, spec->ordered, &tree);
    torus_rank_tree_reduce(builder, &tree, &partial);

    packed = (torus_packed_range_t){partial.place, packed.span, partial.writer};
    torus_rank_tree_halving(builder, 0, false, &tree);
    torus_packed_range_scatter(builder, &tree, &packed);
    if (0 == builder->rank) {
        torus_after(builder,
                    torus_copy(builder, torus_packed_range_place(spec, &packed, builder->position),
                               torus_output(0), torus_spec_share(spec, 0), TORUS_WHOLE),
                    packed.last);
    }
}

const torus_algorithm_t torus_gather_binomial = {
    .name = "binomial",
    .pattern = TORUS_GATHER,
    .needs_all_sizes = true,
    .scratch = torus_spec_total,
    .estimate = estimate_shares,
    .build = build_gather,
};

const torus_algorithm_t torus_scatter_binomial = {
    .name = "binomial",
    .pattern = TORUS_SCATTER,
    .needs_all_sizes = true,
    .scratch = torus_spec_total,
    .estimate = estimate_shares,
    .build = build_scatter,
};

const torus_algorithm_t torus_reduce_scatter_binomial = {
    .name = "binomial",
    .pattern = TORUS_REDUCE_SCATTER,
    .scratch = torus_rank_tree_reduce_scratch,
    .estimate = estimate_shares,
    .build = build_reduce_scatter,
};
