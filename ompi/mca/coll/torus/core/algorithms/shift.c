/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The `shift` exchange in depth-first order, for any rates. Several flows share a link's window.
 *
 * For alltoallv, every message is cut into as many segments as the largest, so no rank needs to
 * know another's sizes. That suits traffic too dense to send every rank a list of it.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/shift_order.h"

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return torus_exchange_cost(&network, false, (double) spec->bytes);
}

static void build(torus_builder_t *builder)
{
    const torus_order_t order = torus_shift_order(builder->placement->size);
    torus_exchange_blocks(builder, &order);
}

const torus_algorithm_t torus_alltoall_shift = {
    .name = "shift",
    .pattern = TORUS_ALLTOALL,
    .is_paced = true,
    .estimate = estimate,
    .build = build,
};

const torus_algorithm_t torus_alltoallv_shift = {
    .name = "shift",
    .pattern = TORUS_ALLTOALLV,
    .is_paced = true,
    .estimate = estimate,
    .build = build,
};
