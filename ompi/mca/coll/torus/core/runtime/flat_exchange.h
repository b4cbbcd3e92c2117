/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The flat run of a first round in which this rank passes no slot on. It needs no steps, so
 * its blocks may have any small sizes. The buffers may overlap. Each function returns false, with
 * the output untouched, if the host has yet to run the call as an operation.
 */

#ifndef TORUS_FLAT_EXCHANGE_H
#define TORUS_FLAT_EXCHANGE_H

#include "base/arithmetic.h"
#include "runtime/flat_run.h"
#include "runtime/learning.h"
#include "runtime/slots.h"

/* One rank's part. A buffer has a block for every rank, or else just the rank's own. */
typedef struct {
    torus_flat_buffer_t input;
    torus_flat_buffer_t output;
    int32_t rank;
    int32_t size;
    bool sends_to_all;
    bool hears_from_all;
    bool sends_empty; /* an empty block has a message too */
} torus_exchange_t;

TORUS_INLINE bool torus_flat_send_slot(torus_flat_run_t *run, int32_t peer, char *slot,
                                       const char *block, size_t bytes, unsigned flags,
                                       bool is_last)
{
    const uint64_t header = torus_flat_header(run, bytes) | flags;

    memcpy(slot, &header, sizeof(header));
    torus_flat_move(slot + TORUS_SLOT_HEADER, block, bytes);
    return torus_flat_send(run, peer, slot, TORUS_SLOT_HEADER + bytes, is_last);
}

/* Whether its sender is sparse matters only once there are large blocks. */
TORUS_INLINE bool torus_flat_await_slot(const torus_flat_run_t *run, torus_flat_message_t *message,
                                        size_t bytes)
{
    uint64_t word;

    if (!torus_flat_await(run, message, TORUS_SLOT_HEADER + bytes)) {
        return false;
    }
    memcpy(&word, message->landing, sizeof(word));
    return (word & ~(uint64_t) TORUS_SLOT_SPARSE) == torus_flat_header(run, bytes);
}

/* For a leaf of a Gather or a Scatter. */
TORUS_INLINE bool torus_flat_run_leaf(torus_flat_run_t *run, char *block, size_t bytes,
                                      bool is_send)
{
    if (bytes - 1 >= run->plan->max_bytes || !torus_flat_begin(run, run->slot_tag, true)) {
        return false;
    }
    char *slot = torus_flat_memory(run);
    const bool is_done =
        is_send ? torus_flat_send_slot(run, run->plan->peer, slot, block, bytes, 0, true)
                : torus_flat_post(run, run->plan->peer, slot,
                                  TORUS_MAX(TORUS_SLOT_HEADER + bytes, run->plan->min_room))
                      && torus_flat_await_slot(run, run->workspace->messages, bytes);

    if (is_done && !is_send) {
        torus_flat_move(block, slot + TORUS_SLOT_HEADER, bytes);
    }
    return torus_flat_end(run, is_done);
}

