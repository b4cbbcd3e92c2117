/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/exchange.h"

#include <stdlib.h>

#include "algorithms/parts/arcs.h"
#include "algorithms/parts/link_dependency.h"
#include "model/cost.h"

/* Of an unpaced message, with one rank a host and with several. A longer one goes whole. */
#define MAX_EAGER_SEGMENTS 4
#define MAX_SHARED_SEGMENTS 9

#define MAX_STEP_DEPTH 8

bool torus_exchange_begin(torus_exchange_t *exchange, torus_builder_t *builder,
                          const torus_order_t *order, bool by_host, size_t largest)
{
    if (0 == largest) {
        return false;
    }
    size_t segments = torus_divide_up(largest, torus_network_exchange_segment(&builder->network));
    *exchange = (torus_exchange_t){
        .builder = builder,
        .order = order,
        .by_host = by_host,
        /* Where a link needs several senders to fill it, its window must hold several messages. */
        .interleaved = !order->turns_are_phases,
        .largest = largest,
        .segment = torus_divide_up(largest, segments),
        .segments = (uint32_t) segments,
        .sends = torus_borrow(builder, (size_t) order->members, sizeof(int32_t)),
        .recvs = torus_borrow(builder, (size_t) order->members, sizeof(int32_t))};
    if (segments > UINT32_MAX) {
        builder->status = TORUS_ERR_INPUT;
    }
    if (TORUS_OK != builder->status) {
        return false;
    }
    for (int32_t member = 0; member < order->members; ++member) {
        exchange->sends[member] = exchange->recvs[member] = TORUS_NONE;
    }
    return true;
}

/* The rank of `member` that deals with `partner`. */
static inline int32_t agent_of(const torus_exchange_t *exchange, int32_t member, int32_t partner)
{
    const torus_placement_t *placement = exchange->builder->placement;

    if (!exchange->by_host) {
        return placement->rank_at[member];
    }
    torus_range_t ranks = torus_host(placement, member)->ranks;
    return placement->rank_at[ranks.first + partner % ranks.count];
}

static int32_t own_member(const torus_exchange_t *exchange)
{
    const torus_builder_t *builder = exchange->builder;
    return exchange->by_host ? torus_own_host_number(builder) : builder->position;
}

static inline int32_t add_message(torus_exchange_t *exchange, torus_step_kind_t kind,
                                  int32_t partner, torus_data_t *data)
{
    const torus_step_t step = {
        .kind = kind,
        .peer = agent_of(exchange, partner, own_member(exchange)),
        .segments = exchange->segments,
        /* With many partners, a window seldom holds two segments of one message. */
        .depth =
            exchange->interleaved && exchange->order->members > MAX_STEP_DEPTH ? 2 : MAX_STEP_DEPTH,
        .data = data};

    data->segment = data->length == exchange->largest
                        ? exchange->segment
                        : torus_divide_up(data->length, step.segments);
    return torus_add(exchange->builder, &step);
}

int32_t torus_exchange_send(torus_exchange_t *exchange, int32_t partner, torus_place_t from,
                            size_t length)
{
    torus_data_t data = {.from = from, .length = length, .phase = TORUS_NO_PHASE};
    return exchange->sends[partner] = add_message(exchange, TORUS_SEND, partner, &data);
}

int32_t torus_exchange_recv(torus_exchange_t *exchange, int32_t partner, torus_place_t to,
                            size_t length)
{
    torus_data_t data = {.to = to, .length = length};
    return exchange->recvs[partner] = add_message(exchange, TORUS_RECV, partner, &data);
}

static inline torus_message_t message_of(const torus_exchange_t *exchange, torus_flow_t flow)
{
    return (torus_message_t){agent_of(exchange, flow.from, flow.to),
                             agent_of(exchange, flow.to, flow.from), exchange->segments};
}

/* What pacing needs of a link. */
typedef struct {
    int32_t link;
    bool queues; /* if not, the rest is stale */
    torus_range_t senders;
    int64_t flows;
    int64_t places; /* the window, in flows... */
    int64_t rest;   /* ...and segments besides */
} hop_t;

/* Iterates over this rank's flows in one direction. It keeps the route, which seldom changes. */
typedef struct {
    bool sending;
    torus_flow_t flow;
    torus_message_t message;
    int32_t since; /* the first step added for this flow */
    int32_t leaf;  /* the switch of its other end */
    int32_t hop_count;
    hop_t hops[TORUS_MAX_ROUTE];
} walk_t;

