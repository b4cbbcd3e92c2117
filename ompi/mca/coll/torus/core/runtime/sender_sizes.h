/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Bcast, Gather, Scatter, their v forms, Allgatherv and the neighbour collectives. The sender's
 * size rules: a first round spreads it, and whatever that round did not carry follows.
 */

#ifndef TORUS_SENDER_SIZES_H
#define TORUS_SENDER_SIZES_H

#include "runtime/operation.h"

void torus_sender_sizes_start(torus_operation_t *operation);

#endif
