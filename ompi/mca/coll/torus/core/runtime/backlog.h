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

/* In bytes of the receiver's memory. A power of two, so that the counts may wrap. */
#define TORUS_MARKER_INTERVAL (1U << 20)

typedef struct torus_backlog {
    int32_t ranks;
    int tag;
    _Atomic uint64_t calls;
    atomic_int users; /* its owner, and the markers, which may outlive that */
    atomic_bool has_lost_count;
    struct {
        atomic_uint memory[2];           /* received and sent */
        _Atomic(struct torus_lag *) lag; /* NULL before the first marker */
    } peers[];
} torus_backlog_t;

/* Its markers use `tag`. Returns NULL if memory ran out. */
torus_backlog_t *torus_backlog_create(int32_t ranks, int tag);

/* For torus_comm_backlog() alone. */
torus_backlog_t *torus_backlog_share(torus_comm_t *comm);

/* The one that a communicator's calls share, since every rank starts them in the same order. */
TORUS_INLINE torus_backlog_t *torus_comm_backlog(torus_comm_t *comm)
{
    torus_backlog_t *backlog = comm->backlog;

    return TORUS_UNLIKELY(NULL == backlog) ? torus_backlog_share(comm) : backlog;
}

/* Sends a marker or takes one. A receiver that has lost count takes all that have come. */
torus_status_t torus_backlog_mark(torus_backlog_t *backlog, const torus_comm_t *comm, int32_t peer,
                                  bool is_send);

/* torus_backlog_count(), for a message that is known to be eager. */
TORUS_INLINE torus_status_t torus_backlog_count_eager(torus_backlog_t *backlog,
                                                      const torus_comm_t *comm, int32_t peer,
                                                      bool is_send, size_t length)
{
    /* ob1 keeps an unmatched message in a buffer of the next power of two, beside a descriptor. */
    const unsigned memory = 2 * (unsigned) length + 512;
    const unsigned before = atomic_fetch_add(&backlog->peers[peer].memory[is_send], memory);

    return TORUS_UNLIKELY(before % TORUS_MARKER_INTERVAL + memory >= TORUS_MARKER_INTERVAL
                          || (!is_send && backlog->has_lost_count))
               ? torus_backlog_mark(backlog, comm, peer, is_send)
               : TORUS_OK;
}

/*
 * Call it before each send, and after each receive, of a message of this length. If `senders` is 0,
 * no rank can run ahead: nothing is counted, and there need be no backlog.
 */
static inline torus_status_t torus_backlog_count(torus_backlog_t *backlog, const torus_comm_t *comm,
                                                 int32_t senders, int32_t peer, bool is_send,
                                                 size_t length)
{
    return 0 == senders
                   || (length > torus_comm_transport(comm)->local_eager_limit
                       && length > torus_comm_eager_limit(comm, peer))
               ? TORUS_OK
               : torus_backlog_count_eager(backlog, comm, peer, is_send, length);
}

/* After a call in which some message may not have been received whole. */
void torus_backlog_lose_count(torus_backlog_t *backlog);

/* Numbers the calls that use it. Takes NULL too. */
uint64_t torus_backlog_next_call(torus_backlog_t *backlog);

/*
 * Where a call's send stands among the markers, once it has started. It is before them all if a
 * later call has sent to the peer, since the peer need not have started that one.
 */
int64_t torus_backlog_position(torus_backlog_t *backlog, int32_t peer, uint64_t call);

/* False if no marker is under way, so that no send is held. */
TORUS_INLINE bool torus_backlog_may_hold(const torus_backlog_t *backlog)
{
    return backlog->users > 1;
}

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
