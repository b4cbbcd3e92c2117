/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The count of dropped packets, from the user's command. */

#ifndef TORUS_BENCH_DROPS_H
#define TORUS_BENCH_DROPS_H

#include <stdint.h>

#include "base/status.h"

/* Runs command in the shell, which must print one number and succeed. */
torus_status_t torus_drops_read(const char *command, int64_t *drops, torus_error_t *error);

#endif
