/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Each time its count for a peer passes an interval, a sender puts a marker before its message: an
 * empty synchronous send, which no call waits for. The receiver takes one marker each time its own
 * count passes an interval. The markers that have not ended tell how far behind it is, and none is
 * left once it has received everything.
 */

#include "runtime/backlog.h"

#include <stdlib.h>

#include "base/arithmetic.h"

#define MAX_MARKERS 12
#define MAX_MARKERS_OF_ALL_SENDERS 512

/* A receiver that takes nothing for this many seconds may be waiting for the sender. */
#define PATIENCE 5.0

/* How far one receiver is behind. */
typedef struct torus_lag {
    torus_backlog_t *backlog;
    _Atomic int64_t sent; /* markers */
    _Atomic int64_t ended;
    _Atomic uint64_t last_call; /* the latest that has sent to it */
    _Atomic double held_since;  /* 0 if a marker has ended since a send was last held */
    atomic_int doublings;       /* of the bound, since the receiver last caught up */
} lag_t;

torus_backlog_t *torus_backlog_create(int32_t ranks, int tag)
{
    torus_backlog_t *backlog =
        calloc(1, sizeof(*backlog) + (size_t) ranks * sizeof(*backlog->peers));

    if (NULL != backlog) {
        backlog->ranks = ranks;
        backlog->tag = tag;
        atomic_init(&backlog->users, 1);
    }
    return backlog;
}

/* A stand-in may ask for it while another thread does. */
torus_backlog_t *torus_backlog_share(torus_comm_t *comm)
{
    torus_comm_lock(comm);
    if (NULL == comm->backlog) {
        comm->backlog = torus_backlog_create(torus_comm_size(comm), comm->host->spare_tag);
    }
    torus_comm_unlock(comm);
    return comm->backlog;
}

void torus_backlog_free(torus_backlog_t *backlog)
{
    if (NULL != backlog && 1 == atomic_fetch_sub(&backlog->users, 1)) {
        for (int32_t peer = 0; peer < backlog->ranks; ++peer) {
            free(backlog->peers[peer].lag);
        }
        free(backlog);
    }
}

static void end_marker(void *memory)
{
    lag_t *lag = memory;

    lag->held_since = 0;
    if (++lag->ended == lag->sent) {
        lag->doublings = 0;
    }
    torus_backlog_free(lag->backlog);
}

static torus_status_t send_marker(torus_backlog_t *backlog, const torus_comm_t *comm, int32_t peer)
{
    void *request = NULL;

    torus_comm_lock(comm);
    lag_t *lag = backlog->peers[peer].lag;
    if (NULL == lag && NULL != (lag = calloc(1, sizeof(*lag)))) {
        lag->backlog = backlog;
        backlog->peers[peer].lag = lag;
    }
    torus_comm_unlock(comm);

    const torus_status_t status =
        NULL == lag ? TORUS_ERR_MEMORY
                    : comm->host->send(comm->context, peer, backlog->tag, NULL, 0, true, &request);
    if (TORUS_OK == status) {
        ++backlog->users;
        ++lag->sent;
        comm->host->detach(comm->context, request, end_marker, lag);
    }
    return status;
}

static torus_status_t take_marker(const torus_backlog_t *backlog, const torus_comm_t *comm,
                                  int32_t peer)
{
    void *request = NULL;
    const torus_status_t status =
        comm->host->recv(comm->context, peer, backlog->tag, NULL, 0, &request);

    if (TORUS_OK == status) {
        comm->host->detach(comm->context, request, free, NULL);
    }
    return status;
}

torus_status_t torus_backlog_mark(torus_backlog_t *backlog, const torus_comm_t *comm, int32_t peer,
                                  bool is_send)
{
    if (is_send || !backlog->has_lost_count) {
        return is_send ? send_marker(backlog, comm, peer) : take_marker(backlog, comm, peer);
    }
    while (TORUS_NONE != comm->host->poll(comm->context, backlog->tag, NULL, 0)) {
    }
    return TORUS_OK;
}

void torus_backlog_lose_count(torus_backlog_t *backlog)
{
    backlog->has_lost_count = true;
}

uint64_t torus_backlog_next_call(torus_backlog_t *backlog)
{
    return NULL == backlog ? 0 : ++backlog->calls;
}

int64_t torus_backlog_position(torus_backlog_t *backlog, int32_t peer, uint64_t call)
{
    lag_t *lag = backlog->peers[peer].lag;

    if (NULL == lag || call < lag->last_call) {
        return 0;
    }
    lag->last_call = call;
    return lag->sent;
}

bool torus_backlog_holds(torus_backlog_t *backlog, const torus_comm_t *comm, int32_t peer,
                         int32_t senders, int64_t position)
{
    lag_t *lag = backlog->peers[peer].lag;

    if (NULL == lag
        || TORUS_MIN(position, lag->sent) - lag->ended
               <= torus_clamp(MAX_MARKERS_OF_ALL_SENDERS / senders, 1, MAX_MARKERS)
                      << lag->doublings) {
        return false;
    }
    const double now = comm->host->now(comm->context);

    if (0 == lag->held_since) {
        lag->held_since = now;
    } else if (now > lag->held_since + PATIENCE) {
        lag->held_since = 0;
        ++lag->doublings;
    }
    return true;
}
