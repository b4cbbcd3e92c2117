/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Alltoallv with every message sent at once, for those that no buffer could mind. */

#include "algorithms/algorithms.h"
#include "model/cost.h"
#include "schedule/builder.h"

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    double risk = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(spec->placement); ++link) {
        double burst =
            torus_cost_burst(&network, link, (double) spec->transfer_count * (double) spec->bytes);
        risk = TORUS_MAX(risk, burst);
    }
    return torus_cost_transfers(&network) + risk;
}

static void build(torus_builder_t *builder)
{
    const torus_placement_t *placement = builder->placement;
    const torus_coll_spec_t *spec = builder->spec;
    const int32_t rank = builder->rank;

    for (int32_t shift = 1; shift < placement->size; ++shift) {
        int32_t to = placement->rank_at[(builder->position + shift) % placement->size];
        int32_t from = placement->rank_at[torus_mod(builder->position - shift, placement->size)];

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
