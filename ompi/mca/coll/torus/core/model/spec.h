/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One collective call, as far as planning it goes: bytes and ranks, with no pointer into the
 * user's data and no MPI type.
 *
 * Data is addressed as blocks of packed bytes. With P ranks, the blocks that a rank has are:
 *
 *     pattern          input                        output
 *     alltoall         P: one for each rank         P: one from each rank
 *     allgather        1                            P
 *     bcast            none                         1, which the root starts with
 *     allreduce        1                            1
 *     reduce           1                            1 at the root
 *     reduce_scatter   P: one for each rank         1
 *     gather           1                            P at the root
 *     scatter          P at the root                1
 *     barrier          none                         none
 *     neighbours       one for each side            one from each side
 *
 * Input is never written, and output never overlaps it in a way that a schedule could notice:
 * whoever runs a call in place sees to that.
 */

#ifndef TORUS_SPEC_H
#define TORUS_SPEC_H

#include "model/transport.h"
#include "topology/grid.h"

typedef enum {
    TORUS_ALLTOALL,
    TORUS_ALLTOALLV, /* alltoall, with a size for each pair */
    TORUS_ALLGATHER,
    TORUS_BCAST,
    TORUS_ALLREDUCE,
    TORUS_REDUCE,
    TORUS_REDUCE_SCATTER,
    TORUS_GATHER,
    TORUS_SCATTER,
    TORUS_BARRIER,
    TORUS_NEIGHBOURS, /* of a grid, with a size for each side of each rank */
    TORUS_PATTERN_COUNT
} torus_pattern_t;

typedef enum {
    TORUS_INPUT,
    TORUS_OUTPUT,
    TORUS_SCRATCH /* one block */
} torus_buffer_t;

typedef struct {
    int32_t from;
    int32_t to;
    size_t bytes;
} torus_transfer_t;

#define TORUS_MAX_RAILS 32
#define TORUS_EVEN_WEIGHT 64

/* How a call uses its rails. It has no padding, and all zero is even. */
typedef struct {
    /* How much more or less of a vector than an even part each carries. */
    int16_t extra[TORUS_MAX_RAILS];
    /* If not 0, a Bcast's last host tells the root when each has ended. */
    int16_t reports_ends;
} torus_rail_weights_t;

/* Whether some link has several cables, and some host several ranks to fill them. */
bool torus_has_parallel_rails(const torus_placement_t *placement);

/* Round the ring: 1 or 2. Two hosts have the same connections either way. */
int32_t torus_rail_ways(const torus_placement_t *placement);

/* Takes NULL as even. */
static inline size_t torus_rail_weight(const torus_rail_weights_t *weights, int32_t rail)
{
    const int weight = TORUS_EVEN_WEIGHT + (NULL == weights ? 0 : weights->extra[rail]);

    return (size_t) weight;
}

/* A spec borrows everything that it points to. */
typedef struct {
    const torus_placement_t *placement;
    const torus_transport_t *transport; /* NULL is torus_tcp */
    torus_pattern_t pattern;
    int32_t root;
    /* Of a block; where blocks differ, of the largest. */
    size_t bytes;
    /* By rank, where the blocks of an allgather, reduce_scatter, gather or scatter differ. */
    const size_t *sizes;
    /*
     * Alltoallv's messages, none empty, sorted by sender and then receiver. An algorithm that
     * does not declare that it needs them all gets by with those of the rank that it plans for.
     * Between neighbours it is the same, but `to` is the sender's side.
     */
    const torus_transfer_t *transfers;
    size_t transfer_count;
    const torus_grid_t *grid; /* of the neighbours */
    /*
     * A reduction cuts only between elements of this size, which is at least 1, and 1 for the other
     * patterns. If it is `bytes`, no block is cut, and the shorter ones may have any size.
     */
    size_t element;
    /*
     * Every element is combined in rank order, over a tree that depends on the number of ranks
     * alone: for an operation that does not commute, or for bits that can be reproduced.
     */
    bool ordered;
    /* For estimates alone: the rates are a guess, and Open MPI's call would have few hops. */
    bool is_wary;
    /* The sender of a block of up to this many bytes never waits for its receiver. 0 is none. */
    size_t eager_limit;
    /* Overrides, in bytes, or 0 to follow the links. */
    size_t window;
    size_t segment;
    const torus_rail_weights_t *rail_weights; /* may be NULL */
    /* Of a spec that differs from this one only in its sizes, to spare the work; or NULL. */
    const struct torus_network *network;
} torus_coll_spec_t;

