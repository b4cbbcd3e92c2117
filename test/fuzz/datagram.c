/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A receiver takes only authentic datagrams of its own transfer, and writes each to its own chunk.
 * An input is tried as it is, and again with a right identity and tag, which no fuzzer finds.
 */

#include <stdlib.h>
#include <string.h>

#include "algorithms/multicast/datagram.h"
#include "algorithms/multicast/receiver.h"
#include "require.h"

#define IDENTITY UINT64_C(0x6d6d6d6d6d6d6d6d)
#define SERIAL 7
#define CHUNK 40
#define CHUNKS 5
#define LENGTH (CHUNK * CHUNKS - 3)

static const torus_siphash_key_t key = {1, 2};

typedef struct {
    const uint8_t *bytes; /* NULL once it is popped */
    size_t length;
} arrival_t;

static bool peek(void *context, const uint8_t **bytes, size_t *length)
{
    const arrival_t *arrival = context;

    *bytes = arrival->bytes;
    *length = arrival->length;
    return NULL != arrival->bytes;
}

static void pop(void *context)
{
    ((arrival_t *) context)->bytes = NULL;
}

static void check_parser(const uint8_t *bytes, const torus_datagram_t *datagram, size_t length)
{
    uint8_t header[TORUS_DATAGRAM_HEADER];

    assert(0 != datagram->length && 0 != datagram->stride);
    assert(datagram->payload + datagram->length == bytes + length);
    torus_datagram_seal(datagram, key, header);
    assert(0 == memcmp(header, bytes, sizeof(header)));
}

static bool deliver(const uint8_t *bytes, size_t length)
{
    static const torus_medium_t medium = {.peek = peek, .pop = pop};
    uint8_t data[LENGTH] = {0};
    uint8_t expected[LENGTH] = {0};
    uint8_t states[CHUNKS] = {0};
    arrival_t arrival = {bytes, length};
    const torus_group_t group = {&medium, &arrival,         IDENTITY,
                                 key,     {.chunk = CHUNK}, .serial = SERIAL};
    const torus_payload_t payload = {data, LENGTH, CHUNK, CHUNKS};
    torus_receiver_t receiver = {.states = states};
    torus_datagram_t datagram = {0};
    const bool authentic = torus_datagram_parse(bytes, length, IDENTITY, key, &datagram);
    const bool fits = authentic && SERIAL == datagram.serial && datagram.index < CHUNKS
                      && datagram.length == (CHUNKS - 1 == datagram.index ? LENGTH % CHUNK : CHUNK);
    const bool taken = torus_receiver_listen(&receiver, &group, &payload);

    if (authentic) {
        check_parser(bytes, &datagram, length);
    }
    if (fits) {
        memcpy(&expected[(size_t) datagram.index * CHUNK], datagram.payload, datagram.length);
    }
    assert(taken == fits && 0 == memcmp(data, expected, LENGTH));
    assert(receiver.passed == (fits ? datagram.index + 1 : 0));
    assert(receiver.stride == (fits ? datagram.stride : 0));
    assert(receiver.overtaken
           == (authentic && datagram.serial > SERIAL && datagram.length <= CHUNK));
    assert(receiver.overtaken == (NULL != arrival.bytes));
    return authentic;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct {
        uint64_t serial;
        uint32_t index;
        uint32_t stride;
    } fields;

    deliver(data, size);
    if (size <= TORUS_DATAGRAM_HEADER) {
        return 0;
    }
    uint8_t *sealed = malloc(size);
    assert(NULL != sealed);
    memcpy(sealed, data, size);
    memcpy(&fields, data + TORUS_DATAGRAM_HEADER - sizeof(fields), sizeof(fields));

    const torus_datagram_t datagram = {IDENTITY,
                                       fields.serial,
                                       fields.index,
                                       fields.stride,
                                       data + TORUS_DATAGRAM_HEADER,
                                       size - TORUS_DATAGRAM_HEADER};
    torus_datagram_seal(&datagram, (torus_siphash_key_t){key.k1, key.k0}, sealed);
    const bool is_fooled = deliver(sealed, size);
    assert(!is_fooled);

    torus_datagram_seal(&datagram, key, sealed);
    const bool authentic = deliver(sealed, size);
    assert(authentic == (0 != datagram.stride));

    /* The input's own tag says which bit to damage. */
    sealed[(size_t) (data[0] | data[1] << 8) % size] ^= (uint8_t) (1 << data[2] % 8);
    const bool survives = deliver(sealed, size);
    assert(!survives);
    free(sealed);
    return 0;
}
