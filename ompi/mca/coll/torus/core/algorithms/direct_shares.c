/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Gather and scatter with every block sent directly. Only the root knows all sizes, so it alone
 * enforces the windows: in a gather it sends a credit for every segment, and in a scatter it
 * receives one. Eager blocks are not paced, nor are blocks so small that all fit in half a window.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/bin_packing.h"
#include "model/cost.h"

#define SEGMENT_LABEL 0

typedef struct {
    torus_builder_t *builder;
    bool gathers;
    size_t segment;
    size_t largest_unpaced;
    int32_t count;
    torus_transfer_t *transfers;
    int32_t *starts;   /* by transfer: the step that lets each segment go */
    int32_t *arrivals; /* the step that counts those that arrived */
    int32_t current;
} plan_t;

static size_t largest_unpaced(const torus_network_t *network)
{
    return network->min_window / 2 / (size_t) network->spec->placement->size;
}

static bool is_remote(const plan_t *plan, int32_t peer)
{
    return torus_host_of(plan->builder->placement, peer) != torus_own_host_number(plan->builder);
}

static bool is_paced(const plan_t *plan, int32_t peer, size_t length)
{
    return is_remote(plan, peer) && length > plan->largest_unpaced
           && !torus_spec_is_eager(plan->builder->spec, length);
}

/* Adds one block's send or receive. *pace is its credit step, or TORUS_NONE if it is unpaced. */
static int32_t add_block(const plan_t *plan, int32_t peer, int32_t owner, int32_t *pace)
{
    torus_builder_t *builder = plan->builder;
    const bool at_root = builder->rank == builder->spec->root;
    const size_t length = torus_spec_share(builder->spec, owner);
    const bool paced = is_paced(plan, peer, length);
    const size_t segment = paced ? torus_even_segment(length, plan->segment) : TORUS_WHOLE;
    const int32_t block = at_root ? owner : 0;
    const bool receives = plan->gathers == at_root;
    const int32_t step = receives ? torus_recv(builder, peer, torus_output(block), length, segment)
                                  : torus_send(builder, peer, torus_input(block), length, segment);

    *pace = (receives ? torus_credit_send : torus_credit_wait)(
        builder, peer, SEGMENT_LABEL, paced ? torus_segments(builder, step) : 0);
    return step;
}

static void depend_at_root(void *context, const torus_link_dependency_t *dependency,
                           int32_t earlier)
{
    const plan_t *plan = context;
    torus_depend_locally(plan->builder, dependency, plan->starts[plan->current],
                         plan->arrivals[earlier]);
}

static void pace_at_root(plan_t *plan, size_t divisor)
{
    const torus_packing_t *packing =
        torus_pack(plan->builder, plan->transfers, plan->count, plan->segment, divisor);

    for (int32_t i = 0; NULL != packing && i < plan->count; ++i) {
        int32_t previous = plan->gathers ? TORUS_NONE : torus_packing_previous_send(packing, i);

        if (TORUS_NONE != previous) {
            torus_behind(plan->builder, plan->starts[i], plan->starts[previous]);
        }
        plan->current = i;
        torus_packing_dependencies(packing, i, true, depend_at_root, plan);
    }
}

static void build_root(plan_t *plan)
{
    torus_builder_t *builder = plan->builder;
    const int32_t size = builder->placement->size;
    const int32_t root = builder->rank;
    size_t unpaced = 0; /* the largest such block that crosses a link */

    plan->transfers = torus_borrow(builder, (size_t) size, sizeof(*plan->transfers));
    plan->starts = torus_borrow(builder, (size_t) size, sizeof(int32_t));
    plan->arrivals = torus_borrow(builder, (size_t) size, sizeof(int32_t));
    for (int32_t i = 1; i < size && TORUS_OK == builder->status; ++i) {
        const int32_t peer = torus_rank_ahead(builder, i);
        int32_t pace = TORUS_NONE;
        const int32_t step = add_block(plan, peer, peer, &pace);

        if (TORUS_NONE == pace) {
            const size_t length = is_remote(plan, peer) ? torus_spec_share(builder->spec, peer) : 0;

            unpaced = TORUS_MAX(unpaced, length);
            continue;
        }
        plan->starts[plan->count] = plan->gathers ? pace : step;
        plan->arrivals[plan->count] = plan->gathers ? step : pace;
        plan->transfers[plan->count++] =
            (torus_transfer_t){plan->gathers ? peer : root, plan->gathers ? root : peer,
                               torus_spec_share(builder->spec, peer)};
    }
    if (0 != plan->count) {
        pace_at_root(plan, 0 != unpaced ? 2 : 1);
    }
    builder->edges_only_pace = true;
    builder->paced = unpaced <= plan->largest_unpaced;
    torus_copy(builder, torus_input(plan->gathers ? 0 : root),
               torus_output(plan->gathers ? root : 0), torus_spec_share(builder->spec, root),
               TORUS_WHOLE);
}

static void build(torus_builder_t *builder)
{
    plan_t plan = {.builder = builder,
                   .gathers = TORUS_GATHER == builder->spec->pattern,
                   .segment = torus_packing_segment(&builder->network, 2),
                   .largest_unpaced = largest_unpaced(&builder->network)};

    if (builder->rank == builder->spec->root) {
        build_root(&plan);
        return;
    }
    int32_t pace = TORUS_NONE;
    int32_t step = add_block(&plan, builder->spec->root, builder->rank, &pace);
    torus_follow(builder, plan.gathers ? step : pace, plan.gathers ? pace : step);
}

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const int32_t peers = spec->placement->size - network.max_ranks;
    const double share = (double) torus_spec_total(spec) / spec->placement->size;
    const bool is_eager = torus_spec_is_eager(spec, spec->bytes);
    const int32_t messages = spec->bytes > largest_unpaced(&network) && !is_eager ? 2 : 1;

    return messages * (network.latency + network.distance + peers * network.transport->overhead)
           + torus_cost_shares_on_wire(spec, share + network.transport->header_bytes)
           + (is_eager ? torus_cost_eager_shares(&network, TORUS_GATHER == spec->pattern) : 0);
}

const torus_algorithm_t torus_gather_direct = {
    .name = "direct",
    .pattern = TORUS_GATHER,
    .is_paced = true,
    .estimate = estimate,
    .build = build,
};

const torus_algorithm_t torus_scatter_direct = {
    .name = "direct",
    .pattern = TORUS_SCATTER,
    .is_paced = true,
    .estimate = estimate,
    .build = build,
};