/* Each rank starts with its successor, so that they do not all send to the same one at once. */
TORUS_INLINE int32_t torus_exchange_next(const torus_exchange_t *exchange, int32_t peer)
{
    return peer + 1 == exchange->size ? 0 : peer + 1;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the peer
#define TORUS_FOR_EACH_PEER(peer, exchange, condition)                                             \
    for (int32_t peer = (exchange)->rank;                                                          \
         (condition) && (exchange)->rank != (peer = torus_exchange_next(exchange, peer));)
// NOLINTEND(bugprone-macro-parentheses)

/* Returns false if a block is not small. Otherwise it finds the slots' flags, and the last peer. */
TORUS_INLINE bool torus_exchange_survey(const torus_exchange_t *exchange, size_t max_bytes,
                                        unsigned *flags, int32_t *last)
{
    /* All blocks are like the rank's own. */
    if (!exchange->input.varies && !exchange->output.varies) {
        *last = (0 == exchange->rank ? exchange->size : exchange->rank) - 1;
        return true;
    }
    TORUS_FOR_EACH_PEER (peer, exchange, true) {
        const size_t sent = exchange->sends_to_all ? torus_flat_bytes(exchange->input, peer) : 0;
        const size_t named =
            exchange->hears_from_all ? torus_flat_bytes(exchange->output, peer) : 0;

        if (sent > max_bytes || named > max_bytes) {
            return false;
        }
        if (exchange->sends_to_all && exchange->hears_from_all && !exchange->sends_empty
            && (0 == sent || 0 == named)) {
            *flags |= TORUS_SLOT_SPARSE;
        }
        *last = exchange->sends_empty || 0 != sent ? peer : *last;
    }
    return true;
}

/* The same for an Alltoallv with blocks that the communicator learns from. */
TORUS_INLINE bool torus_exchange_survey_loaded(const torus_flat_run_t *run,
                                               const torus_exchange_t *exchange, unsigned *flags,
                                               int32_t *last)
{
    const torus_flat_plan_t *plan = run->plan;
    size_t sent = 0;

    if (!exchange->sends_to_all || !exchange->hears_from_all
        || torus_flat_bytes(exchange->input, exchange->rank) > plan->max_loaded_bytes
        || !torus_exchange_survey(exchange, plan->max_loaded_bytes, flags, last)) {
        return false;
    }
    /* Such a call is neither paced nor observed. */
    if (0 != (*flags & TORUS_SLOT_SPARSE)) {
        return true;
    }
    TORUS_FOR_EACH_PEER (peer, exchange, true) {
        sent += torus_flat_bytes(exchange->input, peer);
    }
    return torus_learning_begin_flat(run->comm, plan->sent_load * (double) sent);
}

/* Sets *end to where the receives end among the messages. */
TORUS_INLINE bool torus_exchange_slots(torus_flat_run_t *run, const torus_exchange_t *exchange,
                                       unsigned flags, int32_t last,
                                       const torus_flat_message_t **end)
{
    torus_flat_message_t *message = run->workspace->messages;
    char *slot = torus_flat_memory(run);

    TORUS_FOR_EACH_PEER (peer, exchange, exchange->hears_from_all) {
        const size_t bytes = torus_flat_bytes(exchange->output, peer);
        const size_t room = TORUS_MAX(TORUS_SLOT_HEADER + bytes, run->plan->min_room);

        if ((exchange->sends_empty || 0 != bytes) && !torus_flat_post(run, peer, slot, room)) {
            return false;
        }
        slot += room;
    }
    *end = run->next;
    TORUS_FOR_EACH_PEER (peer, exchange, exchange->sends_to_all && last != peer) {
        const size_t bytes = torus_flat_bytes(exchange->input, peer);

        if ((exchange->sends_empty || 0 != bytes)
            && !torus_flat_send_slot(run, peer, slot, torus_flat_block(exchange->input, peer),
                                     bytes, flags, peer == last)) {
            return false;
        }
        slot += TORUS_SLOT_HEADER + bytes;
    }
    for (; exchange->hears_from_all && message != *end; ++message) {
        if (!torus_flat_await_slot(run, message,
                                   torus_flat_bytes(exchange->output, message->peer))) {
            return false;
        }
    }
    return true;
}

/* For the root of a Gather or a Scatter, and for every rank of an Alltoallv. */
TORUS_INLINE bool torus_flat_run_exchange(torus_flat_run_t *run, const torus_exchange_t *exchange)
{
    const int32_t own_input = exchange->sends_to_all ? exchange->rank : 0;
    const int32_t own_output = exchange->hears_from_all ? exchange->rank : 0;
    const size_t own_bytes = torus_flat_bytes(exchange->input, own_input);
    unsigned flags = 0;
    int32_t last = TORUS_NONE;
    const torus_flat_message_t *end = NULL;

    if (own_bytes != torus_flat_bytes(exchange->output, own_output)
        || (TORUS_UNLIKELY(own_bytes > run->plan->max_bytes
                           || !torus_exchange_survey(exchange, run->plan->max_bytes, &flags, &last))
            && !torus_exchange_survey_loaded(run, exchange, &flags, &last))
        || !torus_flat_begin(run, run->slot_tag, true)) {
        return false;
    }
    if (!torus_exchange_slots(run, exchange, flags, last, &end)) {
        return torus_flat_end(run, false);
    }
    char *own_target = torus_flat_block(exchange->output, own_output);
    const char *own_source = torus_flat_block(exchange->input, own_input);

    /* First, while no other block has overwritten it. A Scatter in place may not write at all. */
    if (own_target != own_source) {
        torus_flat_move(own_target, own_source, own_bytes);
    }
    for (const torus_flat_message_t *message = run->workspace->messages;
         exchange->hears_from_all && message != end; ++message) {
        torus_flat_move(torus_flat_block(exchange->output, message->peer),
                        message->landing + TORUS_SLOT_HEADER,
                        message->completion.length - TORUS_SLOT_HEADER);
    }
    return torus_flat_end(run, true);
}

#endif
