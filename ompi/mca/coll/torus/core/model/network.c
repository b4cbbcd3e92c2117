/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/network.h"

#include <float.h>

#include "base/arithmetic.h"
#include "topology/identical_hosts.h"

/* The rest of a buffer is for the packets' headers and acknowledgements. */
#define BUFFER_SHARE 0.875

/* Bytes that a segment of any length adds: its headers, a credit, and an ACK for each. */
#define SEGMENT_CHARGE 320

/* Past this, a deep buffer only makes credits wait behind data. */
#define USEFUL_PRODUCTS 8
#define USEFUL_BYTES (128.0 * 1024)

/* Seconds of data in a window where no port queues. It allows large, zero-copy segments. */
#define OPEN_WINDOW 16e-3

/* The part of the bandwidth-delay product added for segments being sent, received or credited. */
#define FAR_HEADROOM 0.5

/* A host at the edge of a site is in the site's ring and in the one between the sites. */
#define RINGS_AT_AN_EDGE 2

#define SEGMENTS_PER_WINDOW 4
#define SEGMENTS_PER_FAR_WINDOW 16
#define MAX_SPREAD 4
#define SHORT_SEGMENT_PACKETS 4
#define MIN_SLOT 1024

/* A rendezvous costs a round trip, which pays off only at this many times the eager limit. */
#define RENDEZVOUS_FACTOR 4

double torus_port_capacity(const torus_placement_t *placement, int32_t link)
{
    return BUFFER_SHARE
           * (double) torus_link_node(placement, link)->buffer[torus_link_direction(link)];
}

static double whole_rate(const torus_node_t *node)
{
    return node->rate * (1 + node->siblings);
}

/* Bytes in flight to another site. They count against the window of every link on their route. */
static double under_way(const torus_network_t *network, const torus_node_t *node, double rate,
                        double queue)
{
    const double own = 2 * network->distance * rate;
    const double product = TORUS_MIN(own, network->distant_product);

    if (!torus_network_is_far(network)) {
        return product;
    }
    /* Rings divide a link's window evenly, and the inter-site ring needs the whole product. */
    const double rings =
        torus_runs_in_rings(network->spec) && node->latency <= 0 ? RINGS_AT_AN_EDGE : 1;
    const double headroom = FAR_HEADROOM * TORUS_MIN(product, queue);

    return TORUS_MIN(rings * (product + headroom), own + headroom);
}

/* The bandwidth-delay product. A sub-grid whose siblings are idle can keep one host's link busy. */
static double min_useful_window(const torus_network_t *network, const torus_node_t *node,
                                double queue)
{
    const double alone = TORUS_MIN(whole_rate(node), network->fastest_host_rate);
    const double rate = TORUS_MAX(node->rate, alone);

    return rate * network->transport->round_trip + under_way(network, node, rate, queue);
}

static double natural_window(const torus_network_t *network, int32_t link)
{
    const torus_node_t *node = torus_link_node(network->spec->placement, link);
    /* An exchange's many flows use all parallel cables, and one seldom gets twice its share. */
    const int32_t cables = torus_is_exchange(network->spec->pattern) ? node->cables : 1;
    double window = torus_port_capacity(network->spec->placement, link) * (cables + 1) / 2;
    double minimum = min_useful_window(network, node, window);
    /* Parallel cables are filled by many rails, which divide the window among them. */
    const bool has_rails = network->max_ranks > 1 && network->max_cables > 1
                           && !torus_is_exchange(network->spec->pattern);
    double maximum = network->spec->placement->has_buffers && !has_rails
                         ? TORUS_MAX(USEFUL_PRODUCTS * minimum, USEFUL_BYTES * cables)
                         : window;

    if (!network->has_queues && !network->has_siblings) {
        minimum = TORUS_MAX(minimum, OPEN_WINDOW * node->rate);
    }
    if (network->cycle > 0) {
        maximum = TORUS_MIN(maximum, network->cycle * node->rate);
    }
    window = TORUS_MIN(window, maximum);
    return TORUS_MAX(window, minimum);
}

