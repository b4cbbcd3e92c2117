/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * `ring` is one ring of all hosts in depth-first order. `nested_rings` adds a ring within each
 * subtree that has a slow uplink, so that only the data that must cross the uplink does.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/rings.h"

static double estimate_ring(const torus_coll_spec_t *spec)
{
    return torus_rings_cost(spec, TORUS_CLOSE_HOSTS);
}

static double estimate_nested_rings(const torus_coll_spec_t *spec)
{
    return torus_rings_cost(spec, TORUS_CLOSE_SLOW_SUBTREES);
}

static void build_ring(torus_builder_t *builder)
{
    torus_rings_build(builder, TORUS_CLOSE_HOSTS);
}

static void build_nested_rings(torus_builder_t *builder)
{
    torus_rings_build(builder, TORUS_CLOSE_SLOW_SUBTREES);
}

#define COMMON(pattern_)                                                                           \
    .pattern = (pattern_), .is_paced = true, .sends_peer_by_peer = true,                           \
    .segment = torus_rings_segment
#define RING(pattern_)                                                                             \
    COMMON(pattern_), .name = "ring", .estimate = estimate_ring, .build = build_ring
#define NESTED(pattern_)                                                                           \
    COMMON(pattern_), .name = "nested_rings", .applies = torus_has_slow_subtree,                   \
                      .estimate = estimate_nested_rings, .build = build_nested_rings
#define REDUCES .reorders = true, .scratch = torus_rings_scratch

const torus_algorithm_t torus_allgather_ring = {RING(TORUS_ALLGATHER)};
const torus_algorithm_t torus_allreduce_ring = {RING(TORUS_ALLREDUCE), REDUCES};
const torus_algorithm_t torus_reduce_scatter_ring = {RING(TORUS_REDUCE_SCATTER), REDUCES};
const torus_algorithm_t torus_allgather_nested_rings = {NESTED(TORUS_ALLGATHER)};
const torus_algorithm_t torus_allreduce_nested_rings = {NESTED(TORUS_ALLREDUCE), REDUCES};
const torus_algorithm_t torus_reduce_scatter_nested_rings = {NESTED(TORUS_REDUCE_SCATTER), REDUCES};
