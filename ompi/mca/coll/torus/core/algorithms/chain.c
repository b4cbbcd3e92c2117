/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A pipelined chain through the hosts, for long messages. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/pipeline.h"

static double estimate(const torus_coll_spec_t *spec)
{
    return torus_pipeline_cost(spec, TORUS_CHAIN);
}

static size_t segment(const torus_coll_spec_t *spec)
{
    return torus_pipeline_cut(spec, TORUS_CHAIN);
}

static void build(torus_builder_t *builder)
{
    torus_pipeline_build(builder, TORUS_CHAIN);
}

const torus_algorithm_t torus_bcast_chain = {
    .name = "chain",
    .pattern = TORUS_BCAST,
    .is_paced = true,
    .estimate = estimate,
    .segment = segment,
    .build = build,
};

const torus_algorithm_t torus_reduce_chain = {
    .name = "chain",
    .pattern = TORUS_REDUCE,
    .is_paced = true,
    .reorders = true,
    .scratch = torus_rank_tree_reduce_scratch,
    .estimate = estimate,
    .segment = segment,
    .build = build,
};
