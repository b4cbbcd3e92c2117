/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "multicast/datagram.h"

#include <endian.h>
#include <string.h>

#include "topology/hash.h"

#define WORD sizeof(uint64_t)

/* Independent sums, so that their multiplications overlap. */
#define LANES 4

enum {
    AT_CHECKSUM = 0,
    AT_IDENTITY = 8,
    AT_SERIAL = 16,
    AT_INDEX = 20,
    AT_STRIDE = 24
};

static uint64_t load(const uint8_t *bytes, size_t length)
{
    uint64_t value = 0;

    memcpy(&value, bytes, length);
    return le64toh(value);
}

static void store(uint8_t *bytes, size_t length, uint64_t value)
{
    value = htole64(value);
    memcpy(bytes, &value, length);
}

/* One-to-one in each argument, so damage within one word always changes the checksum. */
static uint64_t absorb(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 32;
}

static uint64_t checksum(const torus_datagram_t *datagram)
{
    uint64_t lanes[LANES] = {datagram->identity, datagram->serial, datagram->index,
                             datagram->stride};
    uint64_t sum = torus_hash_word(TORUS_HASH_START, datagram->length);
    const uint8_t *bytes = datagram->payload;
    size_t left = datagram->length;

    for (int lane = 0; lane < LANES; ++lane) {
        lanes[lane] = absorb(sum, lanes[lane]);
    }
    for (; left >= LANES * WORD; left -= LANES * WORD, bytes += LANES * WORD) {
        lanes[0] = absorb(lanes[0], load(bytes, WORD));
        lanes[1] = absorb(lanes[1], load(bytes + WORD, WORD));
        lanes[2] = absorb(lanes[2], load(bytes + 2 * WORD, WORD));
        lanes[3] = absorb(lanes[3], load(bytes + 3 * WORD, WORD));
    }
    for (; left >= WORD; left -= WORD, bytes += WORD) {
        sum = absorb(sum, load(bytes, WORD));
    }
    sum = absorb(sum, load(bytes, left));
    for (int lane = 0; lane < LANES; ++lane) {
        sum = absorb(sum, lanes[lane]);
    }
    return sum;
}

void torus_datagram_seal(const torus_datagram_t *datagram, uint8_t header[TORUS_DATAGRAM_HEADER])
{
    store(header + AT_CHECKSUM, WORD, checksum(datagram));
    store(header + AT_IDENTITY, WORD, datagram->identity);
    store(header + AT_SERIAL, sizeof(uint32_t), datagram->serial);
    store(header + AT_INDEX, sizeof(uint32_t), datagram->index);
    store(header + AT_STRIDE, sizeof(uint32_t), datagram->stride);
}

bool torus_datagram_parse(const uint8_t *bytes, size_t length, uint64_t identity,
                          torus_datagram_t *datagram)
{
    if (length <= TORUS_DATAGRAM_HEADER || identity != load(bytes + AT_IDENTITY, WORD)) {
        return false;
    }
    *datagram = (torus_datagram_t){.identity = identity,
                                   .serial = (uint32_t) load(bytes + AT_SERIAL, sizeof(uint32_t)),
                                   .index = (uint32_t) load(bytes + AT_INDEX, sizeof(uint32_t)),
                                   .stride = (uint32_t) load(bytes + AT_STRIDE, sizeof(uint32_t)),
                                   .payload = bytes + TORUS_DATAGRAM_HEADER,
                                   .length = length - TORUS_DATAGRAM_HEADER};
    return 0 != datagram->stride && checksum(datagram) == load(bytes + AT_CHECKSUM, WORD);
}
