/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/multicast/sender.h"

#include "algorithms/multicast/datagram.h"

/* A full queue drops a large part of a window. A smaller window would not cure lighter loss. */
#define CONGESTED_ONE_IN 5
#define GROWTH_ONE_IN 8

/* The seconds after which datagrams that the medium will not take count as lost. */
#define MAX_REFUSAL 1.0

void torus_sender_learn(torus_sender_t *sender, torus_group_t *group, uint32_t confirmed,
                        uint32_t lost)
{
    torus_loss_count_t *passed = &group->passed;

    passed->chunks += confirmed - sender->confirmed;
    passed->lost += lost - sender->lost;
    sender->confirmed = confirmed;
    sender->lost = lost;
    if (passed->chunks < group->window) {
        return;
    }
    const uint32_t window = CONGESTED_ONE_IN * passed->lost > passed->chunks
                                ? group->window / 2
                                : group->window + group->window / GROWTH_ONE_IN + 1;

    group->window =
        (uint32_t) torus_clamp(window, group->terms.min_window, group->terms.max_window);
    *passed = (torus_loss_count_t){0};
}

static uint32_t send_batch(const torus_group_t *group, const torus_payload_t *payload,
                           torus_chunks_t chunks, uint32_t stride)
{
    uint8_t headers[TORUS_MAX_BATCH][TORUS_DATAGRAM_HEADER];
    struct iovec parts[2 * TORUS_MAX_BATCH];

    for (size_t i = 0; i < chunks.count; ++i) {
        const uint32_t index = chunks.first + (uint32_t) i;
        const torus_datagram_t datagram = {
            .identity = group->identity,
            .serial = group->serial,
            .index = index,
            .stride = stride,
            .payload = torus_payload_at(payload, index),
            .length = torus_payload_length(payload, (torus_chunks_t){index, 1})};

        torus_datagram_seal(&datagram, group->key, headers[i]);
        parts[2 * i] = (struct iovec){headers[i], TORUS_DATAGRAM_HEADER};
        parts[2 * i + 1] = (struct iovec){torus_payload_at(payload, index), datagram.length};
    }
    return group->medium->send(group->context, parts, chunks.count);
}

/* How many of the offered chunks count as sent. After a long refusal all do, and get repaired. */
static uint32_t chunks_done(torus_sender_t *sender, uint32_t offered, uint32_t taken, double now)
{
    if (!sender->is_refused) {
        sender->refused_since = now;
    }
    sender->is_refused = 0 == taken;
    return sender->is_refused && now - sender->refused_since > MAX_REFUSAL ? offered : taken;
}

void torus_sender_advance(torus_sender_t *sender, const torus_group_t *group,
                          const torus_payload_t *payload, uint32_t ready, double now)
{
    const torus_multicast_params_t *terms = &group->terms;
    const uint32_t end = TORUS_MIN(ready, sender->confirmed + group->window);
    const uint32_t stride = torus_multicast_stride(group->window);

    sender->busy_until = TORUS_MAX(sender->busy_until, now);
    while (sender->sent < end && sender->busy_until <= now + terms->burst) {
        const torus_chunks_t chunks = {sender->sent, TORUS_MIN(end - sender->sent, terms->batch)};
        const uint32_t gone =
            chunks_done(sender, chunks.count, send_batch(group, payload, chunks, stride), now);

        sender->sent += gone;
        sender->busy_until += gone * torus_multicast_pace(terms, payload->chunk, stride);
        if (gone < chunks.count) {
            return;
        }
    }
}
