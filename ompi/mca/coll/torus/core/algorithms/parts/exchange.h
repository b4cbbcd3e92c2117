/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A paced exchange in which every member sends to every other, for the alltoall algorithms. Members
 * are ranks, by position, or hosts.
 *
 * An order gives each flow its turn, and every link serves its flows in that order. A rank can thus
 * compute which flows lie one window before and after its own, without listing all of them.
 */

#ifndef TORUS_EXCHANGE_H
#define TORUS_EXCHANGE_H

#include "schedule/builder.h"

/* The most messages from other hosts that a rank has receives posted for. */
#define TORUS_MAX_POSTED 64

typedef struct {
    int32_t from;
    int32_t to;
    int64_t turn;
} torus_flow_t;

/* The flows that cross one link are those that leave an arc of members, its `senders`. */
typedef struct torus_order {
    int32_t members;
    bool turns_are_phases;
    /* The number of the link's flows that come before this one. */
    int64_t (*index_of)(const struct torus_order *order, torus_range_t senders, torus_flow_t flow);
    /* The inverse. */
    torus_flow_t (*flow_at)(const struct torus_order *order, torus_range_t senders, int64_t index);
    /* A short cut to the flow `distance` places after one. It may return false, or be NULL. */
    bool (*flow_near)(const struct torus_order *order, torus_range_t senders,
                      const torus_flow_t *flow, int64_t distance, torus_flow_t *other);
} torus_order_t;

typedef struct {
    torus_builder_t *builder;
    const torus_order_t *order;
    bool by_host;
    /* The order is gone through once for each segment, instead of once with whole messages. */
    bool interleaved;
    size_t largest;    /* message */
    size_t segment;    /* of that message */
    uint32_t segments; /* of every message, however short */
    int32_t *sends;    /* steps, by member */
    int32_t *recvs;
} torus_exchange_t;

/* For non-negative numbers. Many processors divide 32 bits several times as fast as 64. */
static inline int64_t torus_quotient(int64_t value, int64_t divisor)
{
    return (value | divisor) <= UINT32_MAX ? (uint32_t) value / (uint32_t) divisor
                                           : value / divisor;
}

static inline int64_t torus_remainder(int64_t value, int64_t divisor)
{
    return (value | divisor) <= UINT32_MAX ? (uint32_t) value % (uint32_t) divisor
                                           : value % divisor;
}

/* `largest` is the largest message of any rank. Returns false when there is nothing to add. */
bool torus_exchange_begin(torus_exchange_t *exchange, torus_builder_t *builder,
                          const torus_order_t *order, bool by_host, size_t largest);

/* Each agent adds both for each of its partners on another host. They return the step. */
int32_t torus_exchange_send(torus_exchange_t *exchange, int32_t partner, torus_place_t from,
                            size_t length);
int32_t torus_exchange_recv(torus_exchange_t *exchange, int32_t partner, torus_place_t to,
                            size_t length);

/* Orders those steps and holds them to the windows. */
void torus_exchange_end(torus_exchange_t *exchange);

/* The whole of an alltoall or alltoallv, with every block sent straight to its receiver. */
void torus_exchange_blocks(torus_builder_t *builder, const torus_order_t *order);

/* The blocks that stay on this rank's host, its own included. */
void torus_exchange_locally(torus_builder_t *builder);

/* The segment size for either message of an unpaced exchange with a peer. */
size_t torus_unpaced_segment(const torus_builder_t *builder, int32_t peer, size_t bytes,
                             size_t opposite_bytes);

/* How many flows cross a link at once, which decides how evenly they are hashed onto its cables. */
typedef enum {
    TORUS_ALL_FLOWS,
    TORUS_FLOWS_IN_WINDOW,
    TORUS_ONE_FLOW_A_MEMBER
} torus_flow_limit_t;

/* Whose blocks share a message: one rank's for another, a host's for a rank, or for a host. */
typedef enum {
    TORUS_BY_RANK,
    TORUS_BY_LANE,
    TORUS_BY_HOST
} torus_grouping_t;

/* The seconds for `bytes` between every two ranks, in messages of so many segments. */
double torus_exchange_traffic_cost(const torus_network_t *network, torus_grouping_t grouping,
                                   double bytes, double segments, torus_flow_limit_t limit);

/* Such a time, with the risk that a port overflows if all the spec's blocks go at once. */
double torus_exchange_unpaced_cost(const torus_network_t *network, double seconds);

/* The same for a paced exchange, with its credits. */
double torus_exchange_cost(const torus_network_t *network, bool by_host, double bytes);

#endif
