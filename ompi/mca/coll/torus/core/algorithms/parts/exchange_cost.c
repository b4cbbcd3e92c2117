/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The estimate of an exchange. */

#include "algorithms/parts/exchange.h"

#include "model/cost.h"

/* Seconds for each connection of a host's other ranks, which share its kernel and its ports. */
#define CONNECTION_COST 2e-6

/*
 * Beyond this many partners, each costs at least a third overhead. The number is from tuned's
 * decisions, which come from real clusters: it combines small blocks among 16 ranks, and hardly
 * ever among 8.
 */
#define FEW_PARTNERS 8

/*
 * The link idles while a host sorts its blocks, before they leave or after they have come. Each
 * such stage was measured to add this part to the time on the wire.
 */
#define STAGE_COST 0.04

/* Of the rank that has the most. */
static size_t partners_of(const torus_network_t *network, torus_grouping_t grouping)
{
    const torus_placement_t *placement = network->spec->placement;
    const size_t ranks = (size_t) network->max_ranks;
    const size_t hosts = (size_t) placement->host_count - 1;

    if (TORUS_BY_RANK == grouping) {
        return (size_t) placement->size - ranks;
    }
    return TORUS_BY_LANE == grouping ? hosts : torus_divide_up(hosts, ranks);
}

double torus_exchange_traffic_cost(const torus_network_t *network, torus_grouping_t grouping,
                                   double bytes, double segments, torus_flow_limit_t limit)
{
    const torus_placement_t *placement = network->spec->placement;
    const int32_t sources = TORUS_BY_RANK == grouping ? 1 : network->max_ranks;
    const int32_t targets = TORUS_BY_HOST == grouping ? network->max_ranks : 1;
    const double partners = (double) partners_of(network, grouping);
    const double connections = TORUS_BY_HOST == grouping ? placement->host_count - 1 - partners
                                                         : partners * (network->max_ranks - 1);
    const double crowding = partners > FEW_PARTNERS ? partners * network->transport->overhead : 0;
    double wire = 0;

    for (int32_t i = 1; i < placement->node_count; i = torus_next_unlike(placement, i)) {
        const torus_node_t *node = &placement->nodes[i];
        const double below = TORUS_BY_RANK == grouping ? node->ranks.count : node->hosts.count;
        const double beyond = TORUS_BY_HOST == grouping ? placement->host_count - node->hosts.count
                                                        : placement->size - node->ranks.count;
        double flows = below * beyond;
        const double load = bytes * torus_pairs_across(placement, node)
                            + flows * segments * network->transport->header_bytes;

        if (TORUS_ONE_FLOW_A_MEMBER == limit) {
            flows = TORUS_MIN(below, beyond);
        } else if (TORUS_FLOWS_IN_WINDOW == limit && node->cables > 1) {
            const double window = (double) torus_network_window(network, torus_link(i, TORUS_UP));

            flows = TORUS_MIN(flows, window / (load / flows / segments));
        }
        wire = TORUS_MAX(wire, load / torus_hashed_rate(node, flows));
    }
    wire *= 1 + STAGE_COST * ((sources > 1) + (targets > 1));
    /* A rank pays for each message at both ends. The latency includes one of them. */
    return torus_cost_latency(network, bytes * sources * targets) + network->distance + wire
           + 2 * TORUS_MAX(partners * segments - 1, 0) * network->transport->overhead
           + TORUS_MAX(crowding, connections * CONNECTION_COST);
}

double torus_exchange_unpaced_cost(const torus_network_t *network, double seconds)
{
    const double excess = (double) network->spec->bytes / torus_unpaced_block(network) - 1;

    return seconds
           + network->transport->loss_penalty * TORUS_MIN(TORUS_MAX(excess, 0), 1) * (1 + seconds);
}

/* The average over the ranks. Every segment beyond a link's first window needs a credit. */
static double credits_per_rank(const torus_network_t *network, bool by_host, size_t segment,
                               double segments)
{
    const torus_placement_t *placement = network->spec->placement;
    const int32_t members = by_host ? placement->host_count : placement->size;
    double credits = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        if (torus_link_queues(placement, link)) {
            const torus_node_t *node = torus_link_node(placement, link);
            const double below = by_host ? node->hosts.count : node->ranks.count;
            const double slots =
                (double) torus_network_slots(network, torus_network_window(network, link), segment);

            credits += torus_identical_count(placement, link / 2)
                       * TORUS_MAX(below * (members - below) * segments - slots, 0);
        }
    }
    return credits / placement->size;
}

double torus_exchange_cost(const torus_network_t *network, bool by_host, double bytes)
{
    const size_t ranks = by_host ? (size_t) network->max_ranks : 1;
    const size_t largest = TORUS_MAX((size_t) bytes * ranks * ranks, 1);
    const size_t segments = torus_divide_up(largest, torus_network_exchange_segment(network));
    const double credits =
        credits_per_rank(network, by_host, torus_divide_up(largest, segments), (double) segments);

    /* Even with no credit to send, it has taken longer to plan. */
    return torus_exchange_traffic_cost(network, by_host ? TORUS_BY_HOST : TORUS_BY_RANK, bytes,
                                       (double) segments, TORUS_FLOWS_IN_WINDOW)
           + (credits + 1) * network->transport->overhead;
}
