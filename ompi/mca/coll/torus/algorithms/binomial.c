/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One vector over the halving tree, for small calls. An ordered reduction takes its own tree.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/family.h"

static double estimate(const torus_task_t *task)
{
    const torus_network_t network = torus_network_of(task);
    return (TORUS_ALLREDUCE == task->pattern ? 2 : 1)
           * torus_family_cost(&network, (double) task->bytes);
}

static void build_bcast(torus_builder_t *builder)
{
    torus_family_t family;

    torus_family_halving(builder, builder->task->root, false, &family);
    torus_family_bcast(builder, &family, torus_output(0), builder->task->bytes, TORUS_WHOLE,
                       TORUS_NONE);
}

static void build_reduce(torus_builder_t *builder)
{
    torus_family_t family;

    torus_family_halving(builder, builder->task->root, builder->task->ordered, &family);
    torus_family_reduce_to_root(builder, &family, TORUS_WHOLE);
}

static void build_allreduce(torus_builder_t *builder)
{
    const torus_place_t output = torus_output(0);
    torus_fold_t fold = torus_fold(torus_input(0), &output, builder->task->bytes, TORUS_WHOLE);
    torus_family_t family;

    torus_family_halving(builder, 0, builder->task->ordered, &family);
    torus_family_reduce(builder, &family, &fold);
    torus_family_share_result(builder, &family, &fold);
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
    .scratch = torus_family_reduce_scratch,
    .estimate = estimate,
    .build = build_reduce,
};

const torus_algorithm_t torus_allreduce_binomial = {
    .name = "binomial",
    .pattern = TORUS_ALLREDUCE,
    .scratch = torus_family_reduce_scratch,
    .estimate = estimate,
    .build = build_allreduce,
};