/* Whether there are several hosts, and one at least has several ranks. */
bool torus_has_shared_hosts(const torus_coll_spec_t *spec);

static inline const torus_transport_t *torus_spec_transport(const torus_coll_spec_t *spec)
{
    return NULL == spec->transport ? &torus_tcp : spec->transport;
}

static inline bool torus_pattern_reduces(torus_pattern_t pattern)
{
    return TORUS_ALLREDUCE == pattern || TORUS_REDUCE == pattern || TORUS_REDUCE_SCATTER == pattern;
}

/* Whether every rank may have a block for every other. */
static inline bool torus_is_exchange(torus_pattern_t pattern)
{
    return TORUS_ALLTOALL == pattern || TORUS_ALLTOALLV == pattern;
}

/* Whether each block of a reduction is one element. */
static inline bool torus_spec_is_uncut(const torus_coll_spec_t *spec)
{
    return torus_pattern_reduces(spec->pattern) && spec->element >= spec->bytes;
}

/* Whether a block of this size goes unpaced. In the other patterns, every rank waits for all. */
static inline bool torus_spec_is_eager(const torus_coll_spec_t *spec, size_t bytes)
{
    const torus_pattern_t pattern = spec->pattern;

    return 0 != spec->eager_limit && bytes <= spec->eager_limit
           && (TORUS_BCAST == pattern || TORUS_REDUCE == pattern || TORUS_GATHER == pattern
               || TORUS_SCATTER == pattern || TORUS_NEIGHBOURS == pattern);
}

/* How many blocks a rank's input or output has, among `size` ranks. Not for neighbours. */
static inline int32_t torus_pattern_blocks(torus_pattern_t pattern, torus_buffer_t buffer,
                                           int32_t size, bool is_root)
{
    const bool is_input = TORUS_INPUT == buffer;

    switch (pattern) {
    case TORUS_ALLGATHER:
        return is_input ? 1 : size;
    case TORUS_BCAST:
        return !is_input;
    case TORUS_ALLREDUCE:
        return 1;
    case TORUS_REDUCE:
        return is_input || is_root;
    case TORUS_REDUCE_SCATTER:
        return is_input ? size : 1;
    case TORUS_GATHER:
        return is_input ? 1 : is_root * size;
    case TORUS_SCATTER:
        return is_input ? is_root * size : 1;
    case TORUS_BARRIER:
        return 0;
    default:
        return size;
    }
}

/* Whether that is one for each rank. */
static inline bool torus_pattern_has_all(torus_pattern_t pattern, torus_buffer_t buffer,
                                         bool is_root)
{
    return 2 == torus_pattern_blocks(pattern, buffer, 2, is_root);
}

/* As torus_pattern_blocks(), for any spec. */
int32_t torus_spec_blocks(const torus_coll_spec_t *spec, int32_t rank, torus_buffer_t buffer);

/* The size of one of them. */
size_t torus_spec_block_size(const torus_coll_spec_t *spec, int32_t rank, torus_buffer_t buffer,
                             int32_t block);

/* The size of the block that belongs to a rank, where a pattern has one for each. */
static inline size_t torus_spec_share(const torus_coll_spec_t *spec, int32_t rank)
{
    return NULL == spec->sizes ? spec->bytes : spec->sizes[rank];
}

/* The sum of those sizes over a range of positions. */
size_t torus_spec_span(const torus_coll_spec_t *spec, torus_range_t positions);

static inline size_t torus_spec_total(const torus_coll_spec_t *spec)
{
    return torus_spec_span(spec, spec->placement->nodes[0].ranks);
}

/* The order of spec->transfers, for qsort. */
int torus_transfer_compare(const void *left, const void *right);

/* The size of an alltoall's message, or of a transfer. */
size_t torus_spec_message(const torus_coll_spec_t *spec, int32_t from, int32_t to);

#endif