/*
 * The longest time for which a link may queue data in an alltoall. A segment that waits at one link
 * still occupies the windows of its other links. So no queue may outlast the tightest window at the
 * rate demanded of it, or an uplink's window at its full rate.
 */
static double exchange_cycle(const torus_network_t *network)
{
    const torus_placement_t *placement = network->spec->placement;
    double busiest = 0;
    double tightest = 0;
    double shortest = DBL_MAX;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        const torus_node_t *node = torus_link_node(placement, link);
        double pairs = torus_pairs_across(placement, node);

        busiest = TORUS_MAX(busiest, pairs / node->rate);
        if (torus_link_queues(placement, link)) {
            double turns = pairs / natural_window(network, link);
            tightest = TORUS_MAX(tightest, turns);
            if (!node->is_host) {
                double lasts = natural_window(network, link) / node->rate;
                shortest = TORUS_MIN(shortest, lasts);
            }
        }
    }
    return tightest > 0 ? TORUS_MIN(busiest / tightest, shortest) : 0;
}

/* A switch takes in a whole packet before it sends it on, so each link but the first adds one. */
typedef struct {
    double climbs[TORUS_MAX_ROUTE]; /* seconds a byte, from the top down to each depth */
    double longest;                 /* on one route */
    double lap;                     /* on the depth-first trip round all hosts */
} delays_t;

static void add_delays(delays_t *delays, const torus_node_t *node, int32_t identical)
{
    const double above = delays->climbs[node->depth - 1];
    const double own = 1 / node->rate;

    delays->climbs[node->depth] = above + own;
    delays->lap += node->is_host ? identical * own : 2 * own;
    if (node->is_host) {
        delays->longest = TORUS_MAX(delays->longest, 2 * above + own);
    }
}

/* Cable latencies in seconds, for each depth on the path from the root to the current node. */
typedef struct {
    double height[TORUS_MAX_ROUTE]; /* from the top */
    double reach[TORUS_MAX_ROUTE];  /* to the farthest node that came before */
} cables_t;

/* Call it in depth-first order. Returns the latency to the farthest node visited so far. */
static double add_cable(cables_t *cables, const torus_node_t *node)
{
    const int32_t depth = node->depth;

    cables->height[depth] = cables->height[depth - 1] + node->latency;
    cables->reach[depth] = cables->reach[depth - 1] + node->latency;
    for (int32_t above = 0; node->latency > 0 && above < depth; ++above) {
        cables->reach[above] =
            TORUS_MAX(cables->reach[above], cables->height[depth] - cables->height[above]);
    }
    return cables->reach[depth];
}

static void measure_extremes(torus_network_t *network)
{
    const torus_placement_t *placement = network->spec->placement;
    cables_t cables = {0};
    delays_t delays = {0};

    network->slowest_rate = network->slowest_host_rate =
        torus_hashed_rate(torus_host(placement, 0), 1);
    for (int32_t i = 1, identical = 0; i < placement->node_count; i += identical) {
        const torus_node_t *node = &placement->nodes[i];

        const double flow_rate = torus_hashed_rate(node, 1);

        identical = torus_identical_count(placement, i);
        add_delays(&delays, node, identical);
        network->slowest_rate = TORUS_MIN(network->slowest_rate, flow_rate);
        network->has_queues |= node->queues[TORUS_UP] || node->queues[TORUS_DOWN];
        network->max_cables = TORUS_MAX(network->max_cables, node->cables);
        network->has_siblings |= 0 != node->siblings;

        network->depth = TORUS_MAX(network->depth, node->depth);
        const double reach = add_cable(&cables, node);
        network->distance = TORUS_MAX(network->distance, reach);
        if (node->latency > 0) {
            network->distant_product = TORUS_MAX(network->distant_product, whole_rate(node));
        }
        if (node->is_host) {
            network->slowest_host_rate = TORUS_MIN(network->slowest_host_rate, flow_rate);
            network->fastest_host_rate = TORUS_MAX(network->fastest_host_rate, whole_rate(node));
            network->max_ranks = TORUS_MAX(network->max_ranks, node->ranks.count);
        }
    }
    network->distant_product *= 2 * network->distance;
    network->latency =
        network->transport->latency + (double) network->transport->packet_bytes * delays.longest;
    network->next_host_latency =
        network->transport->latency
        + (double) network->transport->packet_bytes * delays.lap / placement->host_count;
}

