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

/* From a send to the end of its receive, with a link of this rate to itself. */
double torus_cost_hop(const torus_network_t *network, double bytes, double rate);

/* A broadcast or reduction over a binomial tree, within the host that has the most ranks. */
double torus_cost_local_tree(const torus_network_t *network, double bytes);

/* The expected loss to timeouts when this many bytes reach a link at once, unpaced. */
double torus_cost_burst(const torus_network_t *network, int32_t link, double bytes);

/* The same for this many senders. A single sender cannot overflow a link as fast as its own. */
double torus_cost_unpaced_link(const torus_network_t *network, int32_t link, double bytes,
                               int32_t senders);

#define TORUS_MANY_SENDERS INT32_MAX

/* The greatest such risk on any link. */
double torus_cost_unpaced(const torus_network_t *network, double bytes, int32_t senders);

/* That risk in an eager gather or scatter. With `converge`, all hosts send to the root at once. */
double torus_cost_eager_shares(const torus_network_t *network, bool converge);

/* Rounds in which the ranks, or the hosts, send to the one 1, 2, 4... places on. */
typedef struct {
    bool by_host;
    double first_bytes; /* of each message in the first round */
    bool doubles;       /* messages double with the distance */
} torus_rounds_t;

double torus_cost_rounds(const torus_network_t *network, torus_rounds_t rounds);

/* The time that the busiest link needs for the shares that cross it to or from the root. */
double torus_cost_shares_on_wire(const torus_coll_spec_t *spec, double share);

/* An alltoallv's messages, spread evenly over the hosts. */
double torus_cost_transfers(const torus_network_t *network);

/* The time to stream these bytes in segments at this rate, once the pipeline is full. */
double torus_cost_stream(const torus_network_t *network, double bytes, size_t segment, double rate);

#endif
