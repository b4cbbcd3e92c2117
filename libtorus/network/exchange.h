/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An exchange is a fixed set of messages between ranks, which the core plans once and then runs any
 * number of times. Transfers and halos send all their data through exchanges.
 */

#ifndef TORUS_MPI_EXCHANGE_H
#define TORUS_MPI_EXCHANGE_H

#include "network/context.h"
#include "network/host.h"
#include "runtime/port.h"

/* A message to or from another rank. None is empty, and a pair has at most one each way. */
typedef struct {
    int rank;
    size_t bytes;
    char *buffer; /* may change between runs */
    size_t moved; /* the bytes from its start that have been sent, or have arrived, in this run */
} torus_peer_message_t;

/* It starts as zeros, and must not be moved once it is connected. */
typedef struct {
    torus_port_t port; /* first, so that the port's functions can take the exchange */

    /* The owner sets these, the messages before it connects the exchange. */
    torus_peer_message_t *messages[2]; /* by side: sent, and received. The exchange frees both. */
    int counts[2];
    /* May be NULL. It must fill the buffer up to `moved`, which has grown by the next segment. */
    void (*pack)(void *owner, const torus_peer_message_t *message);
    void *owner;

    bool is_running;
    /* Its communicator is the exchange's own. After its first error, no run starts. */
    torus_mpi_host_t host;

    /* The core sees only the members: the ranks that have messages. The others run nothing. */
    int member_count;
    int *ranks;                          /* by member */
    torus_peer_message_t *(*by_peer)[2]; /* by member and side; NULL where there is none */
    torus_placement_t *placement;
    torus_settings_t settings;
    torus_team_t team;
    torus_comm_t comm;
    torus_notices_t notices;
    torus_arena_t arena;
    torus_schedule_t *schedule;
    torus_run_t *run;
} torus_mpi_exchange_t;

/* An exchange uses the tags below this one. */
#define TORUS_FIRST_FREE_TAG 3

/* Collective. Clear the exchange even if this fails. */
torus_code_t torus_mpi_exchange_connect(torus_mpi_exchange_t *exchange,
                                        const torus_context_t *context, size_t window);

void torus_mpi_exchange_start(torus_mpi_exchange_t *exchange);

/* Never blocks. Returns whether any segment has been sent or has arrived. */
bool torus_mpi_exchange_advance(torus_mpi_exchange_t *exchange);

void torus_mpi_exchange_clear(torus_mpi_exchange_t *exchange);

#endif
