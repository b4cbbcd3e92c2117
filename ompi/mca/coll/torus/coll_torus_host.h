/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* host.h over Open MPI's internals. Its context is a torus_module_t. */

#ifndef MCA_COLL_TORUS_HOST_H
#define MCA_COLL_TORUS_HOST_H

#include "coll_torus_compat.h"

#include "ompi/mca/coll/base/coll_base_util.h"
#include "ompi/mca/pml/pml.h"
#include "opal/runtime/opal_progress.h"

#include "coll_torus_module.h"

/*
 * Blocking calls count their own tags, since a pending MPI_Comm_idup disturbs libnbc's counter. The
 * range is hcoll's, which never runs on TCP, and stays negative in the 24 bits that UCX keeps.
 */
#define TORUS_FIRST_BLOCKING_TAG (MCA_COLL_BASE_TAG_HCOLL_BASE - (1 << 22))
#define TORUS_BLOCKING_TAGS (1U << 21)
#define TORUS_BLOCKING_TAGS_OF_OB1 (1U << 29)

extern const torus_host_ops_t torus_ompi_host;

/* Leaves the progress loop, before the component is unloaded. */
void torus_host_close(void);

/* The rest are here so that a flat run can inline them. */

TORUS_INLINE ompi_communicator_t *torus_host_comm(void *context)
{
    return ((torus_module_t *) context)->comm;
}

TORUS_INLINE torus_status_t torus_status_of(int code)
{
    if (OPAL_LIKELY(OMPI_SUCCESS == code)) {
        return TORUS_OK;
    }
    return MPI_ERR_TRUNCATE == code           ? TORUS_ERR_TRUNCATE
           : OMPI_ERR_OUT_OF_RESOURCE == code ? TORUS_ERR_MEMORY
                                              : TORUS_ERR_TRANSPORT;
}

TORUS_INLINE torus_status_t torus_host_send(void *context, int32_t peer, int tag, const void *bytes,
                                            size_t length, bool is_synchronous, void **request)
{
    return torus_status_of(MCA_PML_CALL(
        isend(bytes, length, MPI_BYTE, peer, tag,
              is_synchronous ? MCA_PML_BASE_SEND_SYNCHRONOUS : MCA_PML_BASE_SEND_STANDARD,
              torus_host_comm(context), (ompi_request_t **) request)));
}

TORUS_INLINE torus_status_t torus_host_send_and_wait(void *context, int32_t peer, int tag,
                                                     const void *bytes, size_t length)
{
    return torus_status_of(MCA_PML_CALL(send(
        bytes, length, MPI_BYTE, peer, tag, MCA_PML_BASE_SEND_STANDARD, torus_host_comm(context))));
}

TORUS_INLINE torus_status_t torus_host_recv(void *context, int32_t peer, int tag, void *bytes,
                                            size_t length, void **request)
{
    return torus_status_of(
        MCA_PML_CALL(irecv(bytes, length, MPI_BYTE, peer, tag, torus_host_comm(context),
                           (ompi_request_t **) request)));
}

TORUS_INLINE bool torus_host_test(void *context, void *handle, torus_completion_t *completion)
{
    ompi_request_t *request = handle;

    (void) context;
    if (!REQUEST_COMPLETE(request)) {
        return false;
    }
    opal_atomic_rmb();
    *completion =
        (torus_completion_t){torus_status_of(request->req_status.MPI_ERROR),
                             request->req_status._cancelled ? 0 : request->req_status._ucount};
    ompi_request_free(&request);
    return true;
}

/* Of the blocking call that comes so many after the next. */
TORUS_INLINE uint32_t torus_tags_taken(const torus_module_t *module, uint32_t calls)
{
    return (module->blocking_tags + calls * TORUS_TAG_COUNT) & module->tag_mask;
}

TORUS_INLINE int torus_host_reserve_tags(void *context, bool is_blocking, int count)
{
    torus_module_t *module = context;

    if (!is_blocking) {
        return ompi_coll_base_nbc_reserve_tags(module->comm, count);
    }
    const uint32_t taken = torus_tags_taken(module, 0);

    module->blocking_tags = taken + (uint32_t) count;
    return TORUS_FIRST_BLOCKING_TAG - (int) taken;
}

TORUS_INLINE void torus_host_progress(void *context)
{
    (void) context;
    opal_progress();
}

#endif
