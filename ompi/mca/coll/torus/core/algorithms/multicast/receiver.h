/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Tracks which chunks a rank has. Each is written once, from a datagram or by a repair. */

#ifndef TORUS_RECEIVER_H
#define TORUS_RECEIVER_H

#include "algorithms/multicast/group.h"

typedef struct {
    uint8_t *states;  /* by chunk, all zero at first; the owner's memory */
    uint32_t have;    /* all chunks before this one are here */
    uint32_t checked; /* ...are here or asked for */
    uint32_t passed;  /* ...have been sent, so that those still missing are lost */
    uint32_t asked;   /* how many */
    uint32_t stride;  /* from the latest datagram; 0 before the first */
    bool overtaken;   /* a later transfer's datagram is next, so no more will be read */
} torus_receiver_t;

/* Reads what has arrived, within a bound. Returns whether any of it belongs to this transfer. */
bool torus_receiver_listen(torus_receiver_t *receiver, const torus_group_t *group,
                           const torus_payload_t *payload);

/* The next run of lost chunks, which may be empty. Datagrams no longer write to it. */
torus_chunks_t torus_receiver_ask(torus_receiver_t *receiver, uint32_t maximum);

/* Notes that chunks are in place. */
void torus_receiver_fill(torus_receiver_t *receiver, const torus_payload_t *payload,
                         torus_chunks_t chunks);

#endif
