/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The network model that algorithms plan with: extreme rates and latencies, each link's window (the
 * bytes that may be in flight over it), and segment sizes that suit those windows.
 */

#ifndef TORUS_NETWORK_H
#define TORUS_NETWORK_H

#include "base/arithmetic.h"
#include "model/spec.h"

/* Links 0 and 1 belong to the root, which has no cable. */
#define TORUS_FIRST_LINK 2

/* From this many seconds on, a cable leads to another site. */
#define TORUS_SITE_LATENCY 1e-3

typedef struct torus_network {
    const torus_coll_spec_t *spec;
    const torus_transport_t *transport;
    double slowest_rate; /* of one flow, which gets one of parallel cables */
    double slowest_host_rate;
    double fastest_host_rate; /* with no sibling on its link */
    double latency;           /* seconds from one process to another, but for distance and size */
    double next_host_latency; /* the same, on average, from a host to the next one depth-first */
    double distance;          /* the most seconds that cables add to one route */
    double distant_product;   /* the largest bandwidth-delay product of such a cable */
    double cycle;             /* a window holds at most this many seconds of data; 0 is no limit */
    size_t min_window;
    size_t min_share;   /* bytes of a window that a pair gets, however many share the link */
    int32_t max_ranks;  /* on one host */
    int32_t max_cables; /* parallel ones */
    int32_t depth;
    bool has_siblings;
    bool has_queues; /* some port can be fed faster than it drains */
} torus_network_t;

/* How many pairs of ranks talk over a node's link in one direction. */
static inline double torus_pairs_across(const torus_placement_t *placement,
                                        const torus_node_t *node)
{
    return (double) node->ranks.count * (placement->size - node->ranks.count);
}

/*
 * What so many flows at once get of a link. Each is hashed onto one of its cables, so a few flows
 * leave some cables idle. Siblings add theirs.
 */
static inline double torus_hashed_rate(const torus_node_t *node, double flows)
{
    const double all = TORUS_MAX(flows, 1) * (1 + node->siblings);

    return node->cables > 1 ? node->rate * all / (all + node->cables - 1) : node->rate;
}

/* The bytes of data that one port of a link can queue. */
double torus_port_capacity(const torus_placement_t *placement, int32_t link);

/* O(nodes). It depends on the spec's placement, pattern and overrides, but not on its sizes. */
torus_network_t torus_network_of(const torus_coll_spec_t *spec);

/* Whether the job spans sites, so that most of a window is in the cables and not in queues. */
static inline bool torus_network_is_far(const torus_network_t *network)
{
    return network->distance >= TORUS_SITE_LATENCY;
}

static inline bool torus_runs_in_rings(const torus_coll_spec_t *spec)
{
    return TORUS_ALLGATHER == spec->pattern || TORUS_ALLREDUCE == spec->pattern
           || TORUS_REDUCE_SCATTER == spec->pattern;
}

/* The most bytes that a paced schedule has under way over a link. */
size_t torus_network_window(const torus_network_t *network, int32_t link);

/*
 * Whether a link that carries one host's data alone needs no window, because that host's own link
 * cannot feed it faster than it drains. A window that the spec sets holds everywhere.
 */
bool torus_link_keeps_up(const torus_coll_spec_t *spec, int32_t link, int32_t sender);

/*
 * Whether sends over this link are rate-limited. A window sent in one burst queues before a
 * long-distance link and delays the credits of the opposite direction. Those credits then arrive in
 * a burst too, and the link idles between bursts.
 */
bool torus_link_is_metered(const torus_network_t *network, int32_t link);

/* How many segments of this size a window, or a part of one, holds. At least 1. */
int64_t torus_network_slots(const torus_network_t *network, size_t window, size_t segment);

/* A segment that keeps this window moving: at most `wanted` bytes, and whole elements. */
size_t torus_network_segment(const torus_network_t *network, size_t window, size_t wanted);

/* The same for one of many pairs on a link, which keep it busy with few segments each. */
size_t torus_network_shared_segment(const torus_network_t *network, size_t share);

/* The same for an exchange among all ranks, which every window must suit. */
size_t torus_network_exchange_segment(const torus_network_t *network);

#endif
