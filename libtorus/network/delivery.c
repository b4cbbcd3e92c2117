/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "network/delivery.h"

#include <limits.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "errors.h"
#include "network/agreement.h"
#include "schedule/executor.h"

/* So that a sender cannot fill a slow receiver's memory, a send is synchronous after this much. */
#define MAX_UNCONFIRMED ((size_t) 4 << 20)
#define MESSAGE_CHARGE ((size_t) 16 << 10)

#define CHUNK_BYTES (1 << 30)

typedef struct {
    torus_parcel_t *parcels[2]; /* by side; either may be NULL */
    size_t unconfirmed;
} peer_t;

/* A message that MPI has, or has had. */
typedef struct slot {
    torus_parcel_t *arrives_for;
    size_t length;
    struct slot *next_free;
} slot_t;

struct torus_delivery {
    MPI_Comm comm;
    torus_parcels_t parcels;
    torus_timetable_t timetable;
    peer_t *peers; /* by member */
    torus_run_t *run;
    bool is_done;
    int error;
    torus_fill_fn_t fill;
    void *owner;

    /* All are tested in one call, since each call that finds nothing polls, and may yield. */
    MPI_Request *requests;
    int *ended;
    slot_t *slots;
    slot_t *first_free;
    int slots_used; /* ever, so the rest need no testing */
};

typedef struct {
    int count;
    MPI_Datatype type;
} extent_t;

/* The type is MPI_BYTE unless the count would not fit. */
static int extent_of(size_t bytes, extent_t *extent)
{
    MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE};
    const int counts[] = {(int) (bytes / CHUNK_BYTES), (int) (bytes % CHUNK_BYTES)};
    const MPI_Aint offsets[] = {0, (MPI_Aint) (bytes - bytes % CHUNK_BYTES)};

    *extent = (extent_t){bytes <= INT_MAX ? (int) bytes : 1, MPI_BYTE};
    if (bytes <= INT_MAX) {
        return MPI_SUCCESS;
    }
    int status = MPI_Type_contiguous(CHUNK_BYTES, MPI_BYTE, &types[0]);
    if (MPI_SUCCESS == status) {
        status = MPI_Type_create_struct(2, counts, offsets, types, &extent->type);
        MPI_Type_free(&types[0]);
    }
    return MPI_SUCCESS == status ? MPI_Type_commit(&extent->type) : status;
}

static bool must_confirm(peer_t *peer, size_t length)
{
    peer->unconfirmed += TORUS_MAX(length, MESSAGE_CHARGE);
    if (peer->unconfirmed <= MAX_UNCONFIRMED) {
        return false;
    }
    peer->unconfirmed = 0;
    return true;
}

static torus_status_t post(torus_delivery_t *delivery, torus_side_t side, int32_t member,
                           torus_channel_t channel, void *bytes, size_t length, void **request)
{
    peer_t *peer = &delivery->peers[member];
    torus_parcel_t *parcel = TORUS_DATA == channel && 0 != length ? peer->parcels[side] : NULL;
    slot_t *slot = delivery->first_free;
    const int index = (int) (slot - delivery->slots);
    const int rank = delivery->timetable.ranks[member];
    extent_t extent;

    if (TORUS_SOURCE == side && NULL != parcel) {
        parcel->moved += length;
        if (NULL != delivery->fill) {
            delivery->fill(delivery->owner, parcel);
        }
    }
    int status = extent_of(length, &extent);
    if (MPI_SUCCESS == status && TORUS_SOURCE == side) {
        status = (must_confirm(peer, length) ? MPI_Issend : MPI_Isend)(
            bytes, extent.count, extent.type, rank, (int) channel, delivery->comm,
            &delivery->requests[index]);
    } else if (MPI_SUCCESS == status) {
        status = MPI_Irecv(bytes, extent.count, extent.type, rank, (int) channel, delivery->comm,
                           &delivery->requests[index]);
    }
    if (MPI_BYTE != extent.type) {
        MPI_Type_free(&extent.type);
    }
    if (MPI_SUCCESS != status) {
        delivery->error = status;
        return TORUS_ERR_TRANSPORT;
    }
    delivery->first_free = slot->next_free;
    delivery->slots_used = TORUS_MAX(delivery->slots_used, index + 1);
    *slot = (slot_t){TORUS_TARGET == side ? parcel : NULL, length, NULL};
    *request = slot;
    return TORUS_OK;
}

static torus_status_t start_send(void *context, int32_t peer, torus_channel_t channel,
                                 const void *bytes, size_t length, void **request)
{
    return post(context, TORUS_SOURCE, peer, channel, (void *) bytes, length, request);
}

static torus_status_t start_recv(void *context, int32_t peer, torus_channel_t channel, void *bytes,
                                 size_t length, void **request)
{
    return post(context, TORUS_TARGET, peer, channel, bytes, length, request);
}

static MPI_Request *request_of(const torus_delivery_t *delivery, const slot_t *slot)
{
    return &delivery->requests[slot - delivery->slots];
}

/* The executor tests a parcel's segments in order, so `moved` counts bytes from its start. */
static torus_status_t test(void *context, void *request, bool *done)
{
    torus_delivery_t *delivery = context;
    slot_t *slot = request;

    *done = MPI_REQUEST_NULL == *request_of(delivery, slot);
    if (*done) {
        if (NULL != slot->arrives_for && MPI_SUCCESS == delivery->error) {
            slot->arrives_for->moved += slot->length;
        }
        slot->next_free = delivery->first_free;
        delivery->first_free = slot;
    }
    return *done && MPI_SUCCESS != delivery->error ? TORUS_ERR_TRANSPORT : TORUS_OK;
}

