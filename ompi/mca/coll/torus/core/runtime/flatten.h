/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Makes a flat plan of what a blocking call has done, for a host that looked and found none. */

#ifndef TORUS_FLATTEN_H
#define TORUS_FLATTEN_H

#include "runtime/operation.h"

/* The operation has finished. If calls like it cannot run flat, it leaves a plan that says so. */
void torus_flatten(const torus_operation_t *operation);

/* The same for a call that has got no further than its first message. */
void torus_flatten_rehearsal(const torus_operation_t *operation);

/* A plan for an Alltoall or Allgather that has none yet, from a model; or else NULL. */
const torus_flat_plan_t *torus_flatten_by_model(torus_comm_t *comm, torus_collective_t collective,
                                                size_t bytes);

#endif
