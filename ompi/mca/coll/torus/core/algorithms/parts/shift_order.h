/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The order of an exchange for the alltoall algorithms `shift` and `by_host`. */

#ifndef TORUS_SHIFT_ORDER_H
#define TORUS_SHIFT_ORDER_H

#include "algorithms/parts/exchange.h"

/* In its k-th step, every member sends to the one k places on. A query costs O(log members). */
torus_order_t torus_shift_order(int32_t members);

#endif
