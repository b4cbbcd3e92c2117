/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The data of a blocking Bcast or Scatter, by IP multicast. It waits until the data has moved. */

#ifndef TORUS_MULTICAST_H
#define TORUS_MULTICAST_H

#include "runtime/operation.h"

/* All ranks know the size by now. Returns false, on all alike, if they must use unicast. */
bool torus_multicast_run(torus_operation_t *operation);

#endif
