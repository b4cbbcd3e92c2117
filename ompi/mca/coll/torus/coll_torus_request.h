/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Non-blocking and persistent calls, which Open MPI's progress loop advances. */

#ifndef MCA_COLL_TORUS_REQUEST_H
#define MCA_COLL_TORUS_REQUEST_H

#include "coll_torus_call.h"

/*
 * Starts the call too, unless it is persistent, and never waits for another rank. Returns false if
 * the call is for the fallback, and otherwise sets an MPI code.
 */
bool torus_request_create(torus_module_t *module, const torus_arguments_t *arguments,
                          ompi_request_t **handle, int *code);

/* Leaves the progress loop, before the component is unloaded. */
void torus_requests_close(void);

#endif
