/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The job of a neighbour collective, which has a block for each side of a rank in its grid. */

#ifndef MCA_COLL_TORUS_SIDES_H
#define MCA_COLL_TORUS_SIDES_H

#include "coll_torus_call.h"

/*
 * Completes call->job with the messages between this rank and its neighbours, which is all that it
 * knows. The call owns the list. Returns an MPI code.
 */
int torus_sides_read(torus_call_t *call);

#endif
