/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Runs the steps of a flat plan. The buffers may overlap. Each function returns false if the host
 * has yet to run the call as an operation, and the input is then as it was.
 */

#ifndef TORUS_FLAT_H
#define TORUS_FLAT_H

#include "runtime/flat_run.h"
#include "runtime/slots.h"

TORUS_INLINE char *torus_flat_address(char *const *bases, size_t unit, torus_flat_place_t place)
{
    return bases[place.buffer] + place.offset * unit;
}

TORUS_INLINE bool torus_flat_deliver(const torus_flat_run_t *run, const torus_flat_step_t *step,
                                     char *to, size_t unit, uint64_t header)
{
    torus_flat_message_t *message = &run->workspace->messages[step->receive];
    const size_t length = step->length * unit;

    if (!torus_flat_await(run, message, length)) {
        return false;
    }
    for (size_t offset = 0; 0 != header && offset < length; offset += unit) {
        if (TORUS_UNLIKELY(0 != memcmp(message->landing + offset, &header, sizeof(header)))) {
            return false;
        }
    }
    torus_flat_move(to, message->landing, length);
    return true;
}

/* `bases` are by torus_buffer_t. Where there are slots, `header` is that of each, and else 0. */
TORUS_INLINE bool torus_flat_run_steps(torus_flat_run_t *run, char *const *bases, size_t unit,
                                       uint64_t header, void *op, void *type)
{
    const torus_flat_step_t *step = run->plan->steps;
    bool is_fine = true;

    for (; TORUS_FLAT_POST == step->kind; ++step) {
        if (!torus_flat_post(run, step->peer, torus_flat_memory(run) + step->landing.offset,
                             step->landing.room)) {
            return false;
        }
    }
    for (; is_fine && TORUS_FLAT_END != step->kind; ++step) {
        if (TORUS_FLAT_AWAIT == step->kind) {
            is_fine = torus_flat_deliver(run, step, torus_flat_address(bases, unit, step->to), unit,
                                         header);
            continue;
        }
        const char *from = torus_flat_address(bases, unit, step->from);
        const size_t length = step->length * unit;

        if (TORUS_FLAT_COPY == step->kind) {
            torus_flat_move(torus_flat_address(bases, unit, step->to), from, length);
        } else if (NULL != op && TORUS_FLAT_COMBINE == step->kind) {
            is_fine = TORUS_OK
                      == run->comm->host->reduce(op, type, from,
                                                 torus_flat_address(bases, unit, step->to), length);
        } else {
            is_fine =
                torus_flat_send(run, step->peer, from, length, TORUS_FLAT_LAST_SEND == step->kind);
        }
    }
    return is_fine;
}

/* For a plan without slots, which runs on the user's own buffers. `op` may be NULL. */
TORUS_INLINE bool torus_flat_run_plain(torus_flat_run_t *run, char *input, size_t input_bytes,
                                       char *output, size_t output_bytes, void *op, void *type)
{
    const bool overlaps = (uintptr_t) output - (uintptr_t) input < input_bytes
                          || (uintptr_t) input - (uintptr_t) output < output_bytes;

    if (!torus_flat_begin(run, TORUS_TAG_MAIN, NULL != op && 0 != run->plan->senders)) {
        return false;
    }
    char *bases[] = {input, output, torus_flat_memory(run) + run->plan->landing_bytes};

    if (overlaps) {
        bases[TORUS_INPUT] = bases[TORUS_SCRATCH] + run->plan->scratch;
        torus_flat_move(bases[TORUS_INPUT], input, input_bytes);
    }
    const bool is_done = torus_flat_run_steps(run, bases, 1, 0, op, type);

    if (!is_done && overlaps && 0 != output_bytes) {
        memcpy(input, bases[TORUS_INPUT], input_bytes);
    }
    return torus_flat_end(run, is_done);
}

/*
 * For a tree of slots, in which every block has `bytes`. The one block of a Bcast is its output,
 * and `is_source` says whether this rank starts with it.
 */
TORUS_INLINE bool torus_flat_run_tree(torus_flat_run_t *run, torus_flat_buffer_t input,
                                      torus_flat_buffer_t output, size_t bytes, bool is_source)
{
    const torus_flat_plan_t *plan = run->plan;
    const size_t unit = TORUS_SLOT_HEADER + bytes;
    const uint64_t header = torus_flat_header(run, bytes);
    const int32_t inputs = is_source ? 1 : plan->blocks[TORUS_INPUT];
    const int32_t outputs = is_source ? 0 : plan->blocks[TORUS_OUTPUT];

    if (!torus_flat_begin(run, run->slot_tag, 0 != plan->senders)) {
        return false;
    }
    char *scratch = torus_flat_memory(run) + plan->landing_bytes;
    char *slot = scratch + plan->scratch * unit;
    char *const bases[] = {slot, slot + (size_t) plan->blocks[TORUS_INPUT] * unit, scratch};

    for (int32_t i = 0; i < inputs; ++i, slot += unit) {
        memcpy(slot, &header, sizeof(header));
        torus_flat_move(slot + TORUS_SLOT_HEADER, torus_flat_block(input, i), bytes);
    }
    const bool is_done = torus_flat_run_steps(run, bases, unit, header, NULL, NULL);

    for (int32_t i = 0; is_done && i < outputs; ++i, slot += unit) {
        torus_flat_move(torus_flat_block(output, i), slot + TORUS_SLOT_HEADER, bytes);
    }
    return torus_flat_end(run, is_done);
}

#endif
