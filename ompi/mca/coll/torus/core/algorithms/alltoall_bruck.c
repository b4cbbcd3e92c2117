/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Bruck's alltoall, for small blocks. A block that has d places to go moves 2^k of them in round k
 * if bit k of d is set.
 */

#include "algorithms/algorithms.h"
#include "model/cost.h"
#include "schedule/builder.h"

static size_t scratch(const torus_coll_spec_t *spec)
{
    return (size_t) torus_log2_up(spec->placement->size) * torus_spec_total(spec);
}

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return torus_cost_rounds(&network,
                             (torus_rounds_t){.bytes = (double) torus_spec_total(spec) / 2});
}

/* where[d] is the block that started with d places to go. Returns the round's receive. */
static int32_t add_round(torus_builder_t *builder, int32_t hop, torus_place_t *where, int32_t last)
{
    const size_t bytes = builder->spec->bytes;
    size_t length = 0;

    for (int32_t d = hop; d < builder->placement->size; d = (d + 1) | hop) {
        length += bytes;
    }
    const torus_place_t out = torus_scratch(builder, length);
    const torus_place_t in = torus_scratch(builder, length);
    size_t offset = 0;

    for (int32_t d = hop; d < builder->placement->size; d = (d + 1) | hop, offset += bytes) {
        torus_append(builder, &last,
                     torus_copy(builder, where[d], torus_offset(out, offset), bytes, TORUS_WHOLE));
        where[d] = torus_offset(in, offset);
    }
    torus_after(builder,
                torus_send(builder, torus_rank_ahead(builder, hop), out, length, TORUS_WHOLE),
                last);
    torus_append(builder, &last,
                 torus_recv(builder, torus_rank_ahead(builder, -hop), in, length, TORUS_WHOLE));
    return last;
}

static void build(torus_builder_t *builder)
{
    const int32_t size = builder->placement->size;
    torus_place_t *where = torus_borrow(builder, (size_t) size, sizeof(*where));
    int32_t last = TORUS_NONE;

    if (NULL == where) {
        return;
    }
    for (int32_t d = 0; d < size; ++d) {
        where[d] = torus_input(torus_rank_ahead(builder, d));
    }
    for (int32_t hop = 1; hop < size; hop *= 2) {
        last = add_round(builder, hop, where, last);
    }
    for (int32_t d = 0; d < size; ++d) {
        torus_after(builder,
                    torus_copy(builder, where[d], torus_output(torus_rank_ahead(builder, -d)),
                               builder->spec->bytes, TORUS_WHOLE),
                    last);
    }
}

const torus_algorithm_t torus_alltoall_bruck = {
    .name = "bruck",
    .pattern = TORUS_ALLTOALL,
    .scratch = scratch,
    .estimate = estimate,
    .build = build,
};
