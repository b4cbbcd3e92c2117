/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The terms from which algorithms build their estimates. All results are in seconds. */

#ifndef TORUS_COST_H
#define TORUS_COST_H

#include "base/arithmetic.h"
#include "model/network.h"
#include "topology/identical_hosts.h"

double torus_cost_copy(double bytes);

/* The network's latency, less what switches save by taking in a packet that is not full. */
double torus_cost_latency(const torus_network_t *network, double bytes);

/* From a send to the end of its receive, with a link of this rate to itself. */
double torus_cost_hop(const torus_network_t *network, double bytes, double rate);

/* The round trip for which a message between hosts waits, unless it is eager. */
double torus_cost_handshake(const torus_network_t *network, double bytes);

/*
 * The seconds added for each hop that Open MPI would not make. On links faster than the guess,
 * those would put a call behind Open MPI's. Less so with several ranks a host, for each of which
 * Open MPI sends the data.
 */
double torus_cost_wariness(const torus_network_t *network);

/* A broadcast or reduction over a binomial tree, within the host that has the most ranks. */
double torus_cost_local_tree(const torus_network_t *network, double bytes);

/* The expected loss to timeouts when this many bytes reach a link at once, unpaced. */
double torus_cost_burst(const torus_network_t *network, int32_t link, double bytes);

/* The same for this many senders. A single sender cannot overflow a link as fast as its own. */
double torus_cost_unpaced_link(const torus_network_t *network, int32_t link, double bytes,
                               int32_t senders);

/*
 * The same for a round's messages between hosts, which can also meet the next round's. Only many
 * flows into a buffer that is known to be small are expected to time out. Otherwise TCP sends
 * again, and at worst all of it. Open MPI's rounds take that risk too, and a ring of many hosts
 * takes far longer.
 */
double torus_cost_collision(const torus_network_t *network, int32_t link, int32_t flows,
                            double bytes);

#define TORUS_MANY_SENDERS INT32_MAX

/* The greatest such risk on any link. */
double torus_cost_unpaced(const torus_network_t *network, double bytes, int32_t senders);

/*
 * The largest block that all pairs can exchange at once without overflowing a port. Where the
 * buffers are only assumed, there is no such limit until calls have lost packets.
 */
double torus_unpaced_block(const torus_network_t *network);

/* That risk in an eager gather or scatter. With `converge`, all hosts send to the root at once. */
double torus_cost_eager_shares(const torus_network_t *network, bool converge);

/* Rounds in which the ranks, or the hosts, send to the one 1, 2, 4... places on. */
typedef struct {
    bool by_host;
    double bytes; /* of each message */
    bool swaps;   /* with the member whose number differs in that bit, instead */
    bool drifts;  /* counts torus_round_drift(), for an algorithm that competes with a ring */
} torus_rounds_t;

/*
 * The factor by which rounds with changing partners stretch a message's time on the wire. Hosts
 * fall out of step, and two rounds' messages then meet at a port. A ring's hosts have one sender
 * each.
 */
static inline double torus_round_drift(const torus_placement_t *placement)
{
    return placement->host_count > 2 ? 4.0 / 3 : 1;
}

/* How many messages of a round leave a range of the members. */
static inline int32_t torus_round_flows(torus_range_t below, int32_t members, int32_t distance,
                                        bool swaps)
{
    const int32_t fewer = TORUS_MIN(below.count, members - below.count);
    const bool holds_pairs = 0 == ((below.first | below.count) & (2 * distance - 1));

    if (swaps) {
        return holds_pairs ? 0 : TORUS_MIN(2 * distance, fewer);
    }
    return TORUS_MIN(distance, fewer);
}

double torus_cost_round(const torus_network_t *network, torus_rounds_t rounds, int32_t distance);
double torus_cost_rounds(const torus_network_t *network, torus_rounds_t rounds);

/* The time that the busiest link needs for the shares that cross it to or from the root. */
double torus_cost_shares_on_wire(const torus_coll_spec_t *spec, double share);

/* An alltoallv's messages, spread evenly over the hosts. */
double torus_cost_transfers(const torus_network_t *network);

/* The time to stream these bytes in segments at this rate, once the pipeline is full. */
double torus_cost_stream(const torus_network_t *network, double bytes, size_t segment, double rate);

#endif