static torus_network_t measure(const torus_coll_spec_t *spec)
{
    torus_network_t network = {.spec = spec,
                               .transport = torus_spec_transport(spec),
                               .min_window = SIZE_MAX,
                               .min_share = 1,
                               .max_cables = 1};

    measure_extremes(&network);
    if (torus_is_exchange(spec->pattern)) {
        network.cycle = exchange_cycle(&network);
    }
    /*
     * A rank cannot tell which other pairs of neighbours are idle, so each pair may fill its rank's
     * part of the host's link.
     */
    if (TORUS_NEIGHBOURS == spec->pattern && 0 == spec->window && 0 != network.max_ranks) {
        const double product =
            network.fastest_host_rate * network.transport->round_trip / network.max_ranks;
        network.min_share = TORUS_MAX((size_t) product, MIN_SLOT);
    }
    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(spec->placement);
         link = torus_next_unlike_link(spec->placement, link)) {
        size_t window = torus_network_window(&network, link);
        network.min_window = TORUS_MIN(network.min_window, window);
    }
    return network;
}

/* An estimate may copy its spec and change more than the sizes. */
static bool differ_only_in_sizes(const torus_coll_spec_t *a, const torus_coll_spec_t *b)
{
    return a->placement == b->placement && a->transport == b->transport && a->pattern == b->pattern
           && a->window == b->window;
}

torus_network_t torus_network_of(const torus_coll_spec_t *spec)
{
    torus_network_t network =
        NULL != spec->network && differ_only_in_sizes(spec, spec->network->spec) ? *spec->network
                                                                                 : measure(spec);

    network.spec = spec;
    return network;
}

size_t torus_network_window(const torus_network_t *network, int32_t link)
{
    if (0 != network->spec->window) {
        return network->spec->window;
    }
    return (size_t) natural_window(network, link) + 1;
}

bool torus_link_keeps_up(const torus_coll_spec_t *spec, int32_t link, int32_t sender)
{
    const torus_node_t *node = torus_link_node(spec->placement, link);
    const torus_node_t *host = torus_host(spec->placement, torus_host_of(spec->placement, sender));

    /* A flow stays on one of the parallel cables. */
    return 0 == spec->window && node->rate >= whole_rate(host) * node->cables;
}

/* Metering needs the true rate: not an assumed one, nor one that idle siblings would raise. */
bool torus_link_is_metered(const torus_network_t *network, int32_t link)
{
    const torus_placement_t *placement = network->spec->placement;

    return torus_network_is_far(network) && torus_link_node(placement, link)->latency > 0
           && placement->has_rates && !network->has_siblings && 0 == network->spec->window;
}

/* A window that the spec sets counts data alone. */
static size_t segment_charge(const torus_network_t *network)
{
    return 0 == network->spec->window ? SEGMENT_CHARGE : 0;
}

int64_t torus_network_slots(const torus_network_t *network, size_t window, size_t segment)
{
    size_t slots = window / (segment + segment_charge(network));
    return (int64_t) TORUS_MIN(TORUS_MAX(slots, 1), (size_t) INT64_MAX / 2);
}

