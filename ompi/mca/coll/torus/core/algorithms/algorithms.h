/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The table of algorithms, which drives selection, the MCA parameters and the tests. */

#ifndef TORUS_ALGORITHMS_H
#define TORUS_ALGORITHMS_H

#include "schedule/schedule.h"

struct torus_builder;

typedef struct {
    const char *name;
    torus_pattern_t pattern;
    /* It needs every rank's sizes or transfers, not just those that MPI gives the rank. */
    bool needs_all_sizes;
    /* It combines operands otherwise than over the tree of an ordered spec. */
    bool reorders;
    /* It holds the links to their windows, but for eager blocks. */
    bool is_paced;
    /* It is not paced, but sends less far ahead the smaller the windows are. */
    bool follows_window;
    /* Every other rank sends to the root, where in a tree only its children would. */
    bool converges;
    /* It adds all sends to one peer before those to the next, and not in the order of their data.
     */
    bool sends_peer_by_peer;
    /* It cuts a vector by the spec's rail_weights, and its schedules say where each rail ends. */
    bool has_rails;
    /* NULL means always. */
    bool (*applies)(const torus_coll_spec_t *spec);
    /* Seconds. Like applies, it gives the same answer on every rank. */
    double (*estimate)(const torus_coll_spec_t *spec);
    /* The most scratch memory that any rank takes, before alignment. NULL means none. */
    size_t (*scratch)(const torus_coll_spec_t *spec);
    /* The segment that it cuts a message into. NULL if that follows the window alone. */
    size_t (*segment)(const torus_coll_spec_t *spec);
    void (*build)(struct torus_builder *builder);
} torus_algorithm_t;

/* Within a pattern, the order gives the numbers of its MCA enum: add new rows after the others. */
// clang-format off
#define TORUS_FOR_EACH_ALGORITHM(row) \
    row(alltoall_phases) \
    row(alltoall_shift) \
    row(alltoall_bruck) \
    row(alltoall_by_host) \
    row(alltoall_pairwise) \
    row(alltoall_direct) \
    row(alltoall_lanes) \
    row(alltoallv_phases) \
    row(alltoallv_shift) \
    row(alltoallv_direct) \
    row(allgather_ring) \
    row(allgather_nested_rings) \
    row(allgather_bruck) \
    row(allgather_rails) \
    row(bcast_chain) \
    row(bcast_binary_tree) \
    row(bcast_binomial) \
    row(bcast_direct) \
    row(bcast_rails) \
    row(allreduce_ring) \
    row(allreduce_nested_rings) \
    row(allreduce_doubling) \
    row(allreduce_binomial) \
    row(allreduce_halving) \
    row(allreduce_rails) \
    row(reduce_chain) \
    row(reduce_binary_tree) \
    row(reduce_binomial) \
    row(reduce_halving) \
    row(reduce_direct) \
    row(reduce_rails) \
    row(reduce_scatter_ring) \
    row(reduce_scatter_nested_rings) \
    row(reduce_scatter_binomial) \
    row(reduce_scatter_halving) \
    row(reduce_scatter_rails) \
    row(gather_direct) \
    row(gather_binomial) \
    row(scatter_direct) \
    row(scatter_binomial) \
    row(barrier_dissemination) \
    row(neighbours_direct)
// clang-format on

/* Code that needs one algorithm names its object, such as torus_reduce_binomial. */
#define TORUS_DECLARE_ALGORITHM(name) extern const torus_algorithm_t torus_##name;
TORUS_FOR_EACH_ALGORITHM(TORUS_DECLARE_ALGORITHM)

extern const torus_algorithm_t *const torus_algorithms[];
extern const int32_t torus_algorithm_count;

static inline bool torus_algorithm_has_window(const torus_algorithm_t *algorithm)
{
    return NULL != algorithm && (algorithm->is_paced || algorithm->follows_window);
}

bool torus_algorithm_applies(const torus_algorithm_t *algorithm, const torus_coll_spec_t *spec);

/* For names that users type. NULL if the pattern has no algorithm of that name. */
const torus_algorithm_t *torus_algorithm_find(torus_pattern_t pattern, const char *name);

/* The one with the least estimate. Every spec has one. */
const torus_algorithm_t *torus_algorithm_choose(const torus_coll_spec_t *spec);

/* A pure function. The algorithm must apply; the caller frees *schedule. */
torus_status_t torus_plan(const torus_algorithm_t *algorithm, const torus_coll_spec_t *spec,
                          int32_t rank, torus_schedule_t **schedule);

#endif
