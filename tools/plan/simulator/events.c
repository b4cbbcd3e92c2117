/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The order of events: which message moves on, or which rank advances, next. */

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/hash.h"
#include "plan/simulator/events.h"

/* Seconds that pass while all ranks poll once. */
#define POLL_SECONDS 10e-6

int32_t torus_sim_draw(torus_simulator_t *simulator, int32_t bound)
{
    simulator->random = torus_hash_word(TORUS_HASH_START, simulator->random + 1);
    return (int32_t) (simulator->random % (uint64_t) bound);
}

void torus_sim_enable(torus_simulator_t *simulator, message_t *message, int32_t rank)
{
    bool *is_listed = NULL == message ? &simulator->ranks[rank].is_listed : &message->is_listed;

    if (!*is_listed) {
        *is_listed = true;
        simulator->events[simulator->event_count++] = (event_t){message, rank};
    }
}

void torus_sim_recycle_if_gone(torus_simulator_t *simulator, message_t *message)
{
    if (GONE == message->send.state && GONE == message->recv.state && !message->is_listed
        && message->has_arrived) {
        free(message->payload);
        *message = (message_t){.next = simulator->spare, .older = message->older};
        simulator->spare = message;
        --simulator->open_messages;
    }
}

void torus_sim_end_request(torus_simulator_t *simulator, request_t *request)
{
    request->state = ENDED;
    if (NULL != request->release) {
        request->state = GONE;
        request->release(request->memory);
    }
    torus_sim_enable(simulator, NULL, request->owner);
}

void torus_sim_take_from_sender(torus_simulator_t *simulator, message_t *message)
{
    if (NULL != message->payload) {
        memcpy(message->payload, message->send.bytes, message->send.length);
    }
    message->has_arrived = NULL == simulator->wires;
    if (!message->has_arrived) {
        torus_wires_send(simulator->wires, message->send.owner, message->recv.owner,
                         message->send.length, message);
    }
    torus_sim_end_request(simulator, &message->send);
}

bool torus_sim_move(torus_simulator_t *simulator, message_t *message)
{
    request_t *send = &message->send;
    request_t *recv = &message->recv;

    if (CANCELLED == send->state || CANCELLED == recv->state) {
        torus_sim_end_request(simulator, CANCELLED == send->state ? send : recv);
    } else if (POSTED == send->state && (message->is_buffered || UNPOSTED != recv->state)) {
        torus_sim_take_from_sender(simulator, message);
    } else if (POSTED == recv->state && message->has_arrived) {
        if (NULL != message->payload && 0 != recv->length) {
            memcpy(recv->bytes, message->payload, TORUS_MIN(send->length, recv->length));
        }
        torus_sim_end_request(simulator, recv);
    } else {
        return false;
    }
    return true;
}

/* On wires, time moves on only when nothing else can happen. Returns false if nothing is left. */
static bool take_event(torus_simulator_t *simulator, event_t *event)
{
    if (0 == simulator->event_count) {
        message_t *message = NULL == simulator->wires ? NULL : torus_wires_next(simulator->wires);

        if (NULL == message) {
            return false;
        }
        message->has_arrived = true;
        torus_sim_enable(simulator, message, message->recv.owner);
    }
    int32_t index = simulator->event_count - 1;

    for (int32_t tries = 0; NULL == simulator->wires && tries <= 8; ++tries) {
        index = torus_sim_draw(simulator, simulator->event_count);
        if (simulator->slow_rank != simulator->events[index].rank) {
            break;
        }
    }
    *event = simulator->events[index];
    simulator->events[index] = simulator->events[--simulator->event_count];
    return true;
}

/* Returns the number of ranks that finished. */
static int32_t run_until_idle(torus_simulator_t *simulator)
{
    int32_t finished = 0;

    for (event_t event; take_event(simulator, &event);) {
        torus_sim_rank_t *rank = &simulator->ranks[event.rank];

        if (NULL == event.message) {
            rank->is_listed = false;
            if (!rank->is_finished && simulator->advance(simulator->context, event.rank)) {
                rank->is_finished = true;
                ++finished;
            }
            continue;
        }
        event.message->is_listed = false;
        if (torus_sim_move(simulator, event.message)) {
            torus_sim_enable(simulator, event.message, event.rank);
        }
        torus_sim_recycle_if_gone(simulator, event.message);
    }
    return finished;
}

bool torus_simulator_run(torus_simulator_t *simulator, int32_t polls)
{
    int32_t unfinished = simulator->placement->size;

    for (int32_t poll = 0; poll <= polls && 0 != unfinished; ++poll) {
        for (int32_t rank = simulator->placement->size - 1; rank >= 0; --rank) {
            simulator->ranks[rank].is_finished &= 0 != poll;
            torus_sim_enable(simulator, NULL, rank);
        }
        if (NULL != simulator->wires && 0 != poll) {
            simulator->wires->now += POLL_SECONDS;
        }
        unfinished -= run_until_idle(simulator);
    }
    return 0 == unfinished;
}

torus_status_t torus_simulator_open(torus_simulator_t *simulator)
{
    const int32_t size = simulator->placement->size;

    simulator->slow_rank =
        0 == torus_sim_draw(simulator, 2) ? torus_sim_draw(simulator, size) : TORUS_NONE;
    simulator->ranks = calloc((size_t) size, sizeof(*simulator->ranks));
    simulator->events = calloc((size_t) size, sizeof(*simulator->events));
    simulator->event_capacity = size;
    for (int32_t rank = 0; NULL != simulator->ranks && rank < size; ++rank) {
        simulator->ranks[rank] = (torus_sim_rank_t){.simulator = simulator, .number = rank};
    }
    return NULL == simulator->ranks || NULL == simulator->events ? TORUS_ERR_MEMORY : TORUS_OK;
}

void torus_simulator_close(torus_simulator_t *simulator)
{
    for (message_t *message = simulator->messages, *older; NULL != message; message = older) {
        older = message->older;
        if (NULL != message->send.release && GONE != message->send.state) {
            message->send.release(message->send.memory);
        }
        free(message->payload);
        free(message);
    }
    for (int32_t rank = 0; NULL != simulator->ranks && rank < simulator->placement->size; ++rank) {
        torus_sim_free_channels(&simulator->ranks[rank]);
    }
    free(simulator->ranks);
    free(simulator->events);
}
