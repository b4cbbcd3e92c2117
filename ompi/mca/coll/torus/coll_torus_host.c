/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_host.h"

#include "ompi/mca/coll/base/coll_base_util.h"
#include "ompi/mca/pml/pml.h"
#include "opal/mca/base/mca_base_var.h"
#include "opal/runtime/opal_progress.h"

#include "base/clock.h"
#include "coll_torus_datatype.h"
#include "coll_torus_log.h"
#include "coll_torus_module.h"
#include "model/losses.h"

/*
 * Blocking calls count their own tags, since a pending MPI_Comm_idup disturbs libnbc's counter. The
 * range is hcoll's, which never runs on TCP, and stays negative in the 24 bits that UCX keeps.
 */
#define FIRST_BLOCKING_TAG (MCA_COLL_BASE_TAG_HCOLL_BASE - (1 << 22))
#define BLOCKING_TAGS (1U << 21)
#define BLOCKING_TAGS_OF_OB1 (1U << 29)

/* A request that no call waits for. */
typedef struct detached {
    ompi_request_t *request;
    void (*release)(void *memory);
    void *memory;
    struct detached *next;
} detached_t;

static _Atomic(detached_t *) detached_sends;
static atomic_bool is_registered;

static ompi_communicator_t *comm_of(void *context)
{
    return ((torus_module_t *) context)->comm;
}

static torus_status_t status_of(int code)
{
    if (OMPI_SUCCESS == code) {
        return TORUS_OK;
    }
    return MPI_ERR_TRUNCATE == code           ? TORUS_ERR_TRUNCATE
           : OMPI_ERR_OUT_OF_RESOURCE == code ? TORUS_ERR_MEMORY
                                              : TORUS_ERR_TRANSPORT;
}

static torus_status_t start_send(void *context, int32_t peer, int tag, const void *bytes,
                                 size_t length, bool is_synchronous, void **request)
{
    return status_of(MCA_PML_CALL(
        isend(bytes, length, MPI_BYTE, peer, tag,
              is_synchronous ? MCA_PML_BASE_SEND_SYNCHRONOUS : MCA_PML_BASE_SEND_STANDARD,
              comm_of(context), (ompi_request_t **) request)));
}

static torus_status_t start_recv(void *context, int32_t peer, int tag, void *bytes, size_t length,
                                 void **request)
{
    return status_of(MCA_PML_CALL(
        irecv(bytes, length, MPI_BYTE, peer, tag, comm_of(context), (ompi_request_t **) request)));
}

static bool test(void *context, void *handle, torus_completion_t *completion)
{
    ompi_request_t *request = handle;

    (void) context;
    if (!REQUEST_COMPLETE(request)) {
        return false;
    }
    opal_atomic_rmb();
    *completion =
        (torus_completion_t){status_of(request->req_status.MPI_ERROR),
                             request->req_status._cancelled ? 0 : request->req_status._ucount};
    ompi_request_free(&request);
    return true;
}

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
        if (test(NULL, send->request, &completion)) {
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
    ompi_communicator_t *comm = comm_of(context);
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

static int reserve_tags(void *context, bool is_blocking, int count)
{
    torus_module_t *module = context;

    if (!is_blocking) {
        return ompi_coll_base_nbc_reserve_tags(module->comm, count);
    }
    const uint32_t taken = module->blocking_tags
                           % (torus_uses_ob1(module->comm) ? BLOCKING_TAGS_OF_OB1 : BLOCKING_TAGS);

    module->blocking_tags = taken + (uint32_t) count;
    return FIRST_BLOCKING_TAG - (int) taken;
}

static void progress(void *context)
{
    (void) context;
    opal_progress();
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
    torus_log("communicator %u: %s", torus_comm_number(comm_of(context)), line);
}

static uint64_t resent(void *context)
{
    (void) context;
    return torus_tcp_resent(TORUS_SNMP_FILE);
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

const torus_host_ops_t torus_ompi_host = {.send = start_send,
                                          .recv = start_recv,
                                          .test = test,
                                          .cancel = cancel,
                                          .detach = detach,
                                          .poll = poll_tag,
                                          .spare_tag = FIRST_BLOCKING_TAG + 1,
                                          .reserve_tags = reserve_tags,
                                          .progress = progress,
                                          .pack = torus_pack_range,
                                          .unpack = torus_unpack_range,
                                          .reduce = torus_reduce_packed,
                                          .lock = lock,
                                          .unlock = unlock,
                                          .now = now,
                                          .log = log_line,
                                          .resent = resent,
                                          .interfaces = interfaces};
