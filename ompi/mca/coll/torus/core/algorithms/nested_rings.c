/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A ring within each subtree that has a slow uplink, so that only what must cross it does. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/rings.h"

static double estimate(const torus_coll_spec_t *spec)
{
    return torus_rings_cost(spec, TORUS_CLOSE_SLOW_SUBTREES);
}

static void build(torus_builder_t *builder)
{
    torus_rings_build(builder, TORUS_CLOSE_SLOW_SUBTREES);
}

const torus_algorithm_t torus_allgather_nested_rings = {
    .name = "nested_rings",
    .pattern = TORUS_ALLGATHER,
    .is_paced = true,
    .applies = torus_has_slow_subtree,
    .estimate = estimate,
    .segment = torus_rings_segment,
    .build = build,
};

const torus_algorithm_t torus_allreduce_nested_rings = {
    .name = "nested_rings",
    .pattern = TORUS_ALLREDUCE,
    .is_paced = true,
    .reorders = true,
    .applies = torus_has_slow_subtree,
    .scratch = torus_rings_scratch,
    .estimate = estimate,
    .segment = torus_rings_segment,
    .build = build,
};

const torus_algorithm_t torus_reduce_scatter_nested_rings = {
    .name = "nested_rings",
    .pattern = TORUS_REDUCE_SCATTER,
    .is_paced = true,
    .reorders = true,
    .applies = torus_has_slow_subtree,
    .scratch = torus_rings_scratch,
    .estimate = estimate,
    .segment = torus_rings_segment,
    .build = build,
};
