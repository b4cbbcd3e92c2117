/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The terms that estimates are made of. All are in seconds. */

#ifndef TORUS_COST_H
#define TORUS_COST_H

#include "base/arithmetic.h"
#include "model/network.h"
#include "topology/identical_hosts.h"

double torus_cost_copy(double bytes);

/* From a send to the end of its receive, with a link of this rate to itself. */
double torus_cost_hop(const torus_network_t *network, double bytes, double rate);

/* Spreading or collecting a message within the fullest host, by a tree. */
double torus_cost_local_tree(const torus_network_t *network, double bytes);

/* The risk of a TCP timeout when this much heads for a link at once, with nothing to pace it. */
double torus_cost_burst(const torus_network_t *network, int32_t link, double bytes);

/* The same for the data of this many senders. One alone cannot fill a link as fast as a host's. */
double torus_cost_unpaced_link(const torus_network_t *network, int32_t link, double bytes,
                               int32_t senders);

#define TORUS_MANY_SENDERS INT32_MAX

/* The greatest such risk on any link. */
double torus_cost_unpaced(const torus_network_t *network, double bytes, int32_t senders);

/* That risk for each rank's share. With `converge`, all hosts send theirs to the root at once. */
double torus_cost_eager_shares(const torus_network_t *network, bool converge);

/* Rounds in which the ranks, or the hosts, send to the one 1, 2, 4... places on. */
typedef struct {
    bool by_host;
    double first_bytes; /* of each message in the first round */
    bool doubles;       /* messages double with the distance */
} torus_rounds_t;

double torus_cost_rounds(const torus_network_t *network, torus_rounds_t rounds);

/* What the busiest link needs for the shares that cross it between their ranks and the root. */
double torus_cost_shares_on_wire(const torus_coll_spec_t *spec, double share);

/* An alltoallv's messages, spread evenly over the hosts. */
double torus_cost_transfers(const torus_network_t *network);

/* What a stream of such segments takes at this rate, once its pipeline is full. */
double torus_cost_stream(const torus_network_t *network, double bytes, size_t segment, double rate);

#endif
