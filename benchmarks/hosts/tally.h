/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What one call costs, counted by the same rules for torus's schedules and for tuned's patterns. */

#ifndef TORUS_COUNTS_TALLY_H
#define TORUS_COUNTS_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arithmetic.h"

/* Both are powers of two, and ranks are numbered host by host. */
typedef struct {
    int32_t hosts;
    int32_t ranks_per_host;
} torus_shape_t;

/* The most messages of each kind on any chain, where each is sent after the one before arrived. */
typedef struct {
    uint32_t wire;
    uint32_t local;
} torus_chain_t;

typedef struct {
    size_t copied; /* bytes, within the busiest host */
    size_t sent;   /* bytes, on the wire by the busiest host */
    size_t wire_messages;
    size_t connections; /* of the host that has the most */
    torus_chain_t chain;
} torus_counts_t;

typedef struct {
    torus_shape_t shape;
    size_t local_eager_limit;
    size_t *copied; /* by host */
    size_t *sent;   /* likewise */
    uint8_t *talks; /* a bit for each rank and peer on another host */
    size_t wire_messages;
    torus_chain_t chain;
} torus_tally_t;

static inline int32_t torus_shape_ranks(torus_shape_t shape)
{
    return shape.hosts * shape.ranks_per_host;
}

static inline bool torus_is_local(torus_shape_t shape, int32_t from, int32_t to)
{
    return (from ^ to) < shape.ranks_per_host;
}

static inline torus_chain_t torus_chain_join(torus_chain_t a, torus_chain_t b)
{
    return (torus_chain_t){TORUS_MAX(a.wire, b.wire), TORUS_MAX(a.local, b.local)};
}

static inline torus_chain_t torus_chain_extend(torus_chain_t chain, bool is_local)
{
    return (torus_chain_t){chain.wire + !is_local, chain.local + is_local};
}

/* Like calloc, but ends the program if memory runs out. */
void *torus_must_allocate(size_t count, size_t size);

torus_tally_t torus_tally_begin(torus_shape_t shape, size_t local_eager_limit);
void torus_tally_copy(torus_tally_t *tally, int32_t rank, size_t bytes);
void torus_tally_connection(torus_tally_t *tally, int32_t rank, int32_t peer);
void torus_tally_message(torus_tally_t *tally, int32_t from, int32_t to, size_t bytes);

/* Frees the tally. */
torus_counts_t torus_tally_end(torus_tally_t *tally);

#endif
