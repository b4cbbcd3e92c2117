/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Recursive doubling among the hosts' leaders, for small vectors; among all ranks, in rank order,
 * if the spec is ordered. Both partners of a round put the lower one's operand on the
 * left, so they get the same bits.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/butterfly.h"
#include "algorithms/parts/rank_tree.h"
#include "model/cost.h"

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const int32_t members = spec->placement->host_count;
    const double bytes = (double) spec->bytes;
    const bool has_extras = 0 != (members & (members - 1));

    if (spec->ordered) {
        return torus_butterfly_cost_whole(&network, TORUS_SWAP, bytes)
               + torus_butterfly_cost(&network, (torus_round_t){TORUS_PAIR_OUT, 0}, bytes, false);
    }
    return torus_cost_rounds(&network, (torus_rounds_t){true, bytes, !has_extras, false})
           + (has_extras ? torus_cost_hop(&network, bytes, network.slowest_rate) : 0)
           + 2 * torus_cost_local_tree(&network, bytes);
}

static int32_t rank_of(const torus_builder_t *builder, int32_t member)
{
    return builder->spec->ordered ? member : torus_leader(builder->placement, member);
}

static void double_up(torus_builder_t *builder, torus_partial_t *partial)
{
    const bool ordered = builder->spec->ordered;
    const int32_t self = ordered ? builder->rank : torus_own_host_number(builder);
    const int32_t members = ordered ? builder->placement->size : builder->placement->host_count;
    const torus_butterfly_t butterfly = torus_butterfly(members, 0);
    const bool paired = self < 2 * butterfly.pairs;

    if (paired && 1 == self % 2) {
        torus_partial_send(builder, partial, rank_of(builder, self - 1));
        torus_partial_replace(builder, partial, rank_of(builder, self - 1));
        return;
    }
    if (paired) {
        torus_partial_merge(builder, partial, rank_of(builder, self + 1), TORUS_ON_THE_RIGHT);
    }
    for (int32_t distance = 1; distance < butterfly.participants; distance *= 2) {
        const int32_t partner =
            torus_butterfly_peer(&butterfly, (torus_round_t){TORUS_SWAP, distance}, self, true);

        torus_partial_send(builder, partial, rank_of(builder, partner));
        torus_partial_merge(builder, partial, rank_of(builder, partner),
                            partner < self ? TORUS_ON_THE_LEFT : TORUS_ON_THE_RIGHT);
    }
    if (paired) {
        torus_partial_send(builder, partial, rank_of(builder, self + 1));
    }
}

static void build(torus_builder_t *builder)
{
    torus_rank_tree_t tree = {.parent = TORUS_NONE};

    if (!builder->spec->ordered) {
        torus_rank_tree_of_host(builder, &tree);
    }
    torus_rank_tree_allreduce(builder, &tree, double_up);
}

const torus_algorithm_t torus_allreduce_doubling = {
    .name = "doubling",
    .pattern = TORUS_ALLREDUCE,
    .scratch = torus_rank_tree_reduce_scratch,
    .estimate = estimate,
    .build = build,
};
