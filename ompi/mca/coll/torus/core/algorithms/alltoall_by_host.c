/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Alltoall with one message between every two hosts, for small blocks. The ranks of a host share
 * out the other hosts, and each acts as the agent for its own:
 *
 *     rank -> its host's agent for B -> B's agent for this host -> rank on B
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/shift_order.h"
#include "model/cost.h"

typedef struct {
    torus_builder_t *builder;
    torus_exchange_t exchange;
    int32_t host;
    torus_range_t local;
    size_t block;
} plan_t;

/* Steps to the next remote host that the local rank `agent` serves. Start with TORUS_NONE. */
static bool next_client(const plan_t *plan, int32_t agent, int32_t *host)
{
    do {
        *host = TORUS_NONE == *host ? agent : *host + plan->local.count;
    } while (*host == plan->host);
    return *host < plan->builder->placement->host_count;
}

static torus_range_t ranks_on(const plan_t *plan, int32_t host)
{
    return torus_host(plan->builder->placement, host)->ranks;
}

/* One block for each rank on the agent's hosts. */
static size_t packed_length(const plan_t *plan, int32_t agent)
{
    size_t length = 0;

    for (int32_t host = TORUS_NONE; next_client(plan, agent, &host);) {
        length += (size_t) ranks_on(plan, host).count * plan->block;
    }
    return length;
}

/* Packs those blocks from the input, or unpacks them to the output. Returns the last copy. */
static int32_t copy_packed(const plan_t *plan, int32_t agent, torus_place_t packed, bool pack,
                           int32_t last)
{
    for (int32_t host = TORUS_NONE; next_client(plan, agent, &host);) {
        const torus_range_t ranks = ranks_on(plan, host);

        for (int32_t i = 0; i < ranks.count; ++i, packed.offset += plan->block) {
            int32_t rank = plan->builder->placement->rank_at[ranks.first + i];
            torus_append(plan->builder, &last,
                         torus_copy(plan->builder, pack ? torus_input(rank) : packed,
                                    pack ? packed : torus_output(rank), plan->block, TORUS_WHOLE));
        }
    }
    return last;
}

static int32_t local_rank(const plan_t *plan, int32_t index)
{
    return plan->builder->placement->rank_at[plan->local.first + index];
}

/* Sends each agent the blocks for its hosts, and receives a row of `table` from each local rank. */
static int32_t collect(const plan_t *plan, int32_t self, torus_place_t table, size_t row)
{
    torus_builder_t *builder = plan->builder;
    int32_t last =
        copy_packed(plan, self, torus_offset(table, (size_t) self * row), true, TORUS_NONE);

    for (int32_t i = 1; i < plan->local.count; ++i) {
        const int32_t agent = (self + i) % plan->local.count;
        const int32_t source = (self + plan->local.count - i) % plan->local.count;
        const size_t length = packed_length(plan, agent);
        const torus_place_t packed = torus_scratch(builder, length);
        const int32_t last_copy = copy_packed(plan, agent, packed, true, TORUS_NONE);

        torus_after(builder,
                    torus_send(builder, local_rank(plan, agent), packed, length, TORUS_WHOLE),
                    last_copy);
        torus_append(builder, &last,
                     torus_recv(builder, local_rank(plan, source),
                                torus_offset(table, (size_t) source * row), row, TORUS_WHOLE));
    }
    return last;
}

