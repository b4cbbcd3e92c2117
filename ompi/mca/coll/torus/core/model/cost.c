/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/cost.h"

#include <float.h>

#include "model/conditions.h"

#define COPY_RATE 5e9

/* The blocks that meet at a port by chance, for each rank of a host; and once they have done harm.
 */
#define DRIFT 1.5
#define LOSSY_DRIFT 4

double torus_cost_copy(double bytes)
{
    return bytes / COPY_RATE;
}

double torus_cost_latency(const torus_network_t *network, double bytes)
{
    const torus_transport_t *transport = network->transport;
    const double filled =
        TORUS_MIN((bytes + transport->header_bytes) / (double) transport->packet_bytes, 1);

    return transport->latency + filled * (network->latency - transport->latency);
}

double torus_cost_hop(const torus_network_t *network, double bytes, double rate)
{
    if (1 == network->spec->placement->host_count) {
        return network->transport->local_latency + torus_cost_copy(bytes);
    }
    return network->latency + (bytes + network->transport->header_bytes) / rate;
}

double torus_cost_handshake(const torus_network_t *network, double bytes)
{
    const torus_transport_t *transport = network->transport;

    return bytes > (double) torus_eager_fragment(transport) ? 2 * transport->latency : 0;
}

double torus_cost_wariness(const torus_network_t *network)
{
    const double faster = torus_power_of_two(-TORUS_GUESSED_SPEED) / network->max_ranks;

    return network->spec->is_wary ? TORUS_MAX(faster - 1, 0) * network->next_host_latency : 0;
}

double torus_cost_local_tree(const torus_network_t *network, double bytes)
{
    return torus_log2_up(network->max_ranks)
           * (network->transport->local_latency + torus_cost_copy(bytes));
}

/* What a link can take at once: its queue, or what the user's window says. */
static double room_of(const torus_network_t *network, int32_t link)
{
    const double window = (double) torus_network_window(network, link);
    const double capacity = torus_port_capacity(network->spec->placement, link);

    return 0 == network->spec->window ? TORUS_MAX(window, capacity) : window;
}

double torus_cost_burst(const torus_network_t *network, int32_t link, double bytes)
{
    const torus_placement_t *placement = network->spec->placement;

    /* The least window spares most calls the work of finding this link's. */
    if (bytes <= (double) network->min_window || !torus_link_queues(placement, link)) {
        return 0;
    }
    const double excess = bytes / room_of(network, link) - 1;

    return network->transport->loss_penalty * TORUS_MIN(TORUS_MAX(excess, 0), 1);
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

double torus_cost_collision(const torus_network_t *network, int32_t link, int32_t flows,
                            double bytes)
{
    const torus_coll_spec_t *spec = network->spec;
    const double timeouts = torus_cost_burst(network, link, flows * bytes);
    const double resending = flows * bytes / torus_link_node(spec->placement, link)->rate;

    return 0 != spec->window || (flows > 1 && spec->placement->has_buffers)
               ? timeouts
               : TORUS_MIN(timeouts, resending);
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

/*
 * Hosts send no faster than their own links, so a port holds what it cannot drain in that time, and
 * what ranks that have drifted apart send to one receiver at once.
 */
double torus_unpaced_block(const torus_network_t *network)
{
    const torus_placement_t *placement = network->spec->placement;
    double sending = 0; /* seconds for each byte of a block */
    double block = DBL_MAX;

    for (int32_t i = 1; i < placement->node_count; i = torus_next_unlike(placement, i)) {
        const torus_node_t *node = &placement->nodes[i];

        sending = TORUS_MAX(sending,
                            node->is_host ? torus_pairs_across(placement, node) / node->rate : 0);
    }
    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement)
                                          && (placement->has_buffers || 0 != network->spec->window);
         link = torus_next_unlike_link(placement, link)) {
        const torus_node_t *node = torus_link_node(placement, link);
        const double pairs = torus_pairs_across(placement, node);
        const double backlog = TORUS_MAX(pairs - sending * node->rate, 0) / node->cables;
        const double drifting =
            (placement->has_overflowed ? LOSSY_DRIFT : DRIFT) * network->max_ranks;
        const double blocks = TORUS_MIN(backlog + drifting, pairs);

        if (torus_link_queues(placement, link) && blocks > 0) {
            block = TORUS_MIN(block,
                              room_of(network, link) / blocks - network->transport->header_bytes);
        }
    }
    return TORUS_MAX(block, 1);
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

double torus_cost_round(const torus_network_t *network, torus_rounds_t rounds, int32_t distance)
{
    const double bytes = rounds.bytes;
    const bool by_host = rounds.by_host;
    const torus_placement_t *placement = network->spec->placement;
    const int32_t members = by_host ? placement->host_count : placement->size;
    const double drift = rounds.drifts ? torus_round_drift(placement) : 1;
    double slowest = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        const torus_node_t *node = torus_link_node(placement, link);
        const int32_t flows =
            torus_round_flows(by_host ? node->hosts : node->ranks, members, distance, rounds.swaps);
        /* Rounds are not synchronised, so even a single flow can collide with the next round's. */
        const double risk = by_host ? torus_cost_collision(network, link, flows, bytes)
                                    : torus_cost_burst(network, link, flows * bytes);
        const double time = flows * (drift * bytes + network->transport->header_bytes)
                                / torus_hashed_rate(node, flows)
                            + (members > 2 ? risk : 0);

        slowest = TORUS_MAX(slowest, time);
    }
    return torus_cost_latency(network, bytes) + network->transport->overhead + network->distance
           + slowest + torus_cost_copy(bytes);
}

double torus_cost_rounds(const torus_network_t *network, torus_rounds_t rounds)
{
    const torus_placement_t *placement = network->spec->placement;
    const int32_t members = rounds.by_host ? placement->host_count : placement->size;
    double time = 0;

    for (int32_t distance = 1; distance < members; distance *= 2) {
        time += torus_cost_round(network, rounds, TORUS_MIN(distance, members - distance));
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
