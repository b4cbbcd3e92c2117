/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A communicator's multicast group. Only blocking calls use it, and MPI lets a communicator have
 * one of those at a time, so it needs no lock. Functions that take a call are collective, and leave
 * their errors in it.
 */

#ifndef MCA_COLL_TORUS_MULTICAST_GROUP_H
#define MCA_COLL_TORUS_MULTICAST_GROUP_H

#include "multicast/socket.h"

struct torus_call;

typedef enum {
    TORUS_MULTICAST_UNTRIED,
    TORUS_MULTICAST_JOINED,
    TORUS_MULTICAST_GIVEN_UP
} torus_multicast_state_t;

/* All zero at first. But for the socket and what `group` counts, it is the same on all ranks. */
typedef struct {
    torus_multicast_state_t state;
    torus_capacity_t capacity;
    torus_socket_t *socket; /* on each host's leader */
    torus_group_t group;
    double review_period; /* estimated seconds of transfers */
    double unreviewed;
} torus_multicast_t;

/*
 * Whether the ranks can go on to a call that is estimated to take so long. It joins the group the
 * first time, and now and then checks that datagrams still arrive.
 */
bool torus_multicast_prepare(struct torus_call *call, double seconds);

/* Copies the root's bytes, at most TORUS_MOST_RELAYED, to all ranks. */
void torus_multicast_transfer(struct torus_call *call, void *bytes, size_t length);

/* Local. */
void torus_multicast_leave(torus_multicast_t *multicast);

#endif
