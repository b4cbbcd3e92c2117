/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Everything that differs between the releases and builds of Open MPI. */

#ifndef MCA_COLL_TORUS_COMPAT_H
#define MCA_COLL_TORUS_COMPAT_H

#include "ompi_config.h"

#include <string.h>

#include "ompi/communicator/communicator.h"
#include "ompi/mca/coll/coll.h"
#include "ompi/proc/proc.h"

/* What the entry points get as a count and as arrays of counts and displacements. */
typedef int torus_count_t;
typedef const int *torus_counts_t;
typedef const int *torus_displacements_t;

/* The series that have the same mca_base_framework_t. */
static inline bool torus_frameworks_fit(long major)
{
    return 4 == major || 5 == major;
}

/*
 * Each release has:
 *
 * TORUS_TOPO_QUERY: the name of a topo component's query, whose first parameters are the SUBJECT.
 * torus_modex_send() and torus_modex_recv(). The caller frees *bytes, which is NULL if the process
 *     has published no such key.
 * torus_launcher_host(): the launcher's name for a rank's host, which the caller frees.
 * torus_buffers_may_be_on_devices(): the schedules copy and reduce with the CPU, which cannot
 *     reach a device's memory.
 * torus_messages_may_overtake(): an assertion that lifts the order of a collective's messages too.
 *     Segments rely on that order.
 *
 * Variables that the other release lacks are weak, so that it can load the plug-in and be declined.
 */

#if 4 == OMPI_MAJOR_VERSION

#include "opal/mca/pmix/pmix.h"
#include "opal/runtime/opal_params.h"
#include "opal/threads/mutex.h"

#pragma weak opal_pmix
#pragma weak opal_value_t_class

#define TORUS_COLL_VERSION MCA_COLL_BASE_VERSION_2_0_0
#define TORUS_TOPO_QUERY topoc_comm_query
#define TORUS_TOPO_SUBJECT const ompi_communicator_t *comm __opal_attribute_unused__

static inline int torus_modex_send(const char *key, const void *bytes, size_t length)
{
    int status;

    OPAL_MODEX_SEND_STRING(status, OPAL_PMIX_GLOBAL, (char *) key, bytes, (int) length);
    return status;
}

static inline int torus_modex_recv(const char *key, opal_process_name_t process, uint8_t **bytes,
                                   size_t *length)
{
    int status;

    OPAL_MODEX_RECV_STRING(status, key, &process, bytes, length);
    /* PMIx may wait a while for a key that is not there. */
    return OPAL_ERR_NOT_FOUND == status || OPAL_ERR_TIMEOUT == status
                   || OPAL_ERR_DATA_VALUE_NOT_FOUND == status
               ? OPAL_SUCCESS
               : status;
}

static inline char *torus_launcher_host(ompi_group_t *group, int rank)
{
    return strdup(opal_get_proc_hostname(&ompi_group_peer_lookup(group, rank)->super));
}

static inline bool torus_buffers_may_be_on_devices(void)
{
    return opal_cuda_support;
}

static inline bool torus_tolerates_faults(void)
{
    return false;
}

static inline bool torus_messages_may_overtake(const ompi_communicator_t *comm)
{
    return OMPI_COMM_CHECK_ASSERT_ALLOW_OVERTAKE(comm);
}

static inline uint32_t torus_comm_number(ompi_communicator_t *comm)
{
    return ompi_comm_get_cid(comm);
}

#elif 5 == OMPI_MAJOR_VERSION

#include "ompi/runtime/params.h"
#include "opal/mca/accelerator/base/base.h"
#include "opal/mca/pmix/pmix-internal.h"
#include "opal/mca/threads/mutex.h"

#pragma weak opal_accelerator_base_selected_component
#pragma weak opal_process_info
#if OPAL_ENABLE_FT_MPI
#pragma weak ompi_ftmpi_enabled
#endif

#define TORUS_COLL_VERSION MCA_COLL_BASE_VERSION_2_4_0
#define TORUS_TOPO_QUERY topoc_query
#define TORUS_TOPO_SUBJECT                                                                         \
    const ompi_communicator_t *comm __opal_attribute_unused__,                                     \
        const ompi_group_t *group __opal_attribute_unused__