static bool is_identical_link(const torus_placement_t *placement, int32_t link, int32_t later)
{
    return link < later && torus_link_direction(link) == torus_link_direction(later)
           && later / 2 < torus_next_unlike(placement, link / 2);
}

static void move_hop(const torus_exchange_t *exchange, hop_t *hop, int32_t link)
{
    const torus_network_t *network = &exchange->builder->network;
    const torus_placement_t *placement = exchange->builder->placement;
    const torus_node_t *node = torus_link_node(placement, link);
    const torus_range_t below = exchange->by_host ? node->hosts : node->ranks;
    const int32_t members = exchange->order->members;
    const int32_t before = hop->link;

    hop->link = link;
    hop->queues = torus_link_queues(placement, link);
    if (!hop->queues) {
        return;
    }
    hop->senders = TORUS_UP == torus_link_direction(link) ? below : torus_arc_rest(members, below);
    hop->flows = (int64_t) below.count * (members - below.count);
    if (!is_identical_link(placement, before, link)) {
        const int64_t slots =
            torus_network_slots(network, torus_network_window(network, link), exchange->segment);

        hop->places = exchange->interleaved ? slots : slots / exchange->segments;
        hop->rest = exchange->interleaved ? 0 : slots % exchange->segments;
    }
}

/* Under one switch, the routes to two partners differ in only the partner's own link. */
static void move_route(const torus_exchange_t *exchange, walk_t *walk)
{
    const torus_placement_t *placement = exchange->builder->placement;
    const int32_t partner = walk->sending ? walk->flow.to : walk->flow.from;
    const int32_t node =
        placement->host_node[exchange->by_host ? partner : placement->host_at[partner]];

    if (walk->hop_count > 0 && walk->leaf == placement->nodes[node].parent) {
        move_hop(exchange, &walk->hops[walk->sending ? walk->hop_count - 1 : 0],
                 torus_link(node, walk->sending ? TORUS_DOWN : TORUS_UP));
        return;
    }
    int32_t links[TORUS_MAX_ROUTE];

    walk->leaf = placement->nodes[node].parent;
    walk->hop_count = torus_route(placement, walk->message.from, walk->message.to, links);
    for (int32_t i = 0; i < walk->hop_count; ++i) {
        if (links[i] != walk->hops[i].link) {
            move_hop(exchange, &walk->hops[i], links[i]);
        }
    }
}

/* The other flow is earlier if sending, otherwise later. */
static inline void depend_on(const torus_exchange_t *exchange, const walk_t *walk,
                             torus_flow_t other, int64_t shift)
{
    if (walk->sending) {
        torus_link_dependency_t dependency = {message_of(exchange, other), walk->message, shift};
        torus_depend_at_sender(exchange->builder, &dependency, exchange->sends[walk->flow.to],
                               exchange->recvs[other.from], walk->since);
    } else {
        torus_link_dependency_t dependency = {walk->message, message_of(exchange, other), shift};
        torus_depend_at_receiver(exchange->builder, &dependency, exchange->recvs[walk->flow.from],
                                 walk->since);
    }
}

/* Adds the dependency between this flow and the link's flow of this index. */
static void depend_on_index(const torus_exchange_t *exchange, const walk_t *walk, const hop_t *hop,
                            int64_t index, int64_t shift)
{
    const torus_order_t *order = exchange->order;

    if (index < 0 || index >= hop->flows) {
        if (!exchange->interleaved) {
            return;
        }
        shift = llabs(index - torus_mod(index, hop->flows)) / hop->flows;
        index = torus_mod(index, hop->flows);
    }
    if (llabs(shift) < exchange->segments) {
        depend_on(exchange, walk, order->flow_at(order, hop->senders, index), shift);
    }
}

static inline void pace_hop(const torus_exchange_t *exchange, const walk_t *walk, const hop_t *hop)
{
    const torus_order_t *order = exchange->order;
    const int64_t away = walk->sending ? -1 : 1;
    torus_flow_t other;

    if (0 == hop->rest && NULL != order->flow_near
        && order->flow_near(order, hop->senders, &walk->flow, away * hop->places, &other)) {
        depend_on(exchange, walk, other, 0);
        return;
    }
    const int64_t index = order->index_of(order, hop->senders, walk->flow) + away * hop->places;

    depend_on_index(exchange, walk, hop, index, hop->rest);
    if (0 != hop->rest) {
        depend_on_index(exchange, walk, hop, index + away, hop->rest - exchange->segments);
    }
}

