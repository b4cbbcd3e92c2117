/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Every block straight to its neighbour. Each pair has a fixed share of its links' windows, so a
 * rank needs only its own sizes, and waits for nobody but its neighbours.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/bin_packing.h"
#include "algorithms/parts/pair_pacing.h"
#include "model/cost.h"

static int32_t pairs_on_link(const torus_builder_t *builder, const void *context, int32_t link)
{
    (void) context;
    return builder->spec->grid->pairs[link];
}

static size_t segment_of(const torus_builder_t *builder, int32_t from, int32_t to, size_t length)
{
    const size_t share = torus_route_share(builder, from, to, pairs_on_link, NULL);

    if (SIZE_MAX == share || torus_spec_is_eager(builder->spec, length)) {
        return TORUS_WHOLE;
    }
    return torus_even_segment(length, torus_network_shared_segment(&builder->network, share));
}

/* Both ends go by the sender's side, so the two messages between a pair match in order. */
static void add_side(torus_builder_t *builder, int32_t side, bool eager)
{
    const torus_coll_spec_t *spec = builder->spec;
    const int32_t rank = builder->rank;
    const int32_t facing = torus_opposite(side);
    const int32_t to = torus_grid_neighbour(spec->grid, rank, side);
    const int32_t from = torus_grid_neighbour(spec->grid, rank, facing);
    const size_t sent = torus_spec_block_size(spec, rank, TORUS_INPUT, side);
    const size_t received = torus_spec_block_size(spec, rank, TORUS_OUTPUT, facing);

    if (rank == to) {
        torus_copy(builder, torus_input(side), torus_output(facing), eager ? 0 : sent, TORUS_WHOLE);
        return;
    }
    if (0 != received && eager == torus_spec_is_eager(spec, received)) {
        torus_recv(builder, from, torus_output(facing), received,
                   segment_of(builder, from, rank, received));
    }
    if (0 != sent && eager == torus_spec_is_eager(spec, sent)) {
        torus_send(builder, to, torus_input(side), sent, segment_of(builder, rank, to, sent));
    }
}

static void build(torus_builder_t *builder)
{
    for (int32_t side = 0; side < builder->spec->grid->sides; ++side) {
        add_side(builder, side, true);
    }
    for (int32_t side = 0; side < builder->spec->grid->sides; ++side) {
        add_side(builder, side, false);
    }
    torus_pace_pairs(builder, pairs_on_link, NULL);
}

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const double eager = torus_spec_is_eager(spec, spec->bytes) ? (double) spec->bytes : 0;
    double wire = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(spec->placement); ++link) {
        double time = spec->grid->pairs[link]
                          * ((double) spec->bytes + network.transport->header_bytes)
                          / torus_link_node(spec->placement, link)->rate
                      + torus_cost_unpaced_link(&network, link, spec->grid->pairs[link] * eager,
                                                spec->grid->pairs[link]);
        wire = TORUS_MAX(wire, time);
    }
    return network.latency + network.distance + wire
           + spec->grid->sides * network.transport->overhead;
}

const torus_algorithm_t torus_neighbours_direct = {
    .name = "direct",
    .pattern = TORUS_NEIGHBOURS,
    .is_paced = true,
    .estimate = estimate,
    .build = build,
};