static inline int torus_modex_send(const char *key, const void *bytes, size_t length)
{
    pmix_status_t status;

    OPAL_MODEX_SEND_STRING(status, PMIX_GLOBAL, key, bytes, length);
    return opal_pmix_convert_status(status);
}

/* With no seconds, it takes only what has come. The macros would hide every failure. */
static inline pmix_status_t torus_pmix_get(const pmix_proc_t *peer, const char *key, int seconds,
                                           pmix_value_t **value)
{
    pmix_info_t patience;

    if (0 == seconds) {
        PMIX_INFO_LOAD(&patience, PMIX_OPTIONAL, NULL, PMIX_BOOL);
    } else {
        PMIX_INFO_LOAD(&patience, PMIX_TIMEOUT, &seconds, PMIX_INT);
    }
    const pmix_status_t status = PMIx_Get(peer, key, &patience, 1, value);
    PMIX_INFO_DESTRUCT(&patience);
    return status;
}

static inline pmix_status_t torus_pmix_await(const pmix_proc_t *peer, const char *key, int seconds)
{
    pmix_value_t *value = NULL;
    const pmix_status_t status = torus_pmix_get(peer, key, seconds, &value);

    if (NULL != value) {
        PMIX_VALUE_RELEASE(value);
    }
    return status;
}

/*
 * PMIx would wait for ever for a key that is not there. But it brings all of a process's keys at
 * once, so this waits for that of a transport which this process has too.
 */
static inline pmix_status_t torus_pmix_await_keys(const pmix_proc_t *peer, int seconds)
{
    static const char *const networks[] = {"btl.tcp.5.0", "pml.ucx.5.0", "mtl.ofi.5.0",
                                           "mtl.psm2.5.0"};

    /* Only the peers on this host show this one, and ob1 has fetched theirs already. */
    if (PMIX_SUCCESS == torus_pmix_await(peer, "btl.sm.5.0", 0)) {
        return PMIX_SUCCESS;
    }
    for (size_t i = 0; i < sizeof(networks) / sizeof(networks[0]); ++i) {
        if (PMIX_SUCCESS == torus_pmix_await(&opal_process_info.myprocid, networks[i], 0)) {
            return torus_pmix_await(peer, networks[i], seconds);
        }
    }
    return PMIX_ERR_NOT_FOUND;
}

static inline int torus_modex_recv(const char *key, opal_process_name_t process, uint8_t **bytes,
                                   size_t *length)
{
    const int patience = 30;
    pmix_value_t *value = NULL;
    pmix_proc_t peer;

    OPAL_PMIX_CONVERT_NAME(&peer, &process);
    const pmix_status_t keys = torus_pmix_await_keys(&peer, patience);
    const pmix_status_t status =
        torus_pmix_get(&peer, key, PMIX_SUCCESS == keys ? 0 : patience, &value);

    if (PMIX_SUCCESS == status && PMIX_BYTE_OBJECT == value->type) {
        *bytes = (uint8_t *) value->data.bo.bytes;
        *length = value->data.bo.size;
        value->data.bo.bytes = NULL;
    }
    if (NULL != value) {
        PMIX_VALUE_RELEASE(value);
    }
    /* If not even the transport's key came, the other ranks may well have seen this one. */
    const bool is_absent =
        PMIX_ERR_NOT_FOUND == status || (PMIX_ERR_TIMEOUT == status && PMIX_ERR_TIMEOUT != keys);
    return is_absent ? OPAL_SUCCESS : opal_pmix_convert_status(status);
}

static inline char *torus_launcher_host(ompi_group_t *group, int rank)
{
    return opal_get_proc_hostname(&ompi_group_peer_lookup(group, rank)->super);
}

static inline bool torus_buffers_may_be_on_devices(void)
{
    const char *name = opal_accelerator_base_selected_component.base_version.mca_component_name;
    return 0 != strcmp("null", name);
}

static inline bool torus_tolerates_faults(void)
{
#if OPAL_ENABLE_FT_MPI
    return ompi_ftmpi_enabled;
#else
    return false;
#endif
}

static inline bool torus_messages_may_overtake(const ompi_communicator_t *comm)
{
    (void) comm;
    return false;
}

static inline uint32_t torus_comm_number(ompi_communicator_t *comm)
{
    return ompi_comm_get_local_cid(comm);
}

#else
#error "torus needs Open MPI 4.1 or 5.0"
#endif

#endif
