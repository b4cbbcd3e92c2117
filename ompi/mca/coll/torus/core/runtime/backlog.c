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

/* In bytes of the receiver's memory. A power of two, so that the counts may wrap. */
#define MARKER_INTERVAL ((size_t) 1 << 20)
#define MAX_MARKERS 12
#define MAX_MARKERS_OF_ALL_SENDERS 512

/* ob1 keeps an unmatched message in a buffer of the next power of two, beside a descriptor. */
#define MEMORY_FOR(length) (2 * (length) + 512)

typedef struct {
    torus_backlog_t *backlog;
    atomic_uint memory[2]; /* received and sent */
    atomic_int markers;    /* sent, and not ended */
} peer_t;

struct torus_backlog {
    int tag;
    atomic_int users; /* its owner, and the markers, which may outlive that */
    atomic_bool has_lost_count;
    peer_t peers[];
};

torus_backlog_t *torus_backlog_create(int32_t ranks, int tag)
{
    torus_backlog_t *backlog = calloc(1, sizeof(*backlog) + (size_t) ranks * sizeof(peer_t));

    if (NULL != backlog) {
        backlog->tag = tag;
        atomic_init(&backlog->users, 1);
    }
    for (int32_t peer = 0; NULL != backlog && peer < ranks; ++peer) {
        backlog->peers[peer].backlog = backlog;
    }
    return backlog;
}

void torus_backlog_free(torus_backlog_t *backlog)
{
    if (NULL != backlog && 1 == atomic_fetch_sub(&backlog->users, 1)) {
        free(backlog);
    }
}

static void end_marker(void *memory)
{
    peer_t *peer = memory;

    --peer->markers;
    torus_backlog_free(peer->backlog);
}

static torus_status_t pass_marker(torus_backlog_t *backlog, const torus_comm_t *comm, int32_t peer,
                                  bool is_send)
{
    const torus_host_ops_t *host = comm->host;
    void *request = NULL;
    const torus_status_t status =
        is_send ? host->send(comm->context, peer, backlog->tag, NULL, 0, true, &request)
                : host->recv(comm->context, peer, backlog->tag, NULL, 0, &request);

    if (TORUS_OK == status && is_send) {
        ++backlog->users;
        ++backlog->peers[peer].markers;
        host->detach(comm->context, request, end_marker, &backlog->peers[peer]);
    } else if (TORUS_OK == status) {
        host->detach(comm->context, request, free, NULL);
    }
    return status;
}

torus_status_t torus_backlog_count(torus_backlog_t *backlog, const torus_comm_t *comm, int32_t peer,
                                   bool is_send, size_t length)
{
    if (!is_send && backlog->has_lost_count) {
        while (TORUS_NONE != comm->host->poll(comm->context, backlog->tag, NULL, 0)) {
        }
        return TORUS_OK;
    }
    if (length > torus_comm_transport(comm)->local_eager_limit
        && length > torus_comm_eager_limit(comm, peer)) {
        return TORUS_OK;
    }
    const size_t before =
        atomic_fetch_add(&backlog->peers[peer].memory[is_send], (unsigned) MEMORY_FOR(length));

    return before % MARKER_INTERVAL + MEMORY_FOR(length) < MARKER_INTERVAL
               ? TORUS_OK
               : pass_marker(backlog, comm, peer, is_send);
}

void torus_backlog_lose_count(torus_backlog_t *backlog)
{
    backlog->has_lost_count = true;
}

bool torus_backlog_is_full(const torus_backlog_t *backlog, int32_t peer, int32_t senders)
{
    const int markers = backlog->peers[peer].markers;

    return markers > 1 && markers > TORUS_MIN(MAX_MARKERS_OF_ALL_SENDERS / senders, MAX_MARKERS);
}
