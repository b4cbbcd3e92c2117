/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The mask that the Jacobi solver uses when it is given none. */

#ifndef CHANNEL_H
#define CHANNEL_H

#include <torus.h>

/* A channel with banks, a few islands, and a dam with a sluice. Collective. */
torus_mask_t *make_channel(int64_t width);

#endif
