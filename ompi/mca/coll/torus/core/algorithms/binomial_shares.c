/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Each rank's share over the halving tree, in bundles, for small calls. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/packed_range.h"
#include "model/cost.h"

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const double reducing = TORUS_REDUCE_SCATTER == spec->pattern
                                ? torus_rank_tree_cost(&network, (double) torus_spec_total(spec))
                                : 0;

    return reducing + torus_cost_halving_shares(&network);
}

static void build_gather(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_rank_tree_t family;

    torus_rank_tree_halving(builder, spec->root, false, &family);
    const torus_packed_range_t bundle = torus_packed_range_gather(
        builder, &family, torus_scratch(builder, torus_spec_span(spec, family.span)));
    if (builder->rank == spec->root) {
        torus_packed_range_unpack(builder, &bundle);
        torus_copy(builder, torus_input(0), torus_output(spec->root),
                   torus_spec_share(spec, spec->root), TORUS_WHOLE);
    }
}

static void build_scatter(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_packed_range_t bundle = {.last = TORUS_NONE};
    torus_rank_tree_t family;

    torus_rank_tree_halving(builder, spec->root, false, &family);
    if (builder->rank == spec->root) {
        bundle = torus_packed_range_pack(builder, family.span);
        torus_copy(builder, torus_input(spec->root), torus_output(0),
                   torus_spec_share(spec, spec->root), TORUS_WHOLE);
    }
    torus_packed_range_scatter(builder, &family, &bundle);
}

/* Reduces all shares to rank 0 as one vector, and scatters that. */
static void build_reduce_scatter(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_packed_range_t bundle =
        torus_packed_range_pack(builder, builder->placement->nodes[0].ranks);
    torus_partial_t fold =
        torus_partial_of(bundle.place, NULL, torus_spec_total(spec), TORUS_WHOLE);
    torus_rank_tree_t family;

    fold.writer = bundle.last;
    torus_rank_tree_halving(builder, 0, spec->ordered, &family);
    torus_rank_tree_reduce(builder, &family, &fold);

    bundle = (torus_packed_range_t){fold.place, bundle.span, fold.writer};
    torus_rank_tree_halving(builder, 0, false, &family);
    torus_packed_range_scatter(builder, &family, &bundle);
    if (0 == builder->rank) {
        torus_after(builder,
                    torus_copy(builder, torus_packed_range_place(spec, &bundle, builder->position),
                               torus_output(0), torus_spec_share(spec, 0), TORUS_WHOLE),
                    bundle.last);
    }
}

const torus_algorithm_t torus_gather_binomial = {
    .name = "binomial",
    .pattern = TORUS_GATHER,
    .needs_all_sizes = true,
    .scratch = torus_spec_total,
    .estimate = estimate,
    .build = build_gather,
};

const torus_algorithm_t torus_scatter_binomial = {
    .name = "binomial",
    .pattern = TORUS_SCATTER,
    .needs_all_sizes = true,
    .scratch = torus_spec_total,
    .estimate = estimate,
    .build = build_scatter,
};

const torus_algorithm_t torus_reduce_scatter_binomial = {
    .name = "binomial",
    .pattern = TORUS_REDUCE_SCATTER,
    .scratch = torus_rank_tree_reduce_scratch,
    .estimate = estimate,
    .build = build_reduce_scatter,
};
