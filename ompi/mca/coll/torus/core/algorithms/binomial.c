/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One vector over the halving tree, for small calls. An ordered reduction takes its own tree.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/rank_tree.h"

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return (TORUS_ALLREDUCE == spec->pattern ? 2 : 1)
           * torus_rank_tree_cost(&network, (double) spec->bytes);
}

static void build_bcast(torus_builder_t *builder)
{
    torus_rank_tree_t family;

    torus_rank_tree_halving(builder, builder->spec->root, false, &family);
    torus_rank_tree_bcast(builder, &family, torus_output(0), builder->spec->bytes, TORUS_WHOLE,
                          TORUS_NONE);
}

static void build_reduce(torus_builder_t *builder)
{
    torus_rank_tree_t family;

    torus_rank_tree_halving(builder, builder->spec->root, builder->spec->ordered, &family);
    torus_rank_tree_reduce_to_root(builder, &family, TORUS_WHOLE);
}

static void build_allreduce(torus_builder_t *builder)
{
    torus_rank_tree_t family;

    torus_rank_tree_halving(builder, 0, builder->spec->ordered, &family);
    torus_rank_tree_allreduce(builder, &family, NULL);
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
