/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_host.h"

#include "opal/mca/base/mca_base_var.h"

#include "base/clock.h"
#include "coll_torus_datatype.h"
#include "coll_torus_log.h"
#include "model/connections.h"

/* A request that no call waits for. */
typedef struct detached {
    ompi_request_t *request;
    void (*release)(void *memory);
    void *memory;
    struct detached *next;
} detached_t;

static _Atomic(detached_t *) detached_sends;
static atomic_bool is_registered;

static void cancel(void *context, void *request)
{
    (void) context;
    if (!REQUEST_COMPLETE((ompi_request_t *) request)) {
        ompi_request_cancel(request);
    }
}

static void push_detached(detached_t *send)
{
    send->next = detached_sends;
    while (!atomic_compare_exchange_weak(&detached_sends, &send->next, send)) {
    }
}

/* Each thread takes the whole list, and puts back what has not ended. */
static int progress_detached(void)
{
    torus_completion_t completion;

    if (NULL == atomic_load_explicit(&detached_sends, memory_order_relaxed)) {
        return 0;
    }
    for (detached_t *send = atomic_exchange(&detached_sends, NULL), *next; NULL != send;
         send = next) {
        next = send->next;
        if (torus_host_test(NULL, send->request, &completion)) {
            send->release(send->memory);
            free(send);
        } else {
            push_detached(send);
        }
    }
    return 0;
}

/* If it cannot be tracked, its memory is left to the PML for good. */
static void detach(void *context, void *handle, void (*release)(void *memory), void *memory)
{
    detached_t *send = NULL == release ? NULL : malloc(sizeof(*send));
    ompi_request_t *request = handle;

    (void) context;
    if (NULL == send) {
        ompi_request_free(&request);
        return;
    }
    *send = (detached_t){request, release, memory, NULL};
    push_detached(send);
    if (!atomic_exchange(&is_registered, true)) {
        opal_progress_register(progress_detached);
    }
}

void torus_host_close(void)
{
    if (atomic_exchange(&is_registered, false)) {
        opal_progress_unregister(progress_detached);
    }
    for (detached_t *send = atomic_exchange(&detached_sends, NULL), *next; NULL != send;
         send = next) {
        next = send->next;
        send->release(send->memory);
        free(send);
    }
}

static int32_t poll_tag(void *context, int tag, void *bytes, size_t length)
{
    ompi_communicator_t *comm = torus_host_comm(context);
    ompi_status_public_t status;
    int has_come = 0;

    if (OMPI_SUCCESS != MCA_PML_CALL(iprobe(MPI_ANY_SOURCE, tag, comm, &has_come, &status))
        || !has_come
        || OMPI_SUCCESS
               != MCA_PML_CALL(recv(bytes, length, MPI_BYTE, status.MPI_SOURCE, tag, comm,
                                    MPI_STATUS_IGNORE))) {
        return TORUS_NONE;
    }
    return status.MPI_SOURCE;
}

static void lock(void *context)
{
    OPAL_THREAD_LOCK(&((torus_module_t *) context)->team->lock);
}

static void unlock(void *context)
{
    OPAL_THREAD_UNLOCK(&((torus_module_t *) context)->team->lock);
}

static double now(void *context)
{
    (void) context;
    return torus_seconds_now();
}

static void log_line(void *context, const char *line)
{
    torus_log("communicator %u: %s", torus_comm_number(torus_host_comm(context)), line);
}

static torus_connections_t survey(void *context)
{
    (void) context;
    return torus_connections_survey();
}

/* When it starts, the TCP BTL replaces the subnets in its lists by interfaces' names. */
static bool read_tcp_list(const char *name, const char **list)
{
    const int variable = mca_base_var_find("opal", "btl", "tcp", name);
    const char *const *value = NULL;

    if (variable < 0 || OPAL_SUCCESS != mca_base_var_get_value(variable, &value, NULL, NULL)
        || NULL == value) {
        return false;
    }
    *list = *value;
    return true;
}

static bool interfaces(void *context, const char **include, const char **exclude)
{
    (void) context;
    return read_tcp_list("if_include", include) && read_tcp_list("if_exclude", exclude);
}

const torus_host_ops_t torus_ompi_host = {.send = torus_host_send,
                                          .recv = torus_host_recv,
                                          .test = torus_host_test,
                                          .cancel = cancel,
                                          .detach = detach,
                                          .poll = poll_tag,
                                          .spare_tag = TORUS_FIRST_BLOCKING_TAG + 1,
                                          .reserve_tags = torus_host_reserve_tags,
                                          .progress = torus_host_progress,
                                          .pack = torus_pack_range,
                                          .unpack = torus_unpack_range,
                                          .reduce = torus_reduce_packed,
                                          .lock = lock,
                                          .unlock = unlock,
                                          .now = now,
                                          .log = log_line,
                                          .survey = survey,
                                          .interfaces = interfaces};
