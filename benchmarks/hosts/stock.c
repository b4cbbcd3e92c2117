/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "stock.h"

#include <stdlib.h>
#include <string.h>

#include "model/transport.h"

#define SMALL 8
#define LARGE_VECTOR ((size_t) 16 << 20)
#define LARGE_BLOCK 2048 /* 8,192 of them are as long as that vector */
#define KNOMIAL_RADIX 4

/* A message of one round depends on all that its sender received in the rounds before. */
typedef struct torus_rounds {
    torus_tally_t tally;
    int32_t ranks;
    torus_chain_t *before; /* by rank */
    torus_chain_t *after;
} rounds_t;

static void post(rounds_t *rounds, int32_t from, int32_t to, size_t bytes)
{
    const bool is_local = torus_is_local(rounds->tally.shape, from, to);

    torus_tally_message(&rounds->tally, from, to, bytes);
    rounds->after[to] =
        torus_chain_join(rounds->after[to], torus_chain_extend(rounds->before[from], is_local));
}

static void end_round(rounds_t *rounds)
{
    memcpy(rounds->before, rounds->after, (size_t) rounds->ranks * sizeof(torus_chain_t));
}

static void all_copy(rounds_t *rounds, size_t bytes)
{
    for (int32_t rank = 0; rank < rounds->ranks; ++rank) {
        torus_tally_copy(&rounds->tally, rank, bytes);
    }
}

static void all_swap(rounds_t *rounds, int32_t distance, size_t bytes)
{
    for (int32_t rank = 0; rank < rounds->ranks; ++rank) {
        post(rounds, rank, rank ^ distance, bytes);
    }
    end_round(rounds);
}

static void all_shift(rounds_t *rounds, int32_t distance, size_t bytes)
{
    for (int32_t rank = 0; rank < rounds->ranks; ++rank) {
        post(rounds, rank, (rank + distance) % rounds->ranks, bytes);
    }
    end_round(rounds);
}

static void doubling(rounds_t *rounds, size_t block)
{
    for (int32_t distance = 1; distance < rounds->ranks; distance *= 2) {
        all_swap(rounds, distance, (size_t) distance * block);
    }
}

static void reduce_binomial(rounds_t *rounds, size_t bytes)
{
    for (int32_t distance = 1; distance < rounds->ranks; distance *= 2) {
        for (int32_t rank = distance; rank < rounds->ranks; rank += 2 * distance) {
            post(rounds, rank, rank - distance, bytes);
        }
        end_round(rounds);
    }
}

static void bcast_knomial(rounds_t *rounds, size_t bytes)
{
    int32_t span = 1;

    while (span < rounds->ranks) {
        span *= KNOMIAL_RADIX;
    }
    for (; span > 1; span /= KNOMIAL_RADIX) {
        for (int32_t rank = 0; rank < rounds->ranks; rank += span / KNOMIAL_RADIX) {
            if (0 != rank % span) {
                post(rounds, rank - rank % span, rank, bytes);
            }
        }
        end_round(rounds);
    }
}

static void bcast_scatter_allgather(rounds_t *rounds, size_t bytes)
{
    const size_t block = bytes / (size_t) rounds->ranks;

    for (int32_t distance = rounds->ranks / 2; distance > 0; distance /= 2) {
        for (int32_t rank = 0; rank < rounds->ranks; rank += 2 * distance) {
            post(rounds, rank, rank + distance, (size_t) distance * block);
        }
        end_round(rounds);
    }
    doubling(rounds, block);
}

static void allreduce_nonoverlapping(rounds_t *rounds, size_t bytes)
{
    reduce_binomial(rounds, bytes);
    bcast_knomial(rounds, bytes);
}

static void allreduce_rabenseifner(rounds_t *rounds, size_t bytes)
{
    all_copy(rounds, bytes);
    for (int32_t distance = 1; distance < rounds->ranks; distance *= 2) {
        all_swap(rounds, distance, bytes / 2 / (size_t) distance);
    }
    for (int32_t distance = rounds->ranks / 2; distance > 0; distance /= 2) {
        all_swap(rounds, distance, bytes / 2 / (size_t) distance);
    }
}

static void allgather_doubling(rounds_t *rounds, size_t bytes)
{
    all_copy(rounds, bytes);
    doubling(rounds, bytes);
}

/* It rotates all blocks at the start and at the end, and copies what each round has brought. */
static void alltoall_bruck(rounds_t *rounds, size_t bytes)
{
    const size_t all = (size_t) rounds->ranks * bytes;

    all_copy(rounds, 2 * all);
    for (int32_t distance = 1; distance < rounds->ranks; distance *= 2) {
        all_shift(rounds, distance, all / 2);
        all_copy(rounds, all / 2);
    }
}

/* By default it does not limit its requests, so it has one round. */
static void alltoall_linear_sync(rounds_t *rounds, size_t bytes)
{
    all_copy(rounds, bytes);
    for (int32_t from = 0; from < rounds->ranks; ++from) {
        for (int32_t to = 0; to < rounds->ranks; ++to) {
            if (from != to) {
                post(rounds, from, to, bytes);
            }
        }
    }
}

static void barrier_bruck(rounds_t *rounds, size_t bytes)
{
    for (int32_t distance = 1; distance < rounds->ranks; distance *= 2) {
        all_shift(rounds, distance, bytes);
    }
}

const torus_counted_call_t torus_counted_calls[] = {
    {TORUS_COLL_allreduce, SMALL, "nonoverlapping", allreduce_nonoverlapping},
    {TORUS_COLL_allreduce, LARGE_VECTOR, "rabenseifner", allreduce_rabenseifner},
    {TORUS_COLL_bcast, SMALL, "knomial", bcast_knomial},
    {TORUS_COLL_bcast, LARGE_VECTOR, "scatter_allgather", bcast_scatter_allgather},
    {TORUS_COLL_reduce, SMALL, "binomial", reduce_binomial},
    {TORUS_COLL_reduce, LARGE_VECTOR, "binomial", reduce_binomial},
    {TORUS_COLL_allgather, SMALL, "recursive_doubling", allgather_doubling},
    {TORUS_COLL_allgather, LARGE_BLOCK, "recursive_doubling", allgather_doubling},
    {TORUS_COLL_alltoall, SMALL, "modified_bruck", alltoall_bruck},
    {TORUS_COLL_alltoall, LARGE_BLOCK, "linear_sync", alltoall_linear_sync},
    {TORUS_COLL_barrier, 0, "bruck", barrier_bruck},
};
const int32_t torus_counted_call_count = sizeof(torus_counted_calls) / sizeof(*torus_counted_calls);

torus_counts_t torus_count_stock(const torus_counted_call_t *call, torus_shape_t shape)
{
    const int32_t ranks = torus_shape_ranks(shape);
    rounds_t rounds = {torus_tally_begin(shape, torus_tcp.local_eager_limit), ranks,
                       torus_must_allocate((size_t) ranks, sizeof(torus_chain_t)),
                       torus_must_allocate((size_t) ranks, sizeof(torus_chain_t))};

    call->stock(&rounds, call->bytes);
    for (int32_t rank = 0; rank < ranks; ++rank) {
        rounds.tally.chain = torus_chain_join(rounds.tally.chain, rounds.after[rank]);
    }
    free(rounds.before);
    free(rounds.after);
    return torus_tally_end(&rounds.tally);
}
