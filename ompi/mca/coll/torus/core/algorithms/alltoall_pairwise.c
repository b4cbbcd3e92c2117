/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Alltoall without credits: in step k, every rank sends to the one k positions ahead.
 *
 * `direct` starts many steps at once. In `pairwise`, a rank may be at most `lead` segments ahead of
 * its receives, where `lead` is a link's window divided by the flows expected on it. This is a
 * heuristic, which the verifier does not check. Both estimates include the risk of an overflow.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/exchange.h"
#include "algorithms/parts/link_dependency.h"
#include "model/cost.h"

/* Ranks drift apart, so the flows of this many steps can meet at a link. */
#define DRIFT 2

typedef struct {
    size_t segment;
    uint32_t segments; /* of a block */
    int64_t lead;      /* segments that a rank may send beyond those that it has received */
} pacing_t;

/* How strongly a link attracts queues. They form at the busiest links, hence the fourth power. */
static double queue_weight(const torus_placement_t *placement, int32_t link)
{
    const torus_node_t *node = torus_link_node(placement, link);
    const double busy = torus_pairs_across(placement, node) / node->rate;

    return torus_link_queues(placement, link) ? busy * busy * busy * busy : 0;
}

static double total_weight(const torus_placement_t *placement)
{
    double weight = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        weight += torus_identical_count(placement, link / 2) * queue_weight(placement, link);
    }
    return weight;
}

/*
 * How many flows to expect in a link's queue at once. Short flows overlap only briefly, so what the
 * link drains while they arrive is subtracted.
 */
static double concurrent_flows(const torus_network_t *network, int32_t link, double weight)
{
    const torus_placement_t *placement = network->spec->placement;
    const torus_node_t *node = torus_link_node(placement, link);
    const double flows = TORUS_MIN(node->ranks.count, placement->size - node->ranks.count);
    const double attracted = placement->size * queue_weight(placement, link) / weight;
    const double meeting = TORUS_MIN(DRIFT * TORUS_MAX(flows, attracted), placement->size);
    const bool is_short = network->spec->bytes <= torus_network_window(network, link);
    const double drained = is_short ? node->rate / node->cables / network->fastest_host_rate : 0;

    return TORUS_MAX(meeting - drained, 1);
}

static pacing_t pairwise_pacing(const torus_network_t *network)
{
    const torus_placement_t *placement = network->spec->placement;
    const size_t bytes = TORUS_MAX(network->spec->bytes, 1);
    const size_t segments = torus_divide_up(bytes, torus_network_exchange_segment(network));
    const double weight = total_weight(placement);
    pacing_t pacing = {.segment = torus_divide_up(bytes, segments),
                       .segments = (uint32_t) TORUS_MIN(segments, UINT32_MAX),
                       .lead = (int64_t) placement->size * UINT32_MAX};

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        if (queue_weight(placement, link) > 0) {
            const double share = (double) torus_network_window(network, link)
                                 / concurrent_flows(network, link, weight);
            const int64_t slots = torus_network_slots(network, (size_t) share, pacing.segment);

            pacing.lead = TORUS_MIN(pacing.lead, slots);
        }
    }
    return pacing;
}

/* `lead` is the bytes that each rank can have under way. */
static double overflow_risk(const torus_network_t *network, double lead)
{
    const torus_placement_t *placement = network->spec->placement;
    const double block = (double) network->spec->bytes + network->transport->header_bytes;
    const double weight = total_weight(placement);
    double risk = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        if (queue_weight(placement, link) > 0) {
            const double all =
                block * torus_pairs_across(placement, torus_link_node(placement, link));
            const double queued = lead * concurrent_flows(network, link, weight);
            const double burst = torus_cost_burst(network, link, TORUS_MIN(queued, all));

            risk = TORUS_MAX(risk, burst);
        }
    }
    return risk;
}

