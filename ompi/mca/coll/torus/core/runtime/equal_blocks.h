/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Alltoall and Allgather, whose blocks should all have one size. A rank that names just what it
 * sends starts at once. One that does not first tells all others what it sends, and learns what
 * they do. None of them can finish without its blocks, so all are there to answer.
 */

#ifndef TORUS_EQUAL_BLOCKS_H
#define TORUS_EQUAL_BLOCKS_H

#include "runtime/operation.h"

void torus_equal_blocks_start(torus_operation_t *operation);

#endif
