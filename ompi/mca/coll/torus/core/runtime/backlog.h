/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An eager sender never waits for its receiver, and so could fill the receiver's memory. A backlog
 * counts such messages at both ends, and holds a sender that is megabytes ahead.
 */

#ifndef TORUS_BACKLOG_H
#define TORUS_BACKLOG_H

#include "runtime/team.h"

typedef struct torus_backlog torus_backlog_t;

/* Its markers use `tag`. Returns NULL if memory ran out. */
torus_backlog_t *torus_backlog_create(int32_t ranks, int tag);

/* The one that a communicator's calls share, since every rank starts them in the same order. */
static inline torus_backlog_t *torus_comm_backlog(torus_comm_t *comm)
{
    if (NULL == comm->backlog) {
        comm->backlog = torus_backlog_create(torus_comm_size(comm), comm->host->spare_tag);
    }
    return comm->backlog;
}

/* Call it before each send, and after each receive, of a message of this length. */
torus_status_t torus_backlog_count(torus_backlog_t *backlog, const torus_comm_t *comm, int32_t peer,
                                   bool is_send, size_t length);

/* After a call in which some message may not have been received whole. */
void torus_backlog_lose_count(torus_backlog_t *backlog);

/* Numbers the calls that use it. Takes NULL too. */
uint64_t torus_backlog_next_call(torus_backlog_t *backlog);

/*
 * Where a call's send stands among the markers, once it has started. It is before them all if a
 * later call has sent to the peer, since the peer need not have started that one.
 */
int64_t torus_backlog_position(torus_backlog_t *backlog, int32_t peer, uint64_t call);

/*
 * Whether a send has to wait for the peer to catch up a little, though never up to the send itself.
 * `senders` is how many ranks may be filling that peer at once. So that no program hangs here, the
 * bound doubles for every few seconds in which the peer takes nothing.
 */
bool torus_backlog_holds(torus_backlog_t *backlog, const torus_comm_t *comm, int32_t peer,
                         int32_t senders, int64_t position);

/* Takes NULL too. */
void torus_backlog_free(torus_backlog_t *backlog);

#endif
