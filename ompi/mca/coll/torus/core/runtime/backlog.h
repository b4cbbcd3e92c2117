/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A receiver that lags keeps every eager message that it has not asked for yet, and a root could
 * send it any number. This bounds that backlog by bytes, and makes no sender wait below the bound.
 */

#ifndef TORUS_BACKLOG_H
#define TORUS_BACKLOG_H

#include "runtime/team.h"

/* Gives the communicator its counters, if it has none yet. Returns false if memory ran out. */
bool torus_backlog_open(torus_comm_t *comm);

/* Sends a message and counts it. *request is NULL if the send has ended already. */
torus_status_t torus_backlog_send(const torus_comm_t *comm, int32_t peer, int tag,
                                  const void *bytes, size_t length, void **request);

/*
 * Whether a sender has to wait for the peer to catch up a little, though never up to the message
 * that it has just sent. `senders` is how many ranks may be filling that peer at once.
 */
bool torus_backlog_is_full(const torus_comm_t *comm, int32_t peer, int32_t senders);

void torus_backlog_close(torus_comm_t *comm);

#endif
