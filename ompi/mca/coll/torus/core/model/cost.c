/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/cost.h"

#define COPY_RATE 5e9

double torus_cost_copy(double bytes)
{
    return bytes / COPY_RATE;
}

double torus_cost_hop(const torus_network_t *network, double bytes, double rate)
{
    if (1 == network->spec->placement->host_count) {
        return network->transport->local_latency + torus_cost_copy(bytes);
    }
    return network->latency + (bytes + network->transport->header_bytes) / rate;
}

double torus_cost_local_tree(const torus_network_t *network, double bytes)
{
    return torus_log2_up(network->max_ranks)
           * (network->transport->local_latency + torus_cost_copy(bytes));
}

double torus_cost_burst(const torus_network_t *network, int32_t link, double bytes)
{
    double excess = bytes / (double) torus_network_window(network, link) - 1;

    if (excess <= 0 || !torus_link_queues(network->spec->placement, link)) {
        return 0;
    }
    return network->transport->loss_penalty * TORUS_MIN(excess, 1);
}

double torus_cost_unpaced_link(const torus_network_t *network, int32_t link, double bytes,
                               int32_t senders)
{
    const torus_node_t *node = torus_link_node(network->spec->placement, link);

    if (senders <= 1 && node->rate >= network->fastest_host_rate * node->cables) {
        return 0;
    }
    return torus_cost_burst(network, link, bytes);
}

double torus_cost_unpaced(const torus_network_t *network, double bytes, int32_t senders)
{
    const torus_placement_t *placement = network->spec->placement;
    double risk = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        const double burst = torus_cost_unpaced_link(network, link, bytes, senders);
        risk = TORUS_MAX(risk, burst);
    }
    return risk;
}

double torus_cost_eager_shares(const torus_network_t *network, bool converge)
{
    const torus_coll_spec_t *spec = network->spec;
    const torus_placement_t *placement = spec->placement;
    const double share = (double) torus_spec_total(spec) / placement->size;
    double risk = 0;

    for (int32_t i = 1; i < placement->node_count; ++i) {
        const torus_node_t *node = &placement->nodes[i];
        const bool has_root = torus_range_has(node->ranks, placement->position_of[spec->root]);
        const int32_t ranks = has_root ? placement->size - node->ranks.count : node->ranks.count;
        const int32_t hosts =
            has_root ? placement->host_count - node->hosts.count : node->hosts.count;
        const int32_t link =
            torus_link(i, has_root == (TORUS_GATHER == spec->pattern) ? TORUS_DOWN : TORUS_UP);
        const double burst =
            torus_cost_unpaced_link(network, link, ranks * share, converge ? hosts : 1);

        risk = TORUS_MAX(risk, burst);
    }
    return risk;
}

static double round_cost(const torus_network_t *network, bool by_host, int32_t distance,
                         double bytes)
{
    const torus_placement_t *placement = network->spec->placement;
    const int32_t members = by_host ? placement->host_count : placement->size;
    double slowest = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        const torus_node_t *node = torus_link_node(placement, link);
        int32_t below = by_host ? node->hosts.count : node->ranks.count;
        int32_t fewer = TORUS_MIN(below, members - below);
        int32_t flows = TORUS_MIN(distance, fewer);
        /* Rounds are not synchronised, so even a single flow can collide with the next round's. */
        double time = flows * (bytes + network->transport->header_bytes) / node->rate
                      + (members > 2 ? torus_cost_burst(network, link, flows * bytes) : 0);

        slowest = TORUS_MAX(slowest, time);
    }
    return network->latency + network->transport->overhead + network->distance + slowest
           + torus_cost_copy(bytes);
}

double torus_cost_rounds(const torus_network_t *network, torus_rounds_t rounds)
{
    const torus_placement_t *placement = network->spec->placement;
    const int32_t members = rounds.by_host ? placement->host_count : placement->size;
    double time = 0;

    for (int32_t distance = 1; distance < members; distance *= 2) {
        int32_t shortest = TORUS_MIN(distance, members - distance);
        double bytes = rounds.first_bytes * (rounds.doubles ? shortest : 1);
        time += round_cost(network, rounds.by_host, shortest, bytes);
    }
    return time;
}

double torus_cost_shares_on_wire(const torus_coll_spec_t *spec, double share)
{
    const torus_placement_t *placement = spec->placement;
    const int32_t root = placement->position_of[spec->root];
    double wire = 0;

    for (int32_t i = 1; i < placement->node_count; ++i) {
        const torus_range_t below = placement->nodes[i].ranks;
        const int32_t beyond =
            torus_range_has(below, root) ? placement->size - below.count : below.count;

        wire = TORUS_MAX(wire, beyond * share / placement->nodes[i].rate);
    }
    return wire;
}

double torus_cost_transfers(const torus_network_t *network)
{
    const torus_coll_spec_t *spec = network->spec;
    double bytes = 0;

    for (size_t i = 0; i < spec->transfer_count; ++i) {
        bytes += (double) spec->transfers[i].bytes + network->transport->header_bytes;
    }
    return torus_cost_hop(network, bytes / spec->placement->host_count, network->slowest_host_rate);
}

double torus_cost_stream(const torus_network_t *network, double bytes, size_t segment, double rate)
{
    double segments = bytes / (double) segment;
    return (bytes + segments * network->transport->header_bytes) / rate
           + segments * network->transport->overhead;
}
