/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "tally.h"

#include <stdio.h>
#include <stdlib.h>

void *torus_must_allocate(size_t count, size_t size)
{
    void *items = calloc(count + 1, size);

    if (NULL == items) {
        fputs("counts: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return items;
}

torus_tally_t torus_tally_begin(torus_shape_t shape, size_t local_eager_limit)
{
    const size_t ranks = (size_t) torus_shape_ranks(shape);

    return (torus_tally_t){.shape = shape,
                           .local_eager_limit = local_eager_limit,
                           .copied = torus_must_allocate((size_t) shape.hosts, sizeof(size_t)),
                           .sent = torus_must_allocate((size_t) shape.hosts, sizeof(size_t)),
                           .talks = torus_must_allocate(ranks * ranks / 8, 1)};
}

void torus_tally_copy(torus_tally_t *tally, int32_t rank, size_t bytes)
{
    tally->copied[rank / tally->shape.ranks_per_host] += bytes;
}

void torus_tally_connection(torus_tally_t *tally, int32_t rank, int32_t peer)
{
    const size_t bit = (size_t) rank * (size_t) torus_shape_ranks(tally->shape) + (size_t) peer;

    if (!torus_is_local(tally->shape, rank, peer)) {
        tally->talks[bit / 8] |= (uint8_t) (1U << bit % 8);
    }
}

void torus_tally_message(torus_tally_t *tally, int32_t from, int32_t to, size_t bytes)
{
    if (torus_is_local(tally->shape, from, to)) {
        /* A letter is copied into the inbox and out. The kernel copies a longer message once. */
        torus_tally_copy(tally, from, bytes <= tally->local_eager_limit ? 2 * bytes : bytes);
        return;
    }
    ++tally->wire_messages;
    tally->sent[from / tally->shape.ranks_per_host] += bytes;
    torus_tally_connection(tally, from, to);
    torus_tally_connection(tally, to, from);
}

torus_counts_t torus_tally_end(torus_tally_t *tally)
{
    const torus_shape_t shape = tally->shape;
    const size_t row = (size_t) shape.ranks_per_host * (size_t) torus_shape_ranks(shape) / 8;
    torus_counts_t counts = {.wire_messages = tally->wire_messages, .chain = tally->chain};

    for (size_t host = 0; host < (size_t) shape.hosts; ++host) {
        size_t connections = 0;

        for (size_t i = 0; i < row; ++i) {
            connections += (size_t) __builtin_popcount(tally->talks[host * row + i]);
        }
        counts.connections = TORUS_MAX(counts.connections, connections);
        counts.copied = TORUS_MAX(counts.copied, tally->copied[host]);
        counts.sent = TORUS_MAX(counts.sent, tally->sent[host]);
    }
    free(tally->copied);
    free(tally->sent);
    free(tally->talks);
    return counts;
}
