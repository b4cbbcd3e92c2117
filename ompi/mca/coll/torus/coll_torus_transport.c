/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_lane.h"

#include "coll_torus_transport.h"

#include "ompi/errhandler/errcode-internal.h"
#include "ompi/mca/pml/pml.h"

#include "schedule/arithmetic.h"
#include "schedule/clock.h"

/*
 * A receiver that lags keeps every eager message that it has not asked for yet, and a root could
 * send it any number. So a send is synchronous whenever this much has gone out since the last.
 */
#define MOST_UNCONFIRMED ((size_t) 4 << 20)
#define MESSAGE_CHARGE ((size_t) 16 << 10)

static torus_status_t outcome(const torus_lane_t *lane, int status)
{
    if (OMPI_SUCCESS != status) {
        torus_lane_fail(lane, ompi_errcode_get_mpi_code(status));
        return TORUS_ERR_TRANSPORT;
    }
    return TORUS_OK;
}

static mca_pml_base_send_mode_t send_mode(const torus_lane_t *lane, int32_t peer, size_t length)
{
    atomic_uint *unconfirmed = &lane->module->team->unconfirmed[peer];
    const size_t sum =
        atomic_load_explicit(unconfirmed, memory_order_relaxed) + TORUS_MAX(length, MESSAGE_CHARGE);
    const bool confirms = sum > MOST_UNCONFIRMED;

    atomic_store_explicit(unconfirmed, confirms ? 0 : (unsigned) sum, memory_order_relaxed);
    return confirms ? MCA_PML_BASE_SEND_SYNCHRONOUS : MCA_PML_BASE_SEND_STANDARD;
}

static torus_status_t start_send(void *context, int32_t peer, torus_channel_t channel,
                                 const void *bytes, size_t length, void **request)
{
    const torus_lane_t *lane = context;

    if (MPI_SUCCESS != *lane->error) {
        return TORUS_ERR_TRANSPORT;
    }
    return outcome(lane, MCA_PML_CALL(isend(bytes, length, MPI_BYTE, peer, lane->tags[channel],
                                            send_mode(lane, peer, length), lane->module->comm,
                                            (ompi_request_t **) request)));
}

static torus_status_t start_recv(void *context, int32_t peer, torus_channel_t channel, void *bytes,
                                 size_t length, void **request)
{
    const torus_lane_t *lane = context;

    if (MPI_SUCCESS != *lane->error) {
        return TORUS_ERR_TRANSPORT;
    }
    return outcome(lane, MCA_PML_CALL(irecv(bytes, length, MPI_BYTE, peer, lane->tags[channel],
                                            lane->module->comm, (ompi_request_t **) request)));
}

static void cancel(void *context, void *request)
{
    (void) context;
    if (!REQUEST_COMPLETE((ompi_request_t *) request)) {
        ompi_request_cancel(request);
    }
}

static torus_status_t test(void *context, void *handle, bool *done)
{
    const torus_lane_t *lane = context;
    ompi_request_t *request = handle;

    *done = REQUEST_COMPLETE(request);
    if (!*done) {
        if (MPI_SUCCESS != *lane->error) {
            cancel(context, request);
        }
        return TORUS_OK;
    }
    opal_atomic_rmb();
    const int status = request->req_status.MPI_ERROR;
    ompi_request_free(&request);
    return outcome(lane, MPI_SUCCESS == *lane->error ? status : *lane->error);
}

static torus_status_t combine(void *context, const void *source, void *target, size_t length)
{
    const torus_lane_t *lane = context;

    if (NULL == lane->merge) {
        return outcome(lane, torus_reduce_packed(lane->op, lane->type, source, target, length));
    }
    if (0 != length) {
        lane->merge(source, target);
    }
    return TORUS_OK;
}

static char *locate(void *context, torus_buffer_t buffer, int32_t block)
{
    const torus_lane_t *lane = context;
    return TORUS_SCRATCH == buffer ? lane->scratch : lane->blocks->of[buffer][block].piece;
}

static double now(void *context __opal_attribute_unused__)
{
    return torus_seconds_now();
}

const torus_transport_t torus_pml_transport = {.send = start_send,
                                               .recv = start_recv,
                                               .test = test,
                                               .cancel = cancel,
                                               .combine = combine,
                                               .locate = locate,
                                               .now = now};
