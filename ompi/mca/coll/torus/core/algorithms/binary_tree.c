/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A pipelined, contention-free binary tree of the hosts, for middle sizes. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/pipeline.h"

static double estimate(const torus_coll_spec_t *spec)
{
    return torus_pipeline_cost(spec, TORUS_BINARY_TREE);
}

static size_t segment(const torus_coll_spec_t *spec)
{
    return torus_pipeline_cut(spec, TORUS_BINARY_TREE);
}

static void build(torus_builder_t *builder)
{
    torus_pipeline_build(builder, TORUS_BINARY_TREE);
}

const torus_algorithm_t torus_bcast_binary_tree = {
    .name = "binary_tree",
    .pattern = TORUS_BCAST,
    .is_paced = true,
    .estimate = estimate,
    .segment = segment,
    .build = build,
};

const torus_algorithm_t torus_reduce_binary_tree = {
    .name = "binary_tree",
    .pattern = TORUS_REDUCE,
    .is_paced = true,
    .reorders = true,
    .scratch = torus_rank_tree_reduce_scratch,
    .estimate = estimate,
    .segment = segment,
    .build = build,
};
