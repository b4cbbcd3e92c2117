/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One rank's part in one transfer. Datagrams only save work: over a reliable transport, a rank asks
 * its parent for every chunk that it lacks, so the transfer ends even if none arrives.
 *
 * A child sends notes until its last one, and a parent sends nothing but what a note asked for. So
 * every message is received within its transfer, and the channels can be shared with other calls.
 */

#ifndef TORUS_RELAY_H
#define TORUS_RELAY_H

#include "algorithms/multicast/receiver.h"
#include "algorithms/multicast/role.h"
#include "algorithms/multicast/sender.h"
#include "schedule/executor.h"

/* So that chunks can be counted in 32 bits. */
#define TORUS_MAX_RELAYED ((size_t) 1 << 30)

/* The requests for data that a child may have open. */
#define TORUS_MAX_ASKS 8

typedef struct {
    uint32_t have;       /* the least of any host in the child's branch */
    uint32_t lost;       /* the most */
    torus_chunks_t asks; /* to be sent once the parent has them */
    uint32_t awaits;     /* unless 0: say how many chunks were sent, once it is at least this */
    uint32_t is_last;
} torus_note_t;

/* Requests for data, oldest first: those from `done` to `started` are under way. */
typedef struct {
    torus_chunks_t chunks[TORUS_MAX_ASKS];
    void *requests[TORUS_MAX_ASKS];
    uint32_t done;
    uint32_t started;
    uint32_t known;
} torus_asks_t;

/* Either end of the tie between a child and its parent. A request is NULL unless under way. */
typedef struct {
    torus_note_t note;
    void *note_request;
    torus_note_t latest; /* at the parent, with `awaits` kept until it is answered */
    uint32_t answer;
    void *answer_request;
    torus_asks_t asks;
} torus_bond_t;

/* It must not be moved. */
typedef struct {
    /* Set by the owner, with the rest zero. */
    torus_group_t *group;
    torus_role_t role;
    const torus_step_ops_t *transport; /* its send, recv, test and cancel */
    void *context;

    torus_status_t status;
    torus_payload_t cargo;
    torus_sender_t sender;
    torus_receiver_t receiver;
    double heard_at;
    torus_bond_t up;
    torus_bond_t down[2 * TORUS_FAN_IN];
} torus_relay_t;

/* All ranks give one length, from 1 to TORUS_MAX_RELAYED. Advance it until it has finished. */
void torus_relay_start(torus_relay_t *relay, void *bytes, size_t length, double now);

/*
 * Never waits. Returns true once the rank is done and holds nothing, with the outcome in
 * relay->status. Times are seconds on any clock that does not go back.
 */
bool torus_relay_advance(torus_relay_t *relay, double now);

#endif