static void pace_flow(const torus_exchange_t *exchange, walk_t *walk, torus_flow_t flow)
{
    walk->flow = flow;
    walk->message = message_of(exchange, flow);
    walk->since = exchange->builder->step_count;
    move_route(exchange, walk);
    for (int32_t i = 0; i < walk->hop_count; ++i) {
        if (walk->hops[i].queues) {
            pace_hop(exchange, walk, &walk->hops[i]);
        }
    }
}

/* A network card sends in the order in which it is fed, so that has to be the order of turns. */
static void queue_behind(const torus_exchange_t *exchange, int32_t send, int32_t earlier,
                         uint32_t lag)
{
    if (exchange->interleaved) {
        torus_depend(exchange->builder, send,
                     (torus_edge_t){earlier, lag, 1, exchange->segments - lag, true});
    } else if (0 == lag) {
        torus_behind(exchange->builder, send, earlier);
    }
}

/* A send of this rank's, and its place among the flows of a metered link. */
typedef struct {
    int32_t send;
    int32_t link;
    int64_t index;
    int64_t flows;
} turn_t;

static turn_t metered_turn(const torus_exchange_t *exchange, const walk_t *walk)
{
    for (const hop_t *hop = walk->hops; hop < walk->hops + walk->hop_count; ++hop) {
        if (hop->queues && torus_link_is_metered(&exchange->builder->network, hop->link)) {
            return (turn_t){exchange->sends[walk->flow.to], hop->link,
                            exchange->order->index_of(exchange->order, hop->senders, walk->flow),
                            hop->flows};
        }
    }
    return (turn_t){.send = TORUS_NONE};
}

/* After a segment, this rank waits while the link carries one of each flow up to its next turn. */
static void meter(const torus_exchange_t *exchange, turn_t turn, turn_t next)
{
    if (TORUS_NONE != turn.send && TORUS_OK == exchange->builder->status
        && turn.link == next.link) {
        exchange->builder->steps[turn.send].data->rate =
            torus_link_node(exchange->builder->placement, turn.link)->rate
            / (double) (1 + torus_mod(next.index - turn.index - 1, turn.flows));
    }
}

/*
 * Posts each receive once the one that is due TORUS_MAX_POSTED places before it is done. That one
 * has an earlier turn, as has all that a flow waits for, so no cycle can form. No sender comes to
 * depend on a new rank, since every member hears from every other anyway.
 */
static void bound_receives(const torus_exchange_t *exchange, const int32_t *due, int32_t count)
{
    for (int32_t i = 0; count > TORUS_MAX_POSTED && i < count; ++i) {
        const int32_t earlier = due[torus_mod(i - TORUS_MAX_POSTED, count)];
        const uint32_t lag = i < TORUS_MAX_POSTED; /* the earlier one is of the round before */

        if (exchange->interleaved) {
            torus_depend(exchange->builder, due[i],
                         (torus_edge_t){earlier, lag, 1, exchange->segments - lag, false});
        } else if (0 == lag) {
            torus_after(exchange->builder, due[i], earlier);
        }
    }
}

