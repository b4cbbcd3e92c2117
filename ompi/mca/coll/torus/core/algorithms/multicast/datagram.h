/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A datagram carries one chunk of a transfer. Numbers are little-endian:
 *
 *     0     8          16       24      28       32
 *     | tag | identity | serial | index | stride | payload...
 *
 * The tag is the SipHash of all that follows it, and so of the length too, under the group's key.
 */

#ifndef TORUS_DATAGRAM_H
#define TORUS_DATAGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "algorithms/multicast/siphash.h"

#define TORUS_DATAGRAM_HEADER 32

/* What IPv4 and UDP add to a datagram, and what Ethernet adds to that. */
#define TORUS_PACKET_HEADERS 28
#define TORUS_FRAME_HEADER 14

typedef struct {
    uint64_t identity; /* of the group */
    uint64_t serial;   /* of the transfer, in the group; too wide to wrap, so replays stay stale */
    uint32_t index;    /* of the chunk, in the transfer */
    uint32_t stride;   /* receivers report whenever they pass a multiple of this; never 0 */
    const uint8_t *payload;
    size_t length; /* never 0 */
} torus_datagram_t;

/* Writes the header that goes before the payload. */
void torus_datagram_seal(const torus_datagram_t *datagram, torus_siphash_key_t key,
                         uint8_t header[TORUS_DATAGRAM_HEADER]);

/* Whether any bytes are an authentic datagram of that group. Its payload points into them. */
bool torus_datagram_parse(const uint8_t *bytes, size_t length, uint64_t identity,
                          torus_siphash_key_t key, torus_datagram_t *datagram);

#endif
