/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/loads.h"

#include "base/arithmetic.h"

/* The ranks on the sending side of a link, or on its receiving side. */
typedef struct {
    torus_range_t below;
    bool is_below;
} side_t;

static bool side_has(const torus_coll_spec_t *spec, side_t side, int32_t rank)
{
    return side.is_below == torus_range_has(side.below, spec->placement->position_of[rank]);
}

static double side_bytes(const torus_coll_spec_t *spec, side_t side)
{
    size_t below = torus_spec_span(spec, side.below);
    return (double) (side.is_below ? below : torus_spec_total(spec) - below);
}

static double transfer_load(const torus_coll_spec_t *spec, side_t senders)
{
    double load = 0;

    for (size_t i = 0; i < spec->transfer_count; ++i) {
        const torus_transfer_t *transfer = &spec->transfers[i];
        const int32_t to = TORUS_NEIGHBOURS == spec->pattern
                               ? torus_grid_neighbour(spec->grid, transfer->from, transfer->to)
                               : transfer->to;

        if (side_has(spec, senders, transfer->from) && !side_has(spec, senders, to)) {
            load += (double) transfer->bytes;
        }
    }
    return load;
}

double torus_link_load(const torus_coll_spec_t *spec, int32_t link)
{
    const torus_placement_t *placement = spec->placement;
    const torus_node_t *node = torus_link_node(placement, link);
    const side_t senders = {node->ranks, TORUS_UP == torus_link_direction(link)};
    const side_t receivers = {node->ranks, !senders.is_below};
    const double bytes = (double) spec->bytes;

    if (node->ranks.count == placement->size) {
        return 0;
    }
    switch (spec->pattern) {
    case TORUS_ALLTOALL:
        return bytes * node->ranks.count * (placement->size - node->ranks.count);
    case TORUS_ALLTOALLV:
    case TORUS_NEIGHBOURS:
        return transfer_load(spec, senders);
    case TORUS_ALLGATHER:
        return side_bytes(spec, senders);
    case TORUS_BCAST:
        return side_has(spec, senders, spec->root) ? bytes : 0;
    case TORUS_ALLREDUCE:
        return node->is_host ? 2 * (1 - 1.0 / placement->host_count) * bytes : bytes;
    case TORUS_REDUCE:
        return side_has(spec, receivers, spec->root) ? bytes : 0;
    case TORUS_REDUCE_SCATTER:
        return side_bytes(spec, receivers);
    case TORUS_GATHER:
        return side_has(spec, receivers, spec->root) ? side_bytes(spec, senders) : 0;
    case TORUS_SCATTER:
        return side_has(spec, senders, spec->root) ? side_bytes(spec, receivers) : 0;
    default:
        return 0;
    }
}

double torus_link_bound(const torus_coll_spec_t *spec, int32_t *bottleneck)
{
    double bound = 0;
    int32_t busiest = TORUS_NONE;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(spec->placement); ++link) {
        double time = torus_link_load(spec, link) / torus_link_node(spec->placement, link)->rate;
        if (time > bound) {
            bound = time;
            busiest = link;
        }
    }
    if (NULL != bottleneck) {
        *bottleneck = busiest;
    }
    return bound;
}

size_t torus_link_window(const torus_coll_spec_t *spec, int32_t link)
{
    const torus_network_t network = torus_network_of(spec);
    return torus_network_window(&network, link);
}
