/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Alltoallv in contention-free phases, packed from the largest message down. */

#include "algorithms/algorithms.h"
#include "algorithms/parts/bin_packing.h"
#include "algorithms/parts/exchange.h"
#include "model/cost.h"

/* Seconds to place one message in the timetable. */
#define PACKING_COST 0.2e-6

typedef struct {
    torus_builder_t *builder;
    int32_t *steps; /* by transfer; this rank's own */
    int32_t current;
    int32_t since;
} plan_t;

static void add_dependency(void *context, const torus_link_dependency_t *dependency, int32_t other)
{
    const plan_t *plan = context;
    const int32_t step = plan->steps[plan->current];

    if (TORUS_SEND == plan->builder->steps[step].kind) {
        torus_depend_at_sender(plan->builder, dependency, step, plan->steps[other], plan->since);
    } else {
        torus_depend_at_receiver(plan->builder, dependency, step, plan->since);
    }
}

static int32_t add_message(torus_builder_t *builder, const torus_transfer_t *transfer,
                           size_t largest_segment)
{
    const size_t segment = torus_even_segment(transfer->bytes, largest_segment);

    if (builder->rank == transfer->from) {
        return torus_send(builder, transfer->to, torus_input(transfer->to), transfer->bytes,
                          segment);
    }
    if (builder->rank == transfer->to) {
        return torus_recv(builder, transfer->from, torus_output(transfer->from), transfer->bytes,
                          segment);
    }
    return TORUS_NONE;
}

static void pace_message(plan_t *plan, const torus_packing_t *packing, int32_t index, bool sending)
{
    plan->current = index;
    plan->since = plan->builder->step_count;
    torus_packing_dependencies(packing, index, sending, add_dependency, plan);
    if (sending) {
        int32_t previous = torus_packing_previous_send(packing, index);

        torus_set_phase(plan->builder, plan->steps[index], torus_packing_phase(packing, index));
        if (TORUS_NONE != previous) {
            torus_behind(plan->builder, plan->steps[index], plan->steps[previous]);
        }
    }
}

static void build(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    const size_t segment = torus_packing_segment(&builder->network, 1);
    torus_transfer_t *remote = torus_borrow(builder, spec->transfer_count, sizeof(*remote));
    plan_t plan = {.builder = builder,
                   .steps = torus_borrow(builder, spec->transfer_count, sizeof(int32_t))};
    int32_t count = 0;

    if (NULL == remote || NULL == plan.steps) {
        return;
    }
    for (size_t i = 0; i < spec->transfer_count; ++i) {
        const torus_transfer_t *transfer = &spec->transfers[i];

        if (torus_host_of(spec->placement, transfer->from)
            != torus_host_of(spec->placement, transfer->to)) {
            plan.steps[count] = add_message(builder, transfer, segment);
            remote[count++] = *transfer;
        }
    }
    const torus_packing_t *packing = torus_pack(builder, remote, count, segment, 1);
    for (int32_t i = 0; NULL != packing && i < count; ++i) {
        if (TORUS_NONE != plan.steps[i]) {
            pace_message(&plan, packing, i, builder->rank == remote[i].from);
        }
    }
    torus_exchange_locally(builder);
    builder->paced = true;
}

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return torus_cost_transfers(&network) + (double) spec->transfer_count * PACKING_COST;
}

const torus_algorithm_t torus_alltoallv_phases = {
    .name = "phases",
    .pattern = TORUS_ALLTOALLV,
    .is_paced = true,
    .needs_all_sizes = true,
    .estimate = estimate,
    .build = build,
};
