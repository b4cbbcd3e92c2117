/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_request.h"

#include "ompi/mca/coll/base/coll_base_util.h"
#include "opal/runtime/opal_progress.h"

#include "coll_torus_recipes.h"

typedef struct torus_request {
    ompi_coll_base_nbc_request_t super;
    struct torus_request *next;
    torus_call_t call;
} torus_request_t;

static OBJ_CLASS_INSTANCE(torus_request_t, ompi_coll_base_nbc_request_t, NULL, NULL);

/* Any thread pushes what it starts; the one that is in the progress function owns `active`. */
static _Atomic(torus_request_t *) started;
static torus_request_t *active;
static atomic_int unfinished;
static atomic_bool in_progress;
static atomic_bool registered;

static void complete(torus_request_t *request)
{
    request->super.super.req_status.MPI_ERROR = request->call.error;
    ompi_request_complete(&request->super.super, true);
}

/* Oldest first, so that a call is not slowed by those that came after it. */
static void adopt_started(void)
{
    torus_request_t *newest = atomic_exchange(&started, NULL);
    torus_request_t **end = &active;

    while (NULL != newest && NULL != *end) {
        end = &(*end)->next;
    }
    while (NULL != newest) {
        torus_request_t *older = newest->next;

        newest->next = *end;
        *end = newest;
        newest = older;
    }
}

static int progress(void)
{
    int completed = 0;

    /* Another thread may be in here, or this one: the PML can call the progress loop. */
    if (0 == atomic_load_explicit(&unfinished, memory_order_relaxed)
        || atomic_exchange(&in_progress, true)) {
        return 0;
    }
    adopt_started();
    for (torus_request_t **link = &active; NULL != *link;) {
        torus_request_t *request = *link;

        if (torus_call_advance(&request->call)) {
            *link = request->next;
            --unfinished;
            ++completed;
            complete(request);
        } else {
            link = &request->next;
        }
    }
    in_progress = false;
    return completed;
}

static void start(torus_request_t *request)
{
    request->super.super.req_complete = REQUEST_PENDING;
    request->super.super.req_state = OMPI_REQUEST_ACTIVE;
    request->super.super.req_status.MPI_ERROR = MPI_SUCCESS;
    torus_call_start(&request->call);
    if (torus_call_advance(&request->call)) {
        complete(request);
        return;
    }
    if (!atomic_exchange(&registered, true)) {
        opal_progress_register(progress);
    }
    ++unfinished;
    request->next = started;
    while (!atomic_compare_exchange_weak(&started, &request->next, request)) {
    }
}

static int request_start(size_t count, ompi_request_t **requests)
{
    for (size_t i = 0; i < count; ++i) {
        if (!REQUEST_COMPLETE(requests[i])) {
            return MPI_ERR_REQUEST;
        }
        start((torus_request_t *) requests[i]);
    }
    return OMPI_SUCCESS;
}

/* The user may free the communicator, the types and the operation while the request lives. */
static void hold_objects(const torus_call_t *call, bool hold)
{
    ompi_op_t *op = call->main.op;
    const bool is_users_op = NULL != op && !ompi_op_is_intrinsic(op);
    opal_object_t *objects[] = {is_users_op ? &op->super : NULL,
                                is_users_op ? &call->main.type->super.super : NULL,
                                &call->module->super.super, (opal_object_t *) call->module->comm};

    torus_blocks_hold_types(&call->blocks, hold);
    for (size_t i = 0; i < sizeof(objects) / sizeof(opal_object_t *); ++i) {
        if (NULL != objects[i] && hold) {
            OBJ_RETAIN(objects[i]);
        } else if (NULL != objects[i]) {
            OBJ_RELEASE(objects[i]);
        }
    }
}

static int request_free(ompi_request_t **handle)
{
    torus_request_t *request = (torus_request_t *) *handle;

    if (!REQUEST_COMPLETE(*handle)) {
        return MPI_ERR_REQUEST;
    }
    hold_objects(&request->call, false);
    torus_call_destroy(&request->call);
    OMPI_REQUEST_FINI(*handle);
    OBJ_RELEASE(request);
    *handle = MPI_REQUEST_NULL;
    return OMPI_SUCCESS;
}

static int request_cancel(ompi_request_t *request, int flag)
{
    (void) request;
    (void) flag;
    return MPI_ERR_REQUEST;
}

int torus_request_create(torus_module_t *module, const torus_arguments_t *arguments,
                         ompi_request_t **handle)
{
    torus_request_t *request = OBJ_NEW(torus_request_t);

    if (NULL == request) {
        return MPI_ERR_NO_MEM;
    }
    int status = torus_call_create(&request->call, module, arguments);
    if (MPI_SUCCESS == status) {
        torus_recipe_choose(&request->call);
        status = request->call.error;
    }
    if (MPI_SUCCESS != status) {
        torus_call_destroy(&request->call);
        OBJ_RELEASE(request);
        return status;
    }
    ompi_request_t *base = &request->super.super;
    OMPI_REQUEST_INIT(base, TORUS_PERSISTENT == arguments->form);
    base->req_type = OMPI_REQUEST_COLL;
    base->req_status = ompi_status_empty;
    base->req_start = request_start;
    base->req_free = request_free;
    base->req_cancel = request_cancel;
    base->req_mpi_object.comm = module->comm;
    hold_objects(&request->call, true);
    if (!base->req_persistent) {
        start(request);
    }
    *handle = base;
    return MPI_SUCCESS;
}

void torus_requests_close(void)
{
    if (atomic_exchange(&registered, false)) {
        opal_progress_unregister(progress);
    }
}
