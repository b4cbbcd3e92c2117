/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One rank's part in one multicast transfer. Datagrams are only an optimisation: a rank asks its
 * parent for a repair of every missing chunk over a reliable transport, so the transfer ends even
 * if no datagram arrives.
 *
 * A child sends reports until its last one, and a parent sends only what a report asked for. So
 * every message is received within its transfer, and other calls can share the channels.
 */

#ifndef TORUS_RELAY_H
#define TORUS_RELAY_H

#include "algorithms/multicast/receiver.h"
#include "algorithms/multicast/role.h"
#include "algorithms/multicast/sender.h"
#include "schedule/executor.h"

/* So that chunks can be counted in 32 bits. */
#define TORUS_MAX_RELAYED ((size_t) 1 << 30)

/* The repairs that a child may have outstanding. */
#define TORUS_MAX_REPAIRS 8

typedef struct {
    uint32_t have;          /* chunks that every host in the child's branch has */
    uint32_t lost;          /* the most chunks that any of them lost */
    torus_chunks_t repairs; /* to be sent once the parent has them */
    uint32_t query; /* unless 0: reply with the count of chunks sent, once it reaches this */
    uint32_t is_last;
} torus_branch_report_t;

/* A ring of repairs, oldest first. Those from `done` to `started` are in progress. */
typedef struct {
    torus_chunks_t chunks[TORUS_MAX_REPAIRS];
    void *requests[TORUS_MAX_REPAIRS];
    uint32_t done;
    uint32_t started;
    uint32_t known;
} torus_repairs_t;

/* What a child keeps about its parent, or a parent about a child. An idle request is NULL. */
typedef struct {
    torus_branch_report_t report;
    void *report_request;
    torus_branch_report_t latest; /* at the parent, with `query` kept until it is answered */
    uint32_t answer;
    void *answer_request;
    torus_repairs_t repairs;
} torus_relay_peer_t;

/* It must not be moved. */
typedef struct {
    /* Set by the owner, with the rest zero. */
    torus_group_t *group;
    torus_role_t role;
    const torus_step_ops_t *transport; /* its send, recv, test and cancel */
    void *context;

    torus_status_t status;
    torus_payload_t payload;
    torus_sender_t sender;
    torus_receiver_t receiver;
    double heard_at;
    torus_relay_peer_t up;
    torus_relay_peer_t down[2 * TORUS_MULTICAST_FAN_IN];
} torus_relay_t;

/* All ranks give one length, from 1 to TORUS_MAX_RELAYED. Advance it until it has finished. */
void torus_relay_start(torus_relay_t *relay, void *bytes, size_t length, double now);

/*
 * Never waits. Returns true once the rank is done and holds nothing, with the outcome in
 * relay->status. Times are seconds on any clock that does not go back.
 */
bool torus_relay_advance(torus_relay_t *relay, double now);

#endif
