/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef CHANNEL_H
#define CHANNEL_H

#include <torus.h>

/* The built-in mask: a channel with banks, a few islands, and a dam with a sluice. Collective. */
torus_mask_t *make_channel(int64_t width);

#endif
