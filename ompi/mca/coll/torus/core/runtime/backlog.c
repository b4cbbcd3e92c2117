/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * After each interval of traffic to a peer, one message is a marker: a synchronous send of a copy,
 * which nobody waits for. The markers that have not ended tell how far behind the peer is.
 */

#include "runtime/backlog.h"

#include <string.h>

#include "base/arithmetic.h"

/* In bytes of the receiver's memory. */
#define MARKER_INTERVAL ((size_t) 1 << 20)
#define MAX_MARKERS 12
#define MAX_MARKERS_OF_ALL_SENDERS 512

/* ob1 keeps an unmatched message in a buffer of the next power of two, beside a descriptor. */
#define MEMORY_FOR(length) (2 * (length) + 512)

/* One more than the open markers to a peer, while the communicator lives. Markers may outlive it.
 */
typedef atomic_int users_t;

typedef struct {
    users_t *users;
    char bytes[];
} marker_t;

struct torus_backlog {
    atomic_uint unmarked;     /* memory, since the last marker */
    _Atomic(users_t *) users; /* NULL before the first */
};

bool torus_backlog_open(torus_comm_t *comm)
{
    if (NULL == comm->backlog) {
        comm->backlog = calloc((size_t) torus_comm_size(comm), sizeof(*comm->backlog));
    }
    return NULL != comm->backlog;
}

static void drop_user(users_t *users)
{
    if (NULL != users && 1 == atomic_fetch_sub(users, 1)) {
        free(users);
    }
}

void torus_backlog_close(torus_comm_t *comm)
{
    for (int32_t peer = 0; NULL != comm->backlog && peer < torus_comm_size(comm); ++peer) {
        drop_user(comm->backlog[peer].users);
    }
    free(comm->backlog);
    comm->backlog = NULL;
}

static void release_marker(void *marker)
{
    drop_user(((marker_t *) marker)->users);
    free(marker);
}

/* NULL if memory ran out. */
static marker_t *create_marker(const torus_comm_t *comm, int32_t peer, size_t length)
{
    _Atomic(users_t *) *place = &comm->backlog[peer].users;
    marker_t *marker = NULL;

    torus_comm_lock(comm);
    users_t *users = *place;
    if (NULL == users && NULL != (users = malloc(sizeof(*users)))) {
        atomic_init(users, 1);
        *place = users;
    }
    torus_comm_unlock(comm);
    if (NULL != users && NULL != (marker = malloc(sizeof(*marker) + length))) {
        marker->users = users;
        ++*users;
    }
    return marker;
}

static torus_status_t send_marker(const torus_comm_t *comm, int32_t peer, int tag,
                                  const void *bytes, size_t length, void **request)
{
    marker_t *marker = create_marker(comm, peer, length);

    if (NULL == marker) {
        return TORUS_ERR_MEMORY;
    }
    if (0 != length) {
        memcpy(marker->bytes, bytes, length);
    }
    const torus_status_t status =
        comm->host->send(comm->context, peer, tag, marker->bytes, length, true, request);
    if (TORUS_OK == status) {
        comm->host->detach(comm->context, *request, release_marker, marker);
    } else {
        release_marker(marker);
    }
    *request = NULL;
    return status;
}

/* Threads may lose each other's counts, which only delays a marker a little. */
torus_status_t torus_backlog_send(const torus_comm_t *comm, int32_t peer, int tag,
                                  const void *bytes, size_t length, void **request)
{
    atomic_uint *unmarked = &comm->backlog[peer].unmarked;

    if (length <= torus_comm_transport(comm)->local_eager_limit
        || length <= torus_comm_eager_limit(comm, peer)) {
        const size_t sum =
            atomic_load_explicit(unmarked, memory_order_relaxed) + MEMORY_FOR(length);

        atomic_store_explicit(unmarked, sum < MARKER_INTERVAL ? (unsigned) sum : 0,
                              memory_order_relaxed);
        if (sum >= MARKER_INTERVAL) {
            return send_marker(comm, peer, tag, bytes, length, request);
        }
    }
    return comm->host->send(comm->context, peer, tag, bytes, length, false, request);
}

bool torus_backlog_is_full(const torus_comm_t *comm, int32_t peer, int32_t senders)
{
    const users_t *users = comm->backlog[peer].users;

    return NULL != users
           && *users - 1 > torus_clamp(MAX_MARKERS_OF_ALL_SENDERS / senders, 1, MAX_MARKERS);
}
