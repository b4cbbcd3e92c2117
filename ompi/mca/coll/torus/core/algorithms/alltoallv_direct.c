/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Alltoallv with every message sent at once, for traffic too small to overflow a buffer. All
 * receives are posted at once too: held back, one would make its sender wait for a third rank.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/exchange.h"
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

    /* Two ranks turn to each other at once, so that data carries TCP's acknowledgements. */
    for (int32_t turn = 0; turn < builder->placement->size; ++turn) {
        const int32_t peer = torus_rank_ahead(builder, turn - 2 * builder->position);

        if (peer != rank) {
            const size_t received = torus_spec_message(spec, peer, rank);
            const size_t sent = torus_spec_message(spec, rank, peer);

            torus_recv(builder, peer, torus_output(peer), received,
                       torus_unpaced_segment(builder, peer, received, sent));
            torus_send(builder, peer, torus_input(peer), sent,
                       torus_unpaced_segment(builder, peer, sent, received));
        }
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
