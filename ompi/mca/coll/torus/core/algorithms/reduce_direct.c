/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Reduce with every vector sent straight to the root, which combines them over the tree of an
 * ordered reduction. No sender waits for another, so eager senders may take turns in any order.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/butterfly.h"
#include "model/cost.h"
#include "schedule/builder.h"

/* Combining overwrites the right operand, so a subtree's result is where its last rank's was. */
typedef struct {
    torus_place_t place;
    int32_t writer;
} operand_t;

static void combine(torus_builder_t *builder, const operand_t *left, operand_t *right)
{
    const int32_t step =
        torus_combine(builder, left->place, right->place, builder->spec->bytes, TORUS_WHOLE);

    torus_after(builder, step, left->writer);
    torus_after(builder, step, right->writer);
    right->writer = step;
}

/* `operands` is by rank. */
static void combine_all(torus_builder_t *builder, operand_t *operands)
{
    const torus_butterfly_t butterfly = torus_butterfly(builder->placement->size, 0);

    for (int32_t left = 0; left < 2 * butterfly.pairs; left += 2) {
        combine(builder, &operands[left], &operands[left + 1]);
    }
    for (int32_t half = 1; half < butterfly.participants; half *= 2) {
        for (int32_t middle = half; middle < butterfly.participants; middle += 2 * half) {
            combine(builder, &operands[torus_first_member(&butterfly, middle) - 1],
                    &operands[torus_first_member(&butterfly, middle + half) - 1]);
        }
    }
}

static void build_root(torus_builder_t *builder)
{
    const int32_t size = builder->placement->size;
    const size_t bytes = builder->spec->bytes;
    operand_t *operands = torus_borrow(builder, (size_t) size, sizeof(*operands));

    if (NULL == operands) {
        return;
    }
    for (int32_t rank = 0; rank < size; ++rank) {
        const torus_place_t place =
            size - 1 == rank ? torus_output(0) : torus_scratch(builder, bytes);

        operands[rank].place = place;
        operands[rank].writer = builder->rank == rank
                                    ? torus_copy(builder, torus_input(0), place, bytes, TORUS_WHOLE)
                                    : torus_recv(builder, rank, place, bytes, TORUS_WHOLE);
    }
    combine_all(builder, operands);
}

static void build(torus_builder_t *builder)
{
    if (builder->rank == builder->spec->root) {
        build_root(builder);
    } else {
        torus_send(builder, builder->spec->root, torus_input(0), builder->spec->bytes, TORUS_WHOLE);
    }
}

static size_t scratch(const torus_coll_spec_t *spec)
{
    return (size_t) (spec->placement->size - 1) * spec->bytes;
}

/* On the wire it is a gather that nothing paces. The root takes and combines the vectors in turn.
 */
static double estimate(const torus_coll_spec_t *spec)
{
    torus_coll_spec_t gather = *spec;

    gather.pattern = TORUS_GATHER;
    const torus_network_t network = torus_network_of(&gather);
    const torus_transport_t *transport = network.transport;
    const int32_t size = spec->placement->size;
    const double bytes = (double) spec->bytes;
    const double remote = spec->placement->host_count > 1 ? network.latency + network.distance : 0;

    return remote + 2 * (size - network.max_ranks) * transport->overhead
           + (network.max_ranks - 1) * transport->local_latency
           + torus_cost_shares_on_wire(&gather, bytes + transport->header_bytes)
           + torus_cost_eager_shares(&network, true) + torus_cost_copy(size * bytes);
}

const torus_algorithm_t torus_reduce_direct = {
    .name = "direct",
    .pattern = TORUS_REDUCE,
    .converges = true,
    .scratch = scratch,
    .estimate = estimate,
    .build = build,
};