static void cancel(void *context, void *request)
{
    if (MPI_REQUEST_NULL != *request_of(context, request)) {
        MPI_Cancel(request_of(context, request));
    }
}

/* An alltoall also copies the rank's own block, which is no parcel: that is from nowhere to
 * nowhere. */
static char *locate(void *context, torus_buffer_t buffer, int32_t block)
{
    static char nowhere;
    const torus_delivery_t *delivery = context;
    const torus_parcel_t *parcel =
        delivery->peers[block].parcels[TORUS_INPUT == buffer ? TORUS_SOURCE : TORUS_TARGET];

    return NULL == parcel ? &nowhere : parcel->buffer;
}

static const torus_step_ops_t mpi_transport = {
    .send = start_send, .recv = start_recv, .test = test, .cancel = cancel, .locate = locate};

static torus_code_t equip(torus_delivery_t *delivery)
{
    const torus_schedule_t *schedule = delivery->timetable.schedule;
    size_t count = 1;

    if (NULL == schedule) {
        return TORUS_SUCCESS;
    }
    for (int32_t i = 0; i < schedule->step_count; ++i) {
        count += TORUS_CREDIT_WAIT == schedule->steps[i].kind ? 0 : schedule->steps[i].depth;
    }
    delivery->run = torus_run_create(schedule);
    delivery->peers = calloc((size_t) delivery->timetable.member_count, sizeof(peer_t));
    delivery->requests = calloc(count, sizeof(MPI_Request));
    delivery->ended = calloc(count, sizeof(int));
    delivery->first_free = delivery->slots = calloc(count, sizeof(slot_t));
    if (NULL == delivery->run || NULL == delivery->peers || NULL == delivery->requests
        || NULL == delivery->ended || NULL == delivery->slots) {
        return TORUS_NO_MEMORY();
    }
    for (size_t i = 0; i < count; ++i) {
        delivery->requests[i] = MPI_REQUEST_NULL;
        delivery->slots[i].next_free = &delivery->slots[i + 1];
    }
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        for (int i = 0; i < delivery->parcels.count[side]; ++i) {
            torus_parcel_t *parcel = &delivery->parcels.of[side][i];
            const int member = torus_timetable_member(&delivery->timetable, parcel->rank);

            delivery->peers[member].parcels[side] = parcel;
        }
    }
    return TORUS_SUCCESS;
}

torus_code_t torus_delivery_create(const torus_context_t *context, const torus_parcels_t *parcels,
                                   size_t window, torus_delivery_t **delivery)
{
    torus_delivery_t *made = malloc(sizeof(*made));

    *delivery = made;
    if (NULL != made) {
        *made = (torus_delivery_t){.comm = MPI_COMM_NULL, .parcels = *parcels, .is_done = true};
    }
    torus_code_t code =
        torus_agree(context->comm, NULL == made ? TORUS_NO_MEMORY() : TORUS_SUCCESS);
    if (TORUS_SUCCESS == code) {
        code = torus_timetable_make(context, parcels, window, &made->timetable);
    }
    if (TORUS_SUCCESS == code) {
        code = torus_check_mpi(MPI_Comm_dup(context->comm, &made->comm));
        code = torus_agree(context->comm, TORUS_SUCCESS == code ? equip(made) : code);
    }
    return code;
}

MPI_Comm torus_delivery_comm(const torus_delivery_t *delivery)
{
    return delivery->comm;
}

static bool ends_with_mpi(torus_delivery_t *delivery)
{
    if (!torus_mpi_has_ended()) {
        return false;
    }
    delivery->error = MPI_ERR_OTHER;
    delivery->is_done = true;
    return true;
}

void torus_delivery_start(torus_delivery_t *delivery, torus_fill_fn_t fill, void *owner)
{
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        for (int i = 0; i < delivery->parcels.count[side]; ++i) {
            delivery->parcels.of[side][i].moved = 0;
        }
    }
    delivery->fill = fill;
    delivery->owner = owner;
    if (NULL != delivery->run && MPI_SUCCESS == delivery->error && !ends_with_mpi(delivery)) {
        torus_run_start(delivery->run, &mpi_transport, delivery);
        delivery->is_done = torus_run_advance(delivery->run);
    }
}

bool torus_delivery_advance(torus_delivery_t *delivery)
{
    int count = 0;

    if (delivery->is_done || ends_with_mpi(delivery)) {
        return false;
    }
    const int status = MPI_Testsome(delivery->slots_used, delivery->requests, &count,
                                    delivery->ended, MPI_STATUSES_IGNORE);
    if (MPI_SUCCESS != status && MPI_SUCCESS == delivery->error) {
        delivery->error = status;
        for (int i = 0; i < delivery->slots_used; ++i) {
            cancel(delivery, &delivery->slots[i]);
        }
    }
    if (0 == count && MPI_SUCCESS == status) {
        return false;
    }
    delivery->is_done = torus_run_advance(delivery->run);
    if (TORUS_OK != torus_run_status(delivery->run) && MPI_SUCCESS == delivery->error) {
        delivery->error = MPI_ERR_INTERN;
    }
    return true;
}

bool torus_delivery_is_done(const torus_delivery_t *delivery)
{
    return delivery->is_done;
}

int torus_delivery_error(const torus_delivery_t *delivery)
{
    return delivery->error;
}

void torus_delivery_free(torus_delivery_t *delivery)
{
    if (NULL == delivery) {
        return;
    }
    if (MPI_COMM_NULL != delivery->comm && !torus_mpi_has_ended()) {
        MPI_Comm_free(&delivery->comm);
    }
    torus_run_free(delivery->run);
    torus_timetable_free(&delivery->timetable);
    free(delivery->peers);
    free(delivery->requests);
    free(delivery->ended);
    free(delivery->slots);
    free(delivery);
}
