/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Alltoall for middling blocks and several ranks a host. A lane is the ranks that have the same
 * place on their hosts. Blocks change lanes in shared memory, and then cross the wire together:
 *
 *     rank -> its host's agent for the receiver's lane -> receiver
 *
 * So a rank has one message for each host, and all ranks share the work. Nothing is paced, and
 * every copy moves one block, which lets the blocks be slots.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/exchange.h"
#include "model/cost.h"

typedef struct {
    torus_builder_t *builder;
    torus_range_t local;
    int32_t self; /* this rank's lane */
    size_t block;
    int32_t *clients; /* room for list_clients() */
} plan_t;

static torus_range_t ranks_ahead(const plan_t *plan, int32_t hosts)
{
    const torus_placement_t *placement = plan->builder->placement;
    const int64_t host =
        torus_mod(torus_own_host_number(plan->builder) + hosts, placement->host_count);

    return torus_host(placement, (int32_t) host)->ranks;
}

/* The ranks that a lane's agent serves: first itself, then those of the next host, and so on. */
static int32_t list_clients(const plan_t *plan, int32_t lane)
{
    const torus_placement_t *placement = plan->builder->placement;
    int32_t count = 0;

    for (int32_t hosts = 0; hosts < placement->host_count; ++hosts) {
        const torus_range_t ranks = ranks_ahead(plan, hosts);

        for (int32_t i = lane; i < ranks.count; i += plan->local.count) {
            plan->clients[count++] = placement->rank_at[ranks.first + i];
        }
    }
    return count;
}

static torus_place_t block_at(const plan_t *plan, torus_place_t first, int32_t index)
{
    return torus_offset(first, (size_t) index * plan->block);
}

static int32_t copy_block(const plan_t *plan, torus_place_t from, torus_place_t to)
{
    return torus_copy(plan->builder, from, to, plan->block, TORUS_WHOLE);
}

static void send_to_agent(const plan_t *plan, int32_t lane)
{
    torus_builder_t *builder = plan->builder;
    const int32_t count = list_clients(plan, lane);
    const torus_place_t packed = torus_scratch(builder, (size_t) count * plan->block);
    int32_t last = TORUS_NONE;

    for (int32_t i = 0; i < count; ++i) {
        torus_append(builder, &last,
                     copy_block(plan, torus_input(plan->clients[i]), block_at(plan, packed, i)));
    }
    torus_after(
        builder,
        torus_send(builder, plan->clients[0], packed, (size_t) count * plan->block, TORUS_WHOLE),
        last);
}

/* Receives a row of `count` blocks from each other local rank. Returns the last step. */
static int32_t collect(const plan_t *plan, torus_place_t *rows, int32_t count)
{
    torus_builder_t *builder = plan->builder;
    int32_t last = TORUS_NONE;

    for (int32_t lane = 0; lane < plan->local.count; ++lane) {
        const int32_t rank = builder->placement->rank_at[plan->local.first + lane];

        if (lane != plan->self) {
            rows[lane] = torus_scratch(builder, (size_t) count * plan->block);
            const int32_t recv =
                torus_recv(builder, rank, rows[lane], (size_t) count * plan->block, TORUS_WHOLE);
            const int32_t copy = copy_block(plan, rows[lane], torus_output(rank));

            torus_after(builder, copy, recv);
            torus_append(builder, &last, copy);
        }
    }
    return last;
}

