/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A communicator's multicast group. Only blocking calls use it, and MPI lets a communicator have
 * one of those at a time, so it needs no lock. Functions that take an operation are collective,
 * wait, and leave their errors in it.
 */

#ifndef TORUS_MULTICAST_GROUP_H
#define TORUS_MULTICAST_GROUP_H

#include "runtime/operation.h"

/*
 * Whether the ranks can go on to multicast the operation's data. It joins the group the first time,
 * and now and then checks that datagrams still arrive.
 */
bool torus_multicast_prepare(torus_operation_t *operation);

/* Copies the root's bytes, at most TORUS_MAX_RELAYED, to all ranks. */
void torus_multicast_transfer(torus_operation_t *operation, void *bytes, size_t length);

/* Local. */
void torus_multicast_leave(torus_comm_t *comm);

#endif
