/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Depth-first shifts with no releases: in step k, every rank sends to the one k places on.
 *
 * `direct` starts all steps at once. In `pairwise`, a rank sends a few segments more than it has
 * received. That bounds the data in the whole network, but not where it gathers, so neither is
 * paced. Both are estimated with the risk of an overflow.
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
} stride_t;

/* The fourth power of the time for which a link is busy: queues form at the busiest links only. */
static double pull_of(const torus_placement_t *placement, int32_t link)
{
    const torus_node_t *node = torus_link_node(placement, link);
    const double busy = torus_pairs_across(placement, node) / node->rate;

    return torus_link_queues(placement, link) ? busy * busy * busy * busy : 0;
}

static double total_pull(const torus_placement_t *placement)
{
    double pull = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        pull += torus_identical_count(placement, link / 2) * pull_of(placement, link);
    }
    return pull;
}

/*
 * How many ranks' leads to expect in a link's queue. Short flows meet only in passing, so what
 * drains while they come in is taken off.
 */
static double crowd_at(const torus_network_t *network, int32_t link, double pull)
{
    const torus_placement_t *placement = network->spec->placement;
    const torus_node_t *node = torus_link_node(placement, link);
    const double flows = TORUS_MIN(node->ranks.count, placement->size - node->ranks.count);
    const double drawn = placement->size * pull_of(placement, link) / pull;
    const double meeting = TORUS_MIN(DRIFT * TORUS_MAX(flows, drawn), placement->size);
    const bool is_short = network->spec->bytes <= torus_network_window(network, link);
    const double drained = is_short ? node->rate / node->cables / network->fastest_host_rate : 0;

    return TORUS_MAX(meeting - drained, 1);
}

static stride_t pairwise_stride(const torus_network_t *network)
{
    const torus_placement_t *placement = network->spec->placement;
    const size_t bytes = TORUS_MAX(network->spec->bytes, 1);
    const size_t segments = torus_divide_up(bytes, torus_network_exchange_segment(network));
    const double pull = total_pull(placement);
    stride_t stride = {.segment = torus_divide_up(bytes, segments),
                       .segments = (uint32_t) TORUS_MIN(segments, UINT32_MAX),
                       .lead = (int64_t) placement->size * UINT32_MAX};

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        if (pull_of(placement, link) > 0) {
            const double share =
                (double) torus_network_window(network, link) / crowd_at(network, link, pull);
            const int64_t slots = torus_network_slots(network, (size_t) share, stride.segment);

            stride.lead = TORUS_MIN(stride.lead, slots);
        }
    }
    return stride;
}

/* `lead` is the bytes that each rank can have under way. */
static double overflow_risk(const torus_network_t *network, double lead)
{
    const torus_placement_t *placement = network->spec->placement;
    const double block = (double) network->spec->bytes + network->transport->header_bytes;
    const double pull = total_pull(placement);
    double risk = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        if (pull_of(placement, link) > 0) {
            const double all =
                block * torus_pairs_across(placement, torus_link_node(placement, link));
            const double crowded = lead * crowd_at(network, link, pull);
            const double burst = torus_cost_burst(network, link, TORUS_MIN(crowded, all));

            risk = TORUS_MAX(risk, burst);
        }
    }
    return risk;
}

static double estimate_pairwise(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const stride_t stride = pairwise_stride(&network);
    const double segment = (double) stride.segment + network.transport->header_bytes;
    const double turns = (double) (spec->placement->size - 1) * stride.segments;
    /* A lead is used once in the time that a segment takes to arrive. */
    const double clocked =
        turns / (double) stride.lead
        * (torus_cost_hop(&network, (double) stride.segment, network.slowest_rate)
           + network.distance);
    const double flowing =
        torus_exchange_traffic_cost(&network, false, (double) spec->bytes, stride.segments);
    /* It is not metered, so a distant link idles between one lead and the next. */
    const double gaps =
        torus_network_is_far(&network) ? TORUS_MAX(turns / (double) stride.lead - 1, 0) : 0;
    const double time = TORUS_MAX(clocked, flowing + gaps * network.distance);
    const double risk = overflow_risk(&network, (double) stride.lead * segment);

    return time + risk * (1 + time);
}

static double estimate_direct(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const double time = torus_exchange_traffic_cost(&network, false, (double) spec->bytes, 1);
    const double all =
        (spec->placement->size - 1) * ((double) spec->bytes + network.transport->header_bytes);

    return time + overflow_risk(&network, all) * (1 + time);
}

/* recvs is by shift. The segment that is `lead` earlier lies in one of two receives. */
static void follow_arrivals(torus_builder_t *builder, int32_t send, const int32_t *recvs,
                            int32_t shift, int64_t lead)
{
    const uint32_t segments = torus_segments(builder, send);
    torus_link_dependency_t tie = {.earlier.segments = segments, .later.segments = segments};

    for (int64_t back = lead / segments; back <= lead / segments + 1 && back < shift; ++back) {
        tie.shift = lead - back * segments;
        torus_depend_locally(builder, &tie, send, recvs[shift - back]);
    }
}

static void add_shifts(torus_builder_t *builder, size_t segment, int64_t lead)
{
    const int32_t size = builder->placement->size;
    const size_t bytes = builder->spec->bytes;
    int32_t *recvs = torus_borrow(builder, (size_t) size, sizeof(*recvs));
    int32_t last = TORUS_NONE;

    if (NULL == recvs) {
        return;
    }
    for (int32_t shift = 1; shift < size; ++shift) {
        const int32_t from = torus_rank_ahead(builder, -shift);
        recvs[shift] = torus_recv(builder, from, torus_output(from), bytes, segment);
    }
    for (int32_t shift = 1; shift < size; ++shift) {
        const int32_t to = torus_rank_ahead(builder, shift);
        const int32_t send = torus_send(builder, to, torus_input(to), bytes, segment);

        if (TORUS_NONE == send) {
            return;
        }
        torus_behind(builder, send, last);
        follow_arrivals(builder, send, recvs, shift, lead);
        last = send;
    }
    torus_copy(builder, torus_input(builder->rank), torus_output(builder->rank), bytes,
               TORUS_WHOLE);
}

static void build_pairwise(torus_builder_t *builder)
{
    const stride_t stride = pairwise_stride(&builder->network);
    add_shifts(builder, stride.segment, stride.lead);
}

static void build_direct(torus_builder_t *builder)
{
    const size_t segment = builder->spec->segment;
    add_shifts(builder, 0 == segment ? TORUS_WHOLE : segment, INT64_MAX / 2);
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
