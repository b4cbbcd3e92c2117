/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reduce and reduce_scatter by recursive halving, for long vectors that must keep their order. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/recursive_halving.h"

/* Halving makes partners wait for each other. An eager sender must not, so it uses the tree. */
static bool uses_tree(const torus_coll_spec_t *spec)
{
    return torus_spec_is_eager(spec, spec->bytes);
}

static double estimate(const torus_coll_spec_t *spec)
{
    return (uses_tree(spec) ? torus_reduce_binomial.estimate : torus_recursive_halving_cost)(spec);
}

static size_t scratch(const torus_coll_spec_t *spec)
{
    return (uses_tree(spec) ? torus_reduce_binomial.scratch
                            : torus_recursive_halving_scratch)(spec);
}

static void build(torus_builder_t *builder)
{
    (uses_tree(builder->spec) ? torus_reduce_binomial.build
                              : torus_recursive_halving_build)(builder);
}

const torus_algorithm_t torus_reduce_halving = {
    .name = "halving",
    .pattern = TORUS_REDUCE,
    .follows_window = true,
    .scratch = scratch,
    .estimate = estimate,
    .build = build,
};

const torus_algorithm_t torus_reduce_scatter_halving = {
    .name = "halving",
    .pattern = TORUS_REDUCE_SCATTER,
    .follows_window = true,
    .scratch = torus_recursive_halving_scratch,
    .estimate = torus_recursive_halving_cost,
    .build = torus_recursive_halving_build,
};
