/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A host's membership of an IPv4 multicast group, on one interface. It needs no route. */

#ifndef TORUS_SOCKET_H
#define TORUS_SOCKET_H

#include "algorithms/multicast/group.h"

typedef struct torus_socket torus_socket_t;

/* Its context is a socket that has joined. */
extern const torus_medium_t torus_socket_medium;

/*
 * Opens one on the first interface that can multicast: of those named in `include`, or if that is
 * empty, of those whose name starts with none in `exclude`. Lists have commas, and may be NULL.
 * Returns NULL, with errno, if it cannot.
 */
torus_socket_t *torus_socket_open(const char *include, const char *exclude,
                                  torus_capacity_t *capacity);

/* The identity gives the group's address and port. Returns false, with errno, if it cannot. */
bool torus_socket_join(torus_socket_t *endpoint, uint64_t identity);

/* Leaves the group. NULL is fine. */
void torus_socket_close(torus_socket_t *endpoint);

#endif
