/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "network/host.h"

#include <limits.h>

#include "base/array.h"
#include "base/clock.h"

#define GIB (1 << 30)

/* What is known of one request. The core's handle is the slot's index plus one. */
typedef struct torus_mpi_slot {
    bool is_send;
    int32_t peer;
    int tag;
    size_t length;
    void (*release)(void *memory); /* NULL unless it is detached */
    void *memory;
    int next_free;
} mpi_slot_t;

static int slot_of(const void *request)
{
    return (int) ((intptr_t) request - 1);
}

static bool add_slot(torus_mpi_host_t *host)
{
    const int count = host->slot_count;
    mpi_slot_t *slots = torus_array_extend(host->slots, count, sizeof(*slots));
    MPI_Request *requests = torus_array_extend(host->requests, count, sizeof(MPI_Request));
    int *ended = torus_array_extend(host->ended, count, sizeof(*ended));

    host->slots = NULL == slots ? host->slots : slots;
    host->requests = NULL == requests ? host->requests : requests;
    host->ended = NULL == ended ? host->ended : ended;
    if (NULL == slots || NULL == requests || NULL == ended) {
        return false;
    }
    slots[count] = (mpi_slot_t){.next_free = ++host->slot_count};
    requests[count] = MPI_REQUEST_NULL;
    return true;
}

static void free_slot(torus_mpi_host_t *host, int index)
{
    host->slots[index] = (mpi_slot_t){.next_free = host->first_free};
    host->first_free = index;
}

/* Keeps the first failure, and fails from then on. */
static torus_status_t check(torus_mpi_host_t *host, int code)
{
    host->error = MPI_SUCCESS == host->error ? code : host->error;
    return MPI_SUCCESS == host->error ? TORUS_OK : TORUS_ERR_TRANSPORT;
}

/* MPI counts in an int, so a longer message is one element of this type. */
static int create_large_type(size_t bytes, MPI_Datatype *type)
{
    MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE};
    const int counts[] = {(int) (bytes / GIB), (int) (bytes % GIB)};
    const MPI_Aint offsets[] = {0, (MPI_Aint) (bytes - bytes % GIB)};
    int code = MPI_Type_contiguous(GIB, MPI_BYTE, &types[0]);

    if (MPI_SUCCESS == code) {
        code = MPI_Type_create_struct(2, counts, offsets, types, type);
        MPI_Type_free(&types[0]);
    }
    return MPI_SUCCESS == code ? MPI_Type_commit(type) : code;
}

static torus_status_t post(torus_mpi_host_t *host, mpi_slot_t slot, void *bytes,
                           bool is_synchronous, void **request)
{
    const int index = host->first_free;
    const int rank = host->ranks[slot.peer];
    const int count = slot.length > INT_MAX ? 1 : (int) slot.length;
    MPI_Datatype type = MPI_BYTE;

    if (index == host->slot_count && !add_slot(host)) {
        return TORUS_ERR_MEMORY;
    }
    int code = slot.length > INT_MAX ? create_large_type(slot.length, &type) : MPI_SUCCESS;
    if (MPI_SUCCESS == code && slot.is_send) {
        code = (is_synchronous ? MPI_Issend : MPI_Isend)(bytes, count, type, rank, slot.tag,
                                                         host->comm, &host->requests[index]);
    } else if (MPI_SUCCESS == code) {
        code = MPI_Irecv(bytes, count, type, rank, slot.tag, host->comm, &host->requests[index]);
    }
    if (MPI_BYTE != type) {
        MPI_Type_free(&type);
    }
    if (MPI_SUCCESS != code) {
        return check(host, code);
    }
    host->first_free = host->slots[index].next_free;
    host->slots[index] = slot;
    *request = (void *) ((intptr_t) index + 1);
    return TORUS_OK;
}

static torus_status_t start_send(void *host, int32_t peer, int tag, const void *bytes,
                                 size_t length, bool is_synchronous, void **request)
{
    const mpi_slot_t slot = {.is_send = true, .peer = peer, .tag = tag, .length = length};
    return post(host, slot, (void *) bytes, is_synchronous, request);
}

static torus_status_t start_recv(void *host, int32_t peer, int tag, void *bytes, size_t length,
                                 void **request)
{
    const mpi_slot_t slot = {.peer = peer, .tag = tag, .length = length};
    return post(host, slot, bytes, false, request);
}

/* Both ends plan from the same sizes, so a message has the length that was asked for. */
static bool test(void *context, void *request, torus_completion_t *completion)
{
    torus_mpi_host_t *host = context;
    const mpi_slot_t *slot = &host->slots[slot_of(request)];

    if (MPI_REQUEST_NULL != host->requests[slot_of(request)]) {
        return false;
    }
    *completion = (torus_completion_t){check(host, MPI_SUCCESS), slot->length};
    if (!slot->is_send && TORUS_OK == completion->status) {
        host->on_receive(host->owner, slot->peer, slot->tag, slot->length);
    }
    free_slot(host, slot_of(request));
    return true;
}

static void cancel(void *context, void *request)
{
    torus_mpi_host_t *host = context;

    if (MPI_REQUEST_NULL != host->requests[slot_of(request)]) {
        MPI_Cancel(&host->requests[slot_of(request)]);
    }
}

/* A send that is given up keeps its slot. That happens only after a failure. */
static void detach(void *context, void *request, void (*release)(void *memory), void *memory)
{
    torus_mpi_host_t *host = context;

    host->slots[slot_of(request)].release = release;
    host->slots[slot_of(request)].memory = memory;
    host->detached += NULL != release;
}

static void do_nothing(void *context)
{
    (void) context;
}

static double now(void *context)
{
    (void) context;
    return torus_seconds_now();
}

const torus_host_ops_t torus_mpi_host_ops = {.send = start_send,
                                             .recv = start_recv,
                                             .test = test,
                                             .cancel = cancel,
                                             .detach = detach,
                                             .lock = do_nothing,
                                             .unlock = do_nothing,
                                             .now = now};

bool torus_mpi_host_test_all(torus_mpi_host_t *host)
{
    int count = 0;

    check(host,
          MPI_Testsome(host->slot_count, host->requests, &count, host->ended, MPI_STATUSES_IGNORE));
    for (int i = 0; i < count; ++i) {
        const mpi_slot_t *slot = &host->slots[host->ended[i]];

        if (NULL != slot->release) {
            slot->release(slot->memory);
            --host->detached;
            free_slot(host, host->ended[i]);
        }
    }
    return count > 0;
}

void torus_mpi_host_clear(torus_mpi_host_t *host)
{
    free(host->slots);
    free((void *) host->requests);
    free(host->ended);
}
