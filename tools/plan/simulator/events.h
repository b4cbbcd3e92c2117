/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The simulator's messages: host.c starts and matches them, and events.c moves them on. */

#ifndef TORUS_SIMULATOR_EVENTS_H
#define TORUS_SIMULATOR_EVENTS_H

#include "plan/simulator/simulator.h"

typedef enum {
    UNPOSTED,
    POSTED,
    CANCELLED, /* asked to end, which it does later */
    ENDED,
    GONE /* its owner has seen it end */
} state_t;

typedef struct {
    struct torus_message *message;
    char *bytes;
    size_t length;
    int32_t owner;
    state_t state;
    void (*release)(void *memory); /* once it is detached */
    void *memory;
} request_t;

/* A send and the receive that matches it. */
typedef struct torus_message {
    request_t send;
    request_t recv;
    char *payload;
    bool is_buffered;
    bool has_arrived;
    bool is_withdrawn; /* its receive was cancelled, and so matches no later send */
    bool is_listed;
    struct torus_message *next;  /* in its channel, or among the spare ones */
    struct torus_message *older; /* among all */
} message_t;

/* The message moves on, or with none, the rank advances. */
typedef struct torus_event {
    message_t *message;
    int32_t rank;
} event_t;

int32_t torus_sim_draw(torus_simulator_t *simulator, int32_t bound);

/* Lists an event. There is room for one of every rank and every open message. */
void torus_sim_enable(torus_simulator_t *simulator, message_t *message, int32_t rank);

/* Takes the message's next step. Returns false if it has none now. */
bool torus_sim_move(torus_simulator_t *simulator, message_t *message);

void torus_sim_take_from_sender(torus_simulator_t *simulator, message_t *message);
void torus_sim_end_request(torus_simulator_t *simulator, request_t *request);
void torus_sim_recycle_if_gone(torus_simulator_t *simulator, message_t *message);
void torus_sim_free_channels(torus_sim_rank_t *receiver);

#endif
