/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Runs a timetable over public MPI, again and again, on a communicator of its own. */

#ifndef TORUS_DELIVERY_H
#define TORUS_DELIVERY_H

#include "network/timetable.h"

typedef struct torus_delivery torus_delivery_t;

/* Called before a parcel's bytes are sent, up to its `moved`, which has just grown. May be NULL. */
typedef void (*torus_fill_fn_t)(void *owner, const torus_parcel_t *parcel);

/* Collective. It borrows the parcels, whose buffers may change between runs. */
torus_code_t torus_delivery_create(const torus_context_t *context, const torus_parcels_t *parcels,
                                   size_t window, torus_delivery_t **delivery);

MPI_Comm torus_delivery_comm(const torus_delivery_t *delivery);

void torus_delivery_start(torus_delivery_t *delivery, torus_fill_fn_t fill, void *owner);

/* Never blocks. Returns whether any message has ended. */
bool torus_delivery_advance(torus_delivery_t *delivery);

bool torus_delivery_is_done(const torus_delivery_t *delivery);

/* MPI's code for the first failure of any run. After one, a run ends as soon as it can. */
int torus_delivery_error(const torus_delivery_t *delivery);

void torus_delivery_free(torus_delivery_t *delivery);

#endif
