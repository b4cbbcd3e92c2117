/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "select/thresholds.h"

#include "base/arithmetic.h"
#include "model/loads.h"

/* Below about two packets on the busiest link, neither its rate nor its buffer matters. */
#define MIN_LEARNT_LOAD 3000.0

/* Among more ranks, a trial of tiny blocks is not worth the connection to each that it opens. */
#define MANY_RANKS 512

/* A message this small is mostly headers, and a credit for it would cost as much again. */
#define MIN_PACED 256

/* Where the file gives no buffers, they may be this many times smaller than assumed. */
#define ASSUMED_TO_SHALLOW 8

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
    size_t bytes = (passes_within_hosts ? settings->transport.local_eager_limit
                                        : settings->transport.eager_limit)
                   - TORUS_SLOT_HEADER;

    slots = TORUS_NEIGHBOURS == spec->pattern ? (size_t) TORUS_MAX(spec->grid->sides, 1) : slots;
    bytes = TORUS_MIN(bytes, settings->scratch / 4 / slots);
    bytes = is_tree ? TORUS_MIN(bytes, MAX_TREE_BYTES / slots) : bytes;
    bytes = 0 == spec->window ? bytes : TORUS_MIN(bytes, spec->window / (size_t) placement->size);
    return 0 == spec->segment ? bytes : TORUS_MIN(bytes, spec->segment);
}

static bool learns(const torus_settings_t *settings, const torus_placement_t *placement)
{
    return placement->host_count > 1 && 0 == settings->window && 0 == settings->segment
           && (TORUS_LEARN_AUTO == settings->learn
                   ? !placement->has_rates || !placement->has_buffers
                   : TORUS_LEARN_ON == settings->learn);
}

size_t torus_unpaced_limit(const torus_coll_spec_t *spec, const torus_settings_t *settings)
{
    const torus_placement_t *placement = spec->placement;
    const torus_network_t network = torus_network_of(spec);
    size_t bytes = network.min_window;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement); ++link) {
        const size_t pairs =
            (size_t) torus_pairs_across(placement, torus_link_node(placement, link));

        if (0 != pairs && torus_link_queues(placement, link)) {
            bytes = TORUS_MIN(bytes, torus_network_window(&network, link) / pairs);
        }
    }
    if (learns(settings, placement) && !placement->has_buffers) {
        bytes /= ASSUMED_TO_SHALLOW;
    }
    return TORUS_MAX(bytes, MIN_PACED);
}

/*
 * A trial makes all ranks wait for each other. So none is made where a rank cannot tell that the
 * others make it too, nor where a sender may count on returning early.
 */
size_t torus_learning_threshold(const torus_settings_t *settings, torus_collective_t collective,
                                const torus_placement_t *placement)
{
    const torus_pattern_t pattern = torus_collectives[collective].pattern;
    const torus_coll_spec_t spec = {.placement = placement,
                                    .transport = &settings->transport,
                                    .pattern =
                                        TORUS_ALLTOALLV == pattern ? TORUS_ALLTOALL : pattern,
                                    .bytes = 1,
                                    .element = 1};
    int32_t link = TORUS_NONE;

    if (!learns(settings, placement) || TORUS_GATHER == pattern || TORUS_NEIGHBOURS == pattern
        || TORUS_COLL_scatterv == collective) {
        return SIZE_MAX;
    }
    if (TORUS_BCAST == pattern || TORUS_REDUCE == pattern || TORUS_SCATTER == pattern) {
        return settings->transport.eager_limit + 1;
    }
    torus_link_bound(&spec, &link);
    if (TORUS_NONE == link) {
        return SIZE_MAX;
    }
    const size_t bytes = (size_t) (MIN_LEARNT_LOAD / torus_link_load(&spec, link)) + 1;

    return placement->size > MANY_RANKS ? TORUS_MAX(bytes, MIN_PACED) : bytes;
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
    const size_t part =
        torus_divide_up(traffic->count * sizeof(torus_transfer_t), (size_t) spec->placement->size);
    const double gathering =
        estimate(spec, TORUS_ALLGATHER, sizeof(size_t)) + estimate(spec, TORUS_ALLGATHER, part);

    return torus_traffic_can_be_listed(traffic, spec->placement->size)
           && gathering / runs
                      + density * estimate(spec, TORUS_ALLTOALLV, traffic->bytes / traffic->count)
                  < estimate(spec, TORUS_ALLTOALLV, traffic->largest);
}