static double estimate_pairwise(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const pacing_t pacing = pairwise_pacing(&network);
    const double segment = (double) pacing.segment + network.transport->header_bytes;
    const double turns = (double) (spec->placement->size - 1) * pacing.segments;
    /* A rank sends at most `lead` segments in the time that one takes to arrive. */
    const double clocked =
        turns / (double) pacing.lead
        * (torus_cost_hop(&network, (double) pacing.segment, network.slowest_rate)
           + network.distance);
    const double flowing = torus_exchange_traffic_cost(
        &network, TORUS_BY_RANK, (double) spec->bytes, pacing.segments, TORUS_ONE_FLOW_A_MEMBER);
    /* It is not metered, so a distant link idles between one lead and the next. */
    const double gaps =
        torus_network_is_far(&network) ? TORUS_MAX(turns / (double) pacing.lead - 1, 0) : 0;
    const double time =
        TORUS_MAX(clocked, flowing + gaps * network.distance) + network.transport->overhead;
    const double risk = overflow_risk(&network, (double) pacing.lead * segment);

    return time + risk * (1 + time);
}

static double estimate_direct(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const double time = torus_exchange_traffic_cost(&network, TORUS_BY_RANK, (double) spec->bytes,
                                                    1, TORUS_ALL_FLOWS);

    return torus_exchange_unpaced_cost(&network, time);
}

/* Makes each segment wait for the one received `lead` earlier, which is in one of two receives. */
static void follow_arrivals(torus_builder_t *builder, int32_t send, const int32_t *recvs,
                            int32_t shift, int64_t lead)
{
    const uint32_t segments = torus_segments(builder, send);
    torus_link_dependency_t dependency = {.earlier.segments = segments, .later.segments = segments};

    for (int64_t back = lead / segments; back <= lead / segments + 1 && back < shift; ++back) {
        dependency.shift = lead - back * segments;
        torus_depend_locally(builder, &dependency, send, recvs[shift - back]);
    }
}

static size_t segment_for(const torus_builder_t *builder, int32_t peer, size_t segment)
{
    const size_t bytes = builder->spec->bytes;

    return 0 == segment ? torus_unpaced_segment(builder, peer, bytes, bytes) : segment;
}

/* A segment of 0 leaves it open. */
static void add_shifts(torus_builder_t *builder, size_t segment, int64_t lead)
{
    const int32_t size = builder->placement->size;
    const size_t bytes = builder->spec->bytes;
    int32_t *recvs = torus_borrow(builder, (size_t) size, sizeof(*recvs));
    int32_t *sends = torus_borrow(builder, (size_t) size, sizeof(*sends));
    int32_t last = TORUS_NONE;

    if (NULL == recvs || NULL == sends) {
        return;
    }
    for (int32_t shift = 1; shift < size; ++shift) {
        const int32_t from = torus_rank_ahead(builder, -shift);
        recvs[shift] = torus_recv(builder, from, torus_output(from), bytes,
                                  segment_for(builder, from, segment));
        torus_after(builder, recvs[shift],
                    shift > TORUS_MAX_POSTED ? recvs[shift - TORUS_MAX_POSTED] : TORUS_NONE);
    }
    for (int32_t shift = 1; shift < size; ++shift) {
        const int32_t to = torus_rank_ahead(builder, shift);
        const int32_t send =
            torus_send(builder, to, torus_input(to), bytes, segment_for(builder, to, segment));

        if (TORUS_NONE == send) {
            return;
        }
        torus_behind(builder, send, last);
        follow_arrivals(builder, send, recvs, shift, lead);
        torus_after(builder, send,
                    shift > TORUS_MAX_POSTED ? sends[shift - TORUS_MAX_POSTED] : TORUS_NONE);
        last = sends[shift] = send;
    }
    /* A long copy would keep the peers waiting for this rank's answers to their rendezvous. */
    torus_after(builder,
                torus_copy(builder, torus_input(builder->rank), torus_output(builder->rank), bytes,
                           TORUS_WHOLE),
                size > 1 && bytes > builder->network.transport->eager_limit ? recvs[1]
                                                                            : TORUS_NONE);
}

static void build_pairwise(torus_builder_t *builder)
{
    const pacing_t pacing = pairwise_pacing(&builder->network);
    add_shifts(builder, pacing.segment, pacing.lead);
}

static void build_direct(torus_builder_t *builder)
{
    add_shifts(builder, builder->spec->segment, INT64_MAX / 2);
}

const torus_algorithm_t torus_alltoall_pairwise = {
    .name = "pairwise",
    .pattern = TORUS_ALLTOALL,
    .follows_window = true,
    .estimate = estimate_pairwise,
    .build = build_pairwise,
};

const torus_algorithm_t torus_alltoall_direct = {
    .name = "direct",
    .pattern = TORUS_ALLTOALL,
    .estimate = estimate_direct,
    .build = build_direct,
};
