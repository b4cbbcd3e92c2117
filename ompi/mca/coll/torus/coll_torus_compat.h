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
#include "opal/mca/pmix/pmix.h"
#include "opal/runtime/opal_params.h"
#include "opal/threads/mutex.h"

#define TORUS_COLL_VERSION MCA_COLL_BASE_VERSION_2_0_0

static inline int torus_modex_send(const char *key, const void *bytes, size_t length)
{
    int status;

    OPAL_MODEX_SEND_STRING(status, OPAL_PMIX_GLOBAL, (char *) key, bytes, (int) length);
    return status;
}

/* The caller frees *bytes. */
static inline int torus_modex_recv(const char *key, opal_process_name_t process, uint8_t **bytes,
                                   size_t *length)
{
    int status;

    OPAL_MODEX_RECV_STRING(status, key, &process, bytes, length);
    return status;
}

/* The launcher's name for a rank's host, which the caller frees. */
static inline char *torus_launcher_host(ompi_group_t *group, int rank)
{
    return strdup(opal_get_proc_hostname(&ompi_group_peer_lookup(group, rank)->super));
}

/* The schedules copy and reduce with the CPU, which cannot reach a device's memory. */
static inline bool torus_buffers_may_be_on_devices(void)
{
    return opal_cuda_support;
}

static inline bool torus_tolerates_faults(void)
{
    return false;
}

/* The assertion lifts the order of a collective's messages too, and segments rely on it. */
static inline bool torus_messages_may_overtake(const ompi_communicator_t *comm)
{
    return OMPI_COMM_CHECK_ASSERT_ALLOW_OVERTAKE(comm);
}

#endif
