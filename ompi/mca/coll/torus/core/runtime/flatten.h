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

/* The same for a call that has started its first round, and has got no further. */
void torus_flatten_first_round(const torus_operation_t *operation);

#endif