/* Swaps one host's columns of `out` for its columns of `in`. A message is ordered by sender. */
static void exchange_with_host(plan_t *plan, int32_t host, torus_place_t out, torus_place_t in,
                               size_t row, int32_t collected, int32_t *sorted)
{
    torus_builder_t *builder = plan->builder;
    const size_t locals = (size_t) plan->local.count;
    const size_t width = (size_t) ranks_on(plan, host).count * plan->block;
    const torus_place_t sent = torus_scratch(builder, locals * width);
    const torus_place_t received = torus_scratch(builder, locals * width);

    for (size_t i = 0; i < locals; ++i) {
        torus_append(builder, &collected,
                     torus_copy(builder, torus_offset(out, i * row), torus_offset(sent, i * width),
                                width, TORUS_WHOLE));
    }
    torus_after(builder, torus_exchange_send(&plan->exchange, host, sent, locals * width),
                collected);

    const int32_t recv = torus_exchange_recv(&plan->exchange, host, received, locals * width);
    for (size_t n = 0; n * plan->block < locals * width; ++n) {
        int32_t copy = torus_copy(builder, torus_offset(received, n * plan->block),
                                  torus_offset(in, n % locals * row + n / locals * plan->block),
                                  plan->block, TORUS_WHOLE);
        torus_after(builder, copy, recv);
        torus_append(builder, sorted, copy);
    }
}

/* Sends each local rank its row of `table`, and receives this rank's blocks from each agent. */
static void deliver(const plan_t *plan, int32_t self, torus_place_t table, size_t row,
                    int32_t sorted)
{
    torus_builder_t *builder = plan->builder;

    for (int32_t i = 1; i < plan->local.count; ++i) {
        const int32_t other = (self + i) % plan->local.count;
        const size_t length = packed_length(plan, other);
        const torus_place_t packed = torus_scratch(builder, length);

        torus_after(builder,
                    torus_send(builder, local_rank(plan, other),
                               torus_offset(table, (size_t) other * row), row, TORUS_WHOLE),
                    sorted);
        copy_packed(plan, other, packed, false,
                    torus_recv(builder, local_rank(plan, other), packed, length, TORUS_WHOLE));
    }
    copy_packed(plan, self, torus_offset(table, (size_t) self * row), false, sorted);
}

static void build(torus_builder_t *builder)
{
    const torus_order_t order = torus_shift_order(builder->placement->host_count);
    const size_t max_ranks = (size_t) builder->network.max_ranks;
    plan_t plan = {.builder = builder,
                   .host = torus_own_host_number(builder),
                   .local = torus_own_host(builder)->ranks,
                   .block = builder->spec->bytes};

    if (!torus_exchange_begin(&plan.exchange, builder, &order, true,
                              max_ranks * max_ranks * plan.block)) {
        return;
    }
    torus_exchange_locally(builder);

    const int32_t self = builder->position - plan.local.first;
    const size_t row = packed_length(&plan, self);
    const torus_place_t out = torus_scratch(builder, (size_t) plan.local.count * row);
    const torus_place_t in = torus_scratch(builder, (size_t) plan.local.count * row);
    const int32_t collected = collect(&plan, self, out, row);
    int32_t sorted = TORUS_NONE;
    size_t column = 0;

    for (int32_t host = TORUS_NONE; next_client(&plan, self, &host);) {
        exchange_with_host(&plan, host, torus_offset(out, column), torus_offset(in, column), row,
                           collected, &sorted);
        column += (size_t) ranks_on(&plan, host).count * plan.block;
    }
    deliver(&plan, self, in, row, sorted);
    torus_exchange_end(&plan.exchange);
}

/* What one agent handles, at most: each local rank's blocks for its part of the hosts. */
static size_t agent_bytes(const torus_network_t *network)
{
    const size_t max_ranks = (size_t) network->max_ranks;
    return ((size_t) network->spec->placement->host_count + max_ranks) * max_ranks
           * network->spec->bytes;
}

static size_t scratch(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return 4 * agent_bytes(&network) + 2 * torus_spec_total(spec);
}

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);

    return torus_exchange_cost(&network, true, (double) spec->bytes)
           + 2 * network.max_ranks * network.transport->local_latency
           + torus_cost_copy((double) scratch(spec));
}

const torus_algorithm_t torus_alltoall_by_host = {
    .name = "by_host",
    .pattern = TORUS_ALLTOALL,
    .is_paced = true,
    .applies = torus_has_shared_hosts,
    .scratch = scratch,
    .estimate = estimate,
    .build = build,
};
