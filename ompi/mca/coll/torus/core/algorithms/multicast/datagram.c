/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/multicast/datagram.h"

enum {
    AT_TAG = 0,
    AT_IDENTITY = 8,
    AT_SERIAL = 16,
    AT_INDEX = 24,
    AT_STRIDE = 28
};

_Static_assert(0 == (TORUS_DATAGRAM_HEADER - AT_IDENTITY) % sizeof(uint64_t),
               "torus_siphash takes a header of whole words");

static void store(uint8_t *bytes, size_t length, uint64_t value)
{
    value = htole64(value);
    memcpy(bytes, &value, length);
}

static uint64_t tag_of(const uint8_t *header, const uint8_t *payload, size_t length,
                       torus_siphash_key_t key)
{
    return torus_siphash(key, header + AT_IDENTITY, TORUS_DATAGRAM_HEADER - AT_IDENTITY, payload,
                         length);
}

void torus_datagram_seal(const torus_datagram_t *datagram, torus_siphash_key_t key,
                         uint8_t header[TORUS_DATAGRAM_HEADER])
{
    store(header + AT_IDENTITY, sizeof(uint64_t), datagram->identity);
    store(header + AT_SERIAL, sizeof(uint64_t), datagram->serial);
    store(header + AT_INDEX, sizeof(uint32_t), datagram->index);
    store(header + AT_STRIDE, sizeof(uint32_t), datagram->stride);
    store(header + AT_TAG, sizeof(uint64_t),
          tag_of(header, datagram->payload, datagram->length, key));
}

/* The tags are compared as one word, so the time does not show how much of a guess was right. */
static bool is_authentic(const uint8_t *bytes, size_t length, torus_siphash_key_t key)
{
    return torus_load_le(bytes + AT_TAG, sizeof(uint64_t))
           == tag_of(bytes, bytes + TORUS_DATAGRAM_HEADER, length - TORUS_DATAGRAM_HEADER, key);
}

bool torus_datagram_parse(const uint8_t *bytes, size_t length, uint64_t identity,
                          torus_siphash_key_t key, torus_datagram_t *datagram)
{
    if (length <= TORUS_DATAGRAM_HEADER
        || identity != torus_load_le(bytes + AT_IDENTITY, sizeof(uint64_t))
        || !is_authentic(bytes, length, key)) {
        return false;
    }
    *datagram =
        (torus_datagram_t){.identity = identity,
                           .serial = torus_load_le(bytes + AT_SERIAL, sizeof(uint64_t)),
                           .index = (uint32_t) torus_load_le(bytes + AT_INDEX, sizeof(uint32_t)),
                           .stride = (uint32_t) torus_load_le(bytes + AT_STRIDE, sizeof(uint32_t)),
                           .payload = bytes + TORUS_DATAGRAM_HEADER,
                           .length = length - TORUS_DATAGRAM_HEADER};
    return 0 != datagram->stride;
}
