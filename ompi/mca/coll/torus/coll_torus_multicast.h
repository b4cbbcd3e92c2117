/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Blocking Bcast and Scatter by IP multicast. */

#ifndef MCA_COLL_TORUS_MULTICAST_H
#define MCA_COLL_TORUS_MULTICAST_H

#include "coll_torus_call.h"

/*
 * Runs a blocking call that was created but not started, with its MPI code in call->error. Returns
 * false instead, on all ranks alike, if the call is better left to unicast.
 */
bool torus_multicast_run(torus_call_t *call);

#endif