void torus_exchange_end(torus_exchange_t *exchange)
{
    const torus_order_t *order = exchange->order;
    const torus_range_t self = {own_member(exchange), 1};
    walk_t outward = {.sending = true};
    walk_t inward = {.sending = false};
    int32_t first = TORUS_NONE;
    int32_t last = TORUS_NONE;
    /* Only equal blocks take equal turns. */
    const bool meters = exchange->interleaved && TORUS_ALLTOALL == exchange->builder->spec->pattern
                        && !exchange->by_host && torus_network_is_far(&exchange->builder->network);
    turn_t turns[2] = {{.send = TORUS_NONE}, {.send = TORUS_NONE}}; /* the first and the last */
    int32_t *due = torus_borrow(exchange->builder, (size_t) order->members, sizeof(*due));
    int32_t due_count = 0;

    for (int32_t i = 0; i < order->members - 1 && TORUS_OK == exchange->builder->status; ++i) {
        torus_flow_t out = order->flow_at(order, self, i);
        torus_flow_t in = order->flow_at(order, torus_arc_rest(order->members, self), i);
        int32_t send = exchange->sends[out.to];

        if (TORUS_NONE != send) {
            if (order->turns_are_phases) {
                torus_set_phase(exchange->builder, send, out.turn);
            }
            queue_behind(exchange, send, last, 0);
            pace_flow(exchange, &outward, out);
            first = TORUS_NONE == first ? send : first;
            last = send;
            const turn_t turn =
                meters ? metered_turn(exchange, &outward) : (turn_t){.send = TORUS_NONE};
            if (TORUS_NONE != turn.send) {
                meter(exchange, turns[1], turn);
                turns[0] = TORUS_NONE == turns[0].send ? turn : turns[0];
                turns[1] = turn;
            }
        }
        if (TORUS_NONE != exchange->recvs[in.from]) {
            due[due_count++] = exchange->recvs[in.from];
            pace_flow(exchange, &inward, in);
        }
    }
    bound_receives(exchange, due, due_count);
    if (first != last) {
        queue_behind(exchange, first, last, 1);
    }
    meter(exchange, turns[1], turns[0]);
    exchange->builder->paced = true;
}

void torus_exchange_locally(torus_builder_t *builder)
{
    const torus_placement_t *placement = builder->placement;
    const torus_range_t local = torus_own_host(builder)->ranks;
    const int32_t rank = builder->rank;

    for (int32_t i = 1; i < local.count; ++i) {
        int32_t peer =
            placement->rank_at[local.first + (builder->position - local.first + i) % local.count];

        torus_recv(builder, peer, torus_output(peer), torus_spec_message(builder->spec, peer, rank),
                   TORUS_WHOLE);
        torus_send(builder, peer, torus_input(peer), torus_spec_message(builder->spec, rank, peer),
                   TORUS_WHOLE);
    }
    torus_copy(builder, torus_input(rank), torus_output(rank),
               torus_spec_message(builder->spec, rank, rank), TORUS_WHOLE);
}

void torus_exchange_blocks(torus_builder_t *builder, const torus_order_t *order)
{
    const torus_placement_t *placement = builder->placement;
    const torus_coll_spec_t *spec = builder->spec;
    torus_exchange_t exchange;

    if (!torus_exchange_begin(&exchange, builder, order, false, spec->bytes)) {
        return;
    }
    /*
     * For each partner: two messages, a credit receive, and a credit and a credit wait on most
     * links.
     */
    const int64_t partners = placement->size;
    const int64_t credit_steps = 2 * (2 * (int64_t) builder->network.depth - 1);

    torus_reserve(builder, partners * (3 + credit_steps), partners * 2,
                  partners * (2 + credit_steps));
    for (int32_t partner = 0; partner < placement->size; ++partner) {
        int32_t peer = placement->rank_at[partner];

        if (placement->host_at[partner] != torus_own_host_number(builder)) {
            torus_exchange_recv(&exchange, partner, torus_output(peer),
                                torus_spec_message(spec, peer, builder->rank));
            torus_exchange_send(&exchange, partner, torus_input(peer),
                                torus_spec_message(spec, builder->rank, peer));
        }
    }
    torus_exchange_end(&exchange);
    torus_exchange_locally(builder);
}

/*
 * A rendezvous is answered behind the other direction's data, and the link idles meanwhile. Eager
 * segments cost a copy instead, which matters less where several ranks share the link. They would
 * hold up the opposite message's rendezvous, so both are cut or neither.
 */
size_t torus_unpaced_segment(const torus_builder_t *builder, int32_t peer, size_t bytes,
                             size_t opposite_bytes)
{
    const torus_transport_t *transport = builder->network.transport;
    const size_t eager = torus_eager_segment(transport);
    const size_t most = builder->network.max_ranks > 1 ? MAX_SHARED_SEGMENTS : MAX_EAGER_SEGMENTS;

    if (bytes <= transport->eager_limit || TORUS_MAX(bytes, opposite_bytes) > most * eager
        || torus_own_host_number(builder) == torus_host_of(builder->placement, peer)) {
        return TORUS_WHOLE;
    }
    /*
     * Ranks that name different sizes find out, unless one's message ends where the other has a
     * full segment. So the last segment is short, and a full one is odd, which few blocks are.
     */
    return 0 == bytes % (eager - 1) ? eager - 3 : eager - 1;
}
