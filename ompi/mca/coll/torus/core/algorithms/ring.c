/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The depth-first ring. What a host has, or has made, never comes back over its link. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/rings.h"

static double estimate(const torus_coll_spec_t *spec)
{
    return torus_rings_cost(spec, TORUS_CLOSE_HOSTS);
}

static void build(torus_builder_t *builder)
{
    torus_rings_build(builder, TORUS_CLOSE_HOSTS);
}

const torus_algorithm_t torus_allgather_ring = {
    .name = "ring",
    .pattern = TORUS_ALLGATHER,
    .is_paced = true,
    .estimate = estimate,
    .segment = torus_rings_segment,
    .build = build,
};

const torus_algorithm_t torus_allreduce_ring = {
    .name = "ring",
    .pattern = TORUS_ALLREDUCE,
    .is_paced = true,
    .reorders = true,
    .scratch = torus_rings_scratch,
    .estimate = estimate,
    .segment = torus_rings_segment,
    .build = build,
};

const torus_algorithm_t torus_reduce_scatter_ring = {
    .name = "ring",
    .pattern = TORUS_REDUCE_SCATTER,
    .is_paced = true,
    .reorders = true,
    .scratch = torus_rings_scratch,
    .estimate = estimate,
    .segment = torus_rings_segment,
    .build = build,
};
