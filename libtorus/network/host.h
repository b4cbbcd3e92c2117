/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The core's host interface over public MPI, as far as the core's port and backlog use it:
 * messages, the lock and the clock. Its functions take a torus_mpi_host_t as their context, and
 * are called with the library's lock held.
 */

#ifndef TORUS_MPI_HOST_H
#define TORUS_MPI_HOST_H

#include <mpi.h>

#include "runtime/team.h"

/* All zero but for the first four at first. It borrows the communicator and the ranks. */
typedef struct {
    MPI_Comm comm;
    const int *ranks; /* in `comm`, by the core's number for a peer */
    /* Called as the core learns that a receive has succeeded. */
    void (*on_receive)(void *owner, int32_t peer, int tag, size_t length);
    void *owner;

    int error;    /* MPI's code for the first failure */
    int detached; /* sends that have not ended, and that the core no longer tests */
    int slot_count;
    int first_free; /* slot_count if all slots are in use */
    struct torus_mpi_slot *slots;
    MPI_Request *requests; /* by slot */
    int *ended;            /* room for MPI_Testsome's answer */
} torus_mpi_host_t;

extern const torus_host_ops_t torus_mpi_host_ops;

/*
 * Tests all requests in one call of MPI, since each call that finds nothing polls the network and
 * may yield. The core sees only what this has found. Returns whether any request has ended.
 */
bool torus_mpi_host_test_all(torus_mpi_host_t *host);

void torus_mpi_host_clear(torus_mpi_host_t *host);

#endif
