/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The state of a multicast group that a rank keeps between transfers, and a transfer's payload. */

#ifndef TORUS_GROUP_H
#define TORUS_GROUP_H

#include <sys/uio.h>

#include "algorithms/multicast/siphash.h"
#include "algorithms/multicast/terms.h"
#include "base/arithmetic.h"

/* Where datagrams travel. It may lose, repeat, reorder and forge them. Nothing here waits. */
typedef struct {
    /*
     * Takes two parts for each datagram, of which only the last may be shorter than the first.
     * Returns how many have gone, or are lost; the others can be tried again.
     */
    uint32_t (*send)(void *context, struct iovec *parts, uint32_t count);
    /* Shows the oldest datagram that has arrived, if any, until it is popped. */
    bool (*peek)(void *context, const uint8_t **bytes, size_t *length);
    void (*pop)(void *context);
} torus_medium_t;

/* A count of chunks, and of those among them whose datagram never arrived. */
typedef struct {
    uint64_t chunks;
    uint64_t lost;
} torus_loss_count_t;

typedef struct {
    const torus_medium_t *medium; /* only senders and listeners use it */
    void *context;
    uint64_t identity;       /* public: every datagram shows it */
    torus_siphash_key_t key; /* secret: it never travels on the medium */
    torus_multicast_params_t terms;
    uint64_t serial;           /* of the latest transfer */
    uint32_t window;           /* starts as terms.first_window */
    torus_loss_count_t passed; /* as a sender, since the window was last adjusted */
    torus_loss_count_t heard;  /* as a listener; the owner resets it */
} torus_group_t;

/* A transfer's bytes, as chunks. */
typedef struct {
    uint8_t *bytes;
    size_t length;
    size_t chunk;
    uint32_t count;
} torus_payload_t;

typedef struct {
    uint32_t first;
    uint32_t count;
} torus_chunks_t;

static inline uint8_t *torus_payload_at(const torus_payload_t *payload, uint32_t index)
{
    return payload->bytes + index * payload->chunk;
}

static inline size_t torus_payload_length(const torus_payload_t *payload, torus_chunks_t chunks)
{
    return TORUS_MIN(chunks.count * payload->chunk,
                     payload->length - chunks.first * payload->chunk);
}

#endif