/* A last packet that is nearly empty costs the hosts and switches as much work as a full one. */
static size_t whole_packets(const torus_transport_t *transport, size_t bytes)
{
    size_t packets = (bytes + transport->envelope_bytes) / transport->packet_bytes;
    return 0 == packets ? bytes : packets * transport->packet_bytes - transport->envelope_bytes;
}

static size_t largest_segment(const torus_network_t *network, size_t window, size_t slots)
{
    size_t slot = window / slots;

    /* A segment is idle for as long as it takes to send, and a rendezvous for a round trip more. */
    if (torus_network_is_far(network)) {
        const size_t shorter = TORUS_MAX(window / SEGMENTS_PER_FAR_WINDOW,
                                         SHORT_SEGMENT_PACKETS * network->transport->packet_bytes);
        slot = TORUS_MIN(slot, TORUS_MIN(shorter, torus_eager_segment(network->transport)));
    }
    return TORUS_MAX(slot, MIN_SLOT) - segment_charge(network);
}

/* The spec's override, or else a segment of at most `bytes` that suits the transport. */
static size_t fit_segment(const torus_coll_spec_t *spec, size_t window, size_t bytes)
{
    const size_t eager = torus_eager_segment(torus_spec_transport(spec));
    size_t segment = spec->segment;

    if (0 == segment) {
        segment = bytes < RENDEZVOUS_FACTOR * eager ? TORUS_MIN(bytes, eager) : bytes;
    }
    segment = TORUS_MIN(segment, window);
    return segment < spec->element ? spec->element : segment - segment % spec->element;
}

/* A small share needs fewer segments: other pairs keep the link busy while a credit travels. */
static size_t shared_slots(const torus_network_t *network, size_t share, int64_t fewest)
{
    const size_t short_segment = SHORT_SEGMENT_PACKETS * network->transport->packet_bytes;

    return (size_t) torus_clamp((int64_t) (share / short_segment), fewest, SEGMENTS_PER_WINDOW);
}

size_t torus_network_segment(const torus_network_t *network, size_t window, size_t wanted)
{
    /*
     * Enough segments to fill the link when the siblings are idle. Two-way traffic needs one more,
     * because its credits queue behind data.
     */
    const torus_pattern_t pattern = network->spec->pattern;
    const int64_t fewest = TORUS_BCAST == pattern || TORUS_REDUCE == pattern ? 2 : 3;
    const size_t slots =
        network->has_siblings ? shared_slots(network, window, fewest) : SEGMENTS_PER_WINDOW;
    size_t largest = largest_segment(network, window, slots);
    return fit_segment(network->spec, window,
                       wanted <= largest ? whole_packets(network->transport, wanted) : largest);
}

size_t torus_network_shared_segment(const torus_network_t *network, size_t share)
{
    return fit_segment(network->spec, share,
                       largest_segment(network, share, shared_slots(network, share, 1)));
}

/*
 * In an exchange, a segment can cost a credit for each link. So where segments would be short, the
 * window is cut into one fewer.
 */
size_t torus_network_exchange_segment(const torus_network_t *network)
{
    const size_t window = network->min_window;
    const size_t short_segment = SHORT_SEGMENT_PACKETS * network->transport->packet_bytes;
    /* Over parallel cables, more and shorter segments keep more flows going. */
    const int32_t most = SEGMENTS_PER_WINDOW * TORUS_MIN(network->max_cables, MAX_SPREAD);
    const int64_t slots =
        torus_clamp((int64_t) (window / short_segment), SEGMENTS_PER_WINDOW, most);
    size_t bytes = largest_segment(network, window, (size_t) slots);

    if (SEGMENTS_PER_WINDOW == slots && bytes < short_segment) {
        size_t longer = whole_packets(network->transport,
                                      largest_segment(network, window, SEGMENTS_PER_WINDOW - 1));
        bytes = TORUS_MAX(bytes, longer);
    }
    return fit_segment(network->spec, window, bytes);
}