static void send_to_clients(const plan_t *plan)
{
    torus_builder_t *builder = plan->builder;
    const int32_t count = list_clients(plan, plan->self);
    const size_t length = (size_t) plan->local.count * plan->block;
    torus_place_t *rows = torus_borrow(builder, (size_t) plan->local.count, sizeof(*rows));
    int32_t *sends = torus_borrow(builder, (size_t) count, sizeof(*sends));

    if (NULL == rows || NULL == sends) {
        return;
    }
    int32_t last = collect(plan, rows, count);

    for (int32_t i = 1; i < count; ++i) {
        const torus_place_t column = torus_scratch(builder, length);

        for (int32_t lane = 0; lane < plan->local.count; ++lane) {
            const torus_place_t from =
                lane == plan->self ? torus_input(plan->clients[i]) : block_at(plan, rows[lane], i);

            torus_append(builder, &last, copy_block(plan, from, block_at(plan, column, lane)));
        }
        sends[i] = torus_send(builder, plan->clients[i], column, length, TORUS_WHOLE);
        torus_after(builder, sends[i], last);
        torus_after(builder, sends[i],
                    i > TORUS_MAX_POSTED ? sends[i - TORUS_MAX_POSTED] : TORUS_NONE);
    }
}

static void receive_from_agents(const plan_t *plan)
{
    torus_builder_t *builder = plan->builder;
    const torus_placement_t *placement = builder->placement;
    int32_t *recvs = torus_borrow(builder, (size_t) placement->host_count, sizeof(*recvs));

    for (int32_t back = 1; NULL != recvs && back < placement->host_count; ++back) {
        const torus_range_t ranks = ranks_ahead(plan, -back);
        const int32_t *senders = &placement->rank_at[ranks.first];
        const size_t length = (size_t) ranks.count * plan->block;
        const torus_place_t column = torus_scratch(builder, length);

        recvs[back] =
            torus_recv(builder, senders[plan->self % ranks.count], column, length, TORUS_WHOLE);
        torus_after(builder, recvs[back],
                    back > TORUS_MAX_POSTED ? recvs[back - TORUS_MAX_POSTED] : TORUS_NONE);
        for (int32_t i = 0; i < ranks.count; ++i) {
            torus_after(builder,
                        copy_block(plan, block_at(plan, column, i), torus_output(senders[i])),
                        recvs[back]);
        }
    }
}

static void build(torus_builder_t *builder)
{
    const torus_range_t local = torus_own_host(builder)->ranks;
    const plan_t plan = {
        .builder = builder,
        .local = local,
        .self = builder->position - local.first,
        .block = builder->spec->bytes,
        .clients = torus_borrow(builder, (size_t) builder->placement->size, sizeof(int32_t))};

    if (NULL == plan.clients) {
        return;
    }
    for (int32_t i = 1; i < local.count; ++i) {
        send_to_agent(&plan, (plan.self + i) % local.count);
    }
    send_to_clients(&plan);
    receive_from_agents(&plan);
    copy_block(&plan, torus_input(builder->rank), torus_output(builder->rank));
}

/* An agent's rows and columns are larger where the hosts are uneven. */
static size_t scratch(const torus_coll_spec_t *spec)
{
    const size_t max_ranks = (size_t) torus_network_of(spec).max_ranks;
    const size_t spare = (size_t) spec->placement->host_count * max_ranks * spec->bytes;

    return 4 * torus_spec_total(spec) + (spare == torus_spec_total(spec) ? 0 : 2 * spare);
}

/*
 * A host's ranks all send at the same moment, and so wait for each other in its kernel. Past the
 * eager limit the two directions take turns, since a rendezvous is answered behind the data.
 */
static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const torus_transport_t *transport = network.transport;
    const double others = (network.max_ranks - 1.0) * (spec->placement->host_count - 1);
    const int turns = (size_t) network.max_ranks * spec->bytes > transport->eager_limit ? 2 : 1;
    const double time = turns
                            * torus_exchange_traffic_cost(&network, TORUS_BY_LANE,
                                                          (double) spec->bytes, 1, TORUS_ALL_FLOWS)
                        + others * transport->overhead / 2
                        + network.max_ranks * transport->local_latency
                        + torus_cost_copy((double) scratch(spec));

    return torus_exchange_unpaced_cost(&network, time);
}

const torus_algorithm_t torus_alltoall_lanes = {
    .name = "lanes",
    .pattern = TORUS_ALLTOALL,
    .applies = torus_has_shared_hosts,
    .scratch = scratch,
    .estimate = estimate,
    .build = build,
};
