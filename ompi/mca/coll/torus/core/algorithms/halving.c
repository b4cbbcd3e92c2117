/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reduce and reduce_scatter by recursive halving, for long vectors that must keep their order. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/recursive_halving.h"

/* Partners wait for each other, which the sender of an eager vector must not. */
static const torus_algorithm_t *stand_in(const torus_coll_spec_t *spec)
{
    return torus_spec_is_eager(spec, spec->bytes) ? torus_algorithm_find(spec->pattern, "binomial")
                                                  : NULL;
}

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_algorithm_t *other = stand_in(spec);
    return NULL == other ? torus_recursive_halving_cost(spec) : other->estimate(spec);
}

static size_t scratch(const torus_coll_spec_t *spec)
{
    const torus_algorithm_t *other = stand_in(spec);
    return NULL == other ? torus_recursive_halving_scratch(spec) : other->scratch(spec);
}

static void build(torus_builder_t *builder)
{
    const torus_algorithm_t *other = stand_in(builder->spec);
    (NULL == other ? torus_recursive_halving_build : other->build)(builder);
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
