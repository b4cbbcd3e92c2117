/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/thresholds.h"

#include "base/arithmetic.h"
#include "model/cost.h"
#include "select/findings.h"

/* What a tree's first round may take for one slot of each rank. */
#define MAX_TREE_BYTES ((size_t) 1 << 20)

/* A list may hold this many messages, or this many for each rank if that is more. */
#define MAX_LISTED 65536
#define MAX_LISTED_PER_RANK 64

extern const torus_algorithm_t torus_allgather_bruck, torus_alltoallv_direct,
    torus_alltoallv_phases, torus_alltoallv_shift, torus_bcast_binomial, torus_gather_binomial,
    torus_gather_direct, torus_neighbours_direct, torus_scatter_binomial, torus_scatter_direct;

/* In the v forms of Gather and Scatter, programs expect a rank to wait only for the root. */
torus_routes_t torus_first_round_routes(torus_collective_t collective)
{
    const torus_collective_info_t *info = &torus_collectives[collective];

    switch (info->pattern) {
    case TORUS_BCAST:
        return (torus_routes_t){&torus_bcast_binomial, NULL};
    case TORUS_ALLGATHER:
        return (torus_routes_t){info->varies ? &torus_allgather_bruck : NULL, NULL};
    case TORUS_GATHER:
        return (torus_routes_t){info->varies ? NULL : &torus_gather_binomial, &torus_gather_direct};
    case TORUS_SCATTER:
        return (torus_routes_t){info->varies ? NULL : &torus_scatter_binomial,
                                &torus_scatter_direct};
    case TORUS_ALLTOALLV:
        return (torus_routes_t){NULL, &torus_alltoallv_direct};
    case TORUS_NEIGHBOURS:
        return (torus_routes_t){NULL, &torus_neighbours_direct};
    default:
        return (torus_routes_t){NULL, NULL};
    }
}

size_t torus_inline_capacity(const torus_coll_spec_t *spec, const torus_settings_t *settings,
                             bool is_tree)
{
    const torus_placement_t *placement = spec->placement;
    const bool passes_within_hosts =
        TORUS_BCAST == spec->pattern && placement->host_count < placement->size;
    size_t slots = TORUS_BCAST == spec->pattern ? 1 : (size_t) placement->size;
    size_t bytes = (passes_within_hosts ? settings->transport.letter_limit
                                        : torus_eager_fragment(&settings->transport))
                   - TORUS_SLOT_HEADER;

    slots = TORUS_NEIGHBOURS == spec->pattern ? (size_t) TORUS_MAX(spec->grid->sides, 1) : slots;
    bytes = TORUS_MIN(bytes, settings->scratch / 4 / slots);
    bytes = is_tree ? TORUS_MIN(bytes, MAX_TREE_BYTES / slots) : bytes;
    /* Then every slot has room for the longest block, as on a tree. */
    if (0 != settings->transport.needs_room) {
        bytes = TORUS_MIN(bytes, TORUS_MAX(MAX_TREE_BYTES / slots, TORUS_MIN_PACED));
    }
    bytes = 0 == spec->window ? bytes : TORUS_MIN(bytes, spec->window / (size_t) placement->size);
    return 0 == spec->segment ? bytes : TORUS_MIN(bytes, spec->segment);
}

size_t torus_unpaced_limit(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const double bytes = torus_unpaced_block(&network);

    return bytes < (double) (SIZE_MAX / 2) ? TORUS_MAX((size_t) bytes, TORUS_MIN_PACED) : SIZE_MAX;
}

/* Between two hosts there is little to choose, and usually no port that could overflow. */
double torus_learning_load(const torus_settings_t *settings, torus_collective_t collective,
                           const torus_placement_t *placement)
{
    const torus_pattern_t pattern = torus_collectives[collective].pattern;
    const bool is_exchange = torus_is_exchange(pattern) || TORUS_NEIGHBOURS == pattern;
    const torus_coll_spec_t spec = {.placement = placement,
                                    .transport = &settings->transport,
                                    .pattern = is_exchange ? TORUS_ALLTOALL : pattern,
                                    .bytes = 1,
                                    .element = 1};
    const bool learns = TORUS_LEARN_AUTO == settings->learn
                            ? placement->node_count > 3 || torus_network_of(&spec).has_queues
                            : TORUS_LEARN_ON == settings->learn;

    return learns && 0 == settings->window && 0 == settings->segment ? torus_shared_load(&spec) : 0;
}

bool torus_traffic_can_be_listed(const torus_traffic_t *traffic, int32_t ranks)
{
    return traffic->count <= TORUS_MAX(MAX_LISTED, MAX_LISTED_PER_RANK * (uint64_t) ranks);
}

static double estimate(const torus_coll_spec_t *like, torus_pattern_t pattern, size_t bytes)
{
    torus_coll_spec_t spec = *like;

    spec.pattern = pattern;
    spec.bytes = bytes;
    return (TORUS_ALLTOALLV == pattern ? &torus_alltoallv_shift : torus_algorithm_choose(&spec))
        ->estimate(&spec);
}

bool torus_listing_pays(const torus_coll_spec_t *spec, const torus_traffic_t *traffic, double runs)
{
    const double ranks = spec->placement->size;
    const double density = (double) traffic->count / (ranks * (ranks - 1));
    /* A phase has one flow for each of k parallel cables, and hashing leaves some of those idle. */
    const double hashing = 2 - 1.0 / torus_network_of(spec).max_cables;
    const size_t part =
        torus_divide_up(traffic->count * sizeof(torus_transfer_t), (size_t) spec->placement->size);
    const double gathering =
        estimate(spec, TORUS_ALLGATHER, sizeof(size_t)) + estimate(spec, TORUS_ALLGATHER, part);

    return torus_traffic_can_be_listed(traffic, spec->placement->size)
           && gathering / runs
                      + hashing * density
                            * estimate(spec, TORUS_ALLTOALLV, traffic->bytes / traffic->count)
                  < estimate(spec, TORUS_ALLTOALLV, traffic->largest);
}
