/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/multicast/receiver.h"

#include <string.h>

#include "algorithms/multicast/datagram.h"

/* Datagrams read at once beyond a window. The limit keeps a flood from blocking other work. */
#define MAX_STRAYS 64

enum {
    MISSING,
    ASKED,
    PRESENT
};

void torus_receiver_fill(torus_receiver_t *receiver, const torus_payload_t *payload,
                         torus_chunks_t chunks)
{
    memset(&receiver->states[chunks.first], PRESENT, chunks.count);
    while (receiver->have < payload->count && PRESENT == receiver->states[receiver->have]) {
        ++receiver->have;
    }
}

static bool take(torus_receiver_t *receiver, const torus_payload_t *payload,
                 const torus_datagram_t *datagram)
{
    const torus_chunks_t chunk = {datagram->index, 1};

    if (chunk.first >= payload->count || datagram->length != torus_payload_length(payload, chunk)
        || MISSING != receiver->states[chunk.first]) {
        return false;
    }
    memcpy(torus_payload_at(payload, chunk.first), datagram->payload, datagram->length);
    torus_receiver_fill(receiver, payload, chunk);
    receiver->passed = TORUS_MAX(receiver->passed, chunk.first + 1);
    receiver->stride = datagram->stride;
    return true;
}

/* The length comes first, so that a forgery costs no more to check than a real datagram. */
static bool is_of_group(const torus_group_t *group, const uint8_t *bytes, size_t length,
                        torus_datagram_t *datagram)
{
    return length <= TORUS_DATAGRAM_HEADER + group->terms.chunk
           && torus_datagram_parse(bytes, length, group->identity, group->key, datagram);
}

bool torus_receiver_listen(torus_receiver_t *receiver, const torus_group_t *group,
                           const torus_payload_t *payload)
{
    uint32_t budget = group->terms.max_window + MAX_STRAYS;
    const uint8_t *bytes = NULL;
    size_t length = 0;
    bool heard = false;

    while (0 != budget-- && receiver->have < payload->count && !receiver->overtaken
           && group->medium->peek(group->context, &bytes, &length)) {
        torus_datagram_t datagram;

        if (is_of_group(group, bytes, length, &datagram)) {
            heard |= datagram.serial == group->serial && take(receiver, payload, &datagram);
            receiver->overtaken = datagram.serial > group->serial;
        }
        if (!receiver->overtaken) {
            group->medium->pop(group->context);
        }
    }
    return heard;
}

torus_chunks_t torus_receiver_ask(torus_receiver_t *receiver, uint32_t maximum)
{
    uint8_t *states = receiver->states;

    while (receiver->checked < receiver->passed && MISSING != states[receiver->checked]) {
        ++receiver->checked;
    }
    torus_chunks_t chunks = {receiver->checked, 0};

    while (receiver->checked < receiver->passed && MISSING == states[receiver->checked]
           && chunks.count < maximum) {
        states[receiver->checked++] = ASKED;
        ++chunks.count;
    }
    receiver->asked += chunks.count;
    return chunks;
}
