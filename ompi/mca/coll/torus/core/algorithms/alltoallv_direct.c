/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Alltoallv with every message sent at once, for traffic too small to overflow a buffer. All
 * receives are posted at once too: held back, one would make its sender wait for a third rank.
 */

#include "algorithms/algorithms.h"
#include "model/cost.h"
#include "schedule/builder.h"

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const double bytes = (double) spec->transfer_count * (double) spec->bytes;

    return torus_cost_transfers(&network) + torus_cost_unpaced(&network, bytes, TORUS_MANY_SENDERS);
}

static void build(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    const int32_t rank = builder->rank;

    for (int32_t shift = 1; shift < builder->placement->size; ++shift) {
        const int32_t to = torus_rank_ahead(builder, shift);
        const int32_t from = torus_rank_ahead(builder, -shift);

        torus_recv(builder, from, torus_output(from), torus_spec_message(spec, from, rank),
                   TORUS_WHOLE);
        torus_send(builder, to, torus_input(to), torus_spec_message(spec, rank, to), TORUS_WHOLE);
    }
    torus_copy(builder, torus_input(rank), torus_output(rank), torus_spec_message(spec, rank, rank),
               TORUS_WHOLE);
}

const torus_algorithm_t torus_alltoallv_direct = {
    .name = "direct",
    .pattern = TORUS_ALLTOALLV,
    .estimate = estimate,
    .build = build,
};
