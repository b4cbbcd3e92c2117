/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/multicast/terms.h"

#include <float.h>

#include "algorithms/multicast/datagram.h"
#include "algorithms/multicast/role.h"
#include "model/cost.h"
#include "topology/siblings.h"

/* Links' rates are of TCP's payload. */
#define FRAME_SHARE (1514.0 / 1448.0)

#define MAX_MTU ((size_t) 9000)
#define MAX_BATCH_BYTES ((size_t) 60000)
#define BATCHES_PER_WINDOW 8

/* Pacing keeps the switches' queues short, so a window that loses nothing may outgrow them. */
#define WINDOW_GROWTH 4
#define MIN_WINDOW 8
#define MAX_WINDOW 16384

/* The kernel rounds a packet's memory up to a power of two, and adds its own records. */
#define SOCKET_CHARGE(mtu) (2 * (mtu) + 512)

/* A request stays below the PML's eager limit. */
#define MAX_REPAIR_BYTES ((size_t) 60000)

/* A report and TCP's answer to it, on the wire. */
#define REPORT_BYTES 200.0

/* Shorter silences are more often caused by process scheduling than by loss. */
#define MIN_PATIENCE 1e-3

/* The CPU time that a datagram takes at each end. */
#define DATAGRAM_OVERHEAD 1e-6

/* The bytes a second that each end tags or checks, as measured on a 2 GHz Xeon. */
#define TAG_RATE 1.6e9

/*
 * A flow uses only one of a link's parallel cables. Siblings do not lower this rate, because the
 * window already leaves room for them.
 */
static double slowest_cable(const torus_placement_t *placement)
{
    double rate = DBL_MAX;

    for (int32_t i = 1; i < placement->node_count; ++i) {
        const torus_node_t *node = &placement->nodes[i];
        rate = TORUS_MIN(rate, node->rate * (1 + node->siblings) / node->cables);
    }
    return rate;
}

static uint32_t clamp_count(size_t count, size_t maximum)
{
    return (uint32_t) TORUS_MAX(TORUS_MIN(count, maximum), 1);
}

static torus_multicast_params_t terms_on(const torus_network_t *network, torus_capacity_t capacity)
{
    const size_t mtu = TORUS_MIN(capacity.mtu, MAX_MTU);
    const size_t room = clamp_count(capacity.socket_buffer / SOCKET_CHARGE(mtu), MAX_WINDOW);
    const bool is_fixed =
        0 != network->spec->window || 0 != torus_max_siblings(network->spec->placement);
    const size_t growth = is_fixed ? 1 : WINDOW_GROWTH;
    torus_multicast_params_t terms = {.chunk = mtu - TORUS_PACKET_HEADERS - TORUS_DATAGRAM_HEADER,
                                      .rate =
                                          FRAME_SHARE * slowest_cable(network->spec->placement)};

    terms.first_window = clamp_count(network->min_window / terms.chunk, room);
    terms.min_window = clamp_count(terms.first_window, MIN_WINDOW);
    terms.max_window = clamp_count(growth * terms.first_window, room);
    terms.batch = clamp_count(terms.first_window / BATCHES_PER_WINDOW,
                              TORUS_MIN(MAX_BATCH_BYTES / mtu, TORUS_MAX_BATCH));
    terms.max_repair = (uint32_t) (MAX_REPAIR_BYTES / terms.chunk);

    const double window_lasts = terms.first_window * (double) mtu / terms.rate;
    terms.burst = window_lasts / 3;
    terms.loss_timeout =
        TORUS_MAX(window_lasts + 2 * (network->latency + network->distance), MIN_PATIENCE);
    return terms;
}

torus_multicast_params_t torus_multicast_params_of(const torus_coll_spec_t *spec,
                                                   torus_capacity_t capacity)
{
    const torus_network_t network = torus_network_of(spec);
    return terms_on(&network, capacity);
}

uint32_t torus_multicast_stride(uint32_t window)
{
    uint32_t stride = 1;

    while (2 * stride <= window / 3) {
        stride *= 2;
    }
    return stride;
}

double torus_multicast_pace(const torus_multicast_params_t *terms, size_t payload, uint32_t stride)
{
    const size_t frame =
        payload + TORUS_DATAGRAM_HEADER + TORUS_PACKET_HEADERS + TORUS_FRAME_HEADER;

    return ((double) frame + TORUS_MULTICAST_FAN_IN * REPORT_BYTES / stride) / terms->rate;
}

/* From a datagram's departure until the sender has every host's report on it. */
static double round_trip(const torus_network_t *network, const torus_multicast_params_t *terms)
{
    const int32_t hosts = network->spec->placement->host_count;
    const double reports = TORUS_MIN(hosts - 1, TORUS_MULTICAST_FAN_IN)
                           * (network->transport->overhead + REPORT_BYTES / terms->rate);

    return network->latency + 2 * network->distance
           + torus_role_depth(hosts) * (network->latency + reports);
}

double torus_multicast_estimate(const torus_coll_spec_t *spec, torus_capacity_t capacity,
                                int32_t other_groups)
{
    const torus_network_t network = torus_network_of(spec);
    const torus_multicast_params_t terms = terms_on(&network, capacity);
    const bool scatters = TORUS_SCATTER == spec->pattern;
    const size_t bytes = scatters ? torus_spec_total(spec) : spec->bytes;
    const uint32_t stride = torus_multicast_stride(terms.max_window);
    const double trip = round_trip(&network, &terms);
    const double by_link = (1 + other_groups) * torus_multicast_pace(&terms, terms.chunk, stride);
    const double by_window = trip / (terms.max_window - stride + 1);
    const double by_cpu =
        DATAGRAM_OVERHEAD + (double) terms.chunk / TAG_RATE + torus_cost_copy((double) terms.chunk);
    const double by_host = TORUS_MIN(network.max_ranks - 1, TORUS_MULTICAST_FAN_IN)
                           * torus_cost_copy((double) terms.chunk);
    const double each = TORUS_MAX(TORUS_MAX(by_link, by_window), by_cpu + by_host);

    /* The root waits for every host, so unlike small unicast calls, these cannot overlap. */
    return network.latency + trip + each * (double) bytes / (double) terms.chunk
           + 2 * torus_cost_local_tree(&network, (double) TORUS_MIN(bytes, MAX_REPAIR_BYTES));
}
