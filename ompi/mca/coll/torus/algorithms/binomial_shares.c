/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Each rank's share over the halving tree, in bundles, for small calls. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/bundles.h"
#include "algorithms/parts/cost.h"

static double estimate(const torus_task_t *task)
{
    const torus_network_t network = torus_network_of(task);
    const double reducing = TORUS_REDUCE_SCATTER == task->pattern
                                ? torus_family_cost(&network, (double) torus_task_total(task))
                                : 0;

    return reducing + torus_cost_halving_shares(&network);
}

static void build_gather(torus_builder_t *builder)
{
    const torus_task_t *task = builder->task;
    torus_family_t family;

    torus_family_halving(builder, task->root, false, &family);
    const torus_bundle_t bundle = torus_bundle_gather(
        builder, &family, torus_scratch(builder, torus_task_span(task, family.span)));
    if (builder->rank == task->root) {
        torus_bundle_unpack(builder, &bundle);
        torus_copy(builder, torus_input(0), torus_output(task->root),
                   torus_task_share(task, task->root), TORUS_WHOLE);
    }
}

static void build_scatter(torus_builder_t *builder)
{
    const torus_task_t *task = builder->task;
    torus_bundle_t bundle = {.last = TORUS_NONE};
    torus_family_t family;

    torus_family_halving(builder, task->root, false, &family);
    if (builder->rank == task->root) {
        bundle = torus_bundle_pack(builder, family.span);
        torus_copy(builder, torus_input(task->root), torus_output(0),
                   torus_task_share(task, task->root), TORUS_WHOLE);
    }
    torus_bundle_scatter(builder, &family, &bundle);
}

/* Reduces all shares to rank 0 as one vector, and scatters that. */
static void build_reduce_scatter(torus_builder_t *builder)
{
    const torus_task_t *task = builder->task;
    torus_bundle_t bundle = torus_bundle_pack(builder, builder->placement->nodes[0].ranks);
    torus_fold_t fold = torus_fold(bundle.place, NULL, torus_task_total(task), TORUS_WHOLE);
    torus_family_t family;

    fold.writer = bundle.last;
    torus_family_halving(builder, 0, task->ordered, &family);
    torus_family_reduce(builder, &family, &fold);

    bundle = (torus_bundle_t){fold.place, bundle.span, fold.writer};
    torus_family_halving(builder, 0, false, &family);
    torus_bundle_scatter(builder, &family, &bundle);
    if (0 == builder->rank) {
        torus_after(builder,
                    torus_copy(builder, torus_bundle_place(task, &bundle, builder->position),
                               torus_output(0), torus_task_share(task, 0), TORUS_WHOLE),
                    bundle.last);
    }
}

const torus_algorithm_t torus_gather_binomial = {
    .name = "binomial",
    .pattern = TORUS_GATHER,
    .needs_all_sizes = true,
    .scratch = torus_task_total,
    .estimate = estimate,
    .build = build_gather,
};

const torus_algorithm_t torus_scatter_binomial = {
    .name = "binomial",
    .pattern = TORUS_SCATTER,
    .needs_all_sizes = true,
    .scratch = torus_task_total,
    .estimate = estimate,
    .build = build_scatter,
};

const torus_algorithm_t torus_reduce_scatter_binomial = {
    .name = "binomial",
    .pattern = TORUS_REDUCE_SCATTER,
    .scratch = torus_family_reduce_scratch,
    .estimate = estimate,
    .build = build_reduce_scatter,
};
