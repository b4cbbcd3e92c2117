/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Figures with their units, read alike in every locale. An error gives the cause and the right
 * spelling, and leaves it to the caller to quote the text.
 */

#ifndef TORUS_UNITS_H
#define TORUS_UNITS_H

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* "25Gbps", "2.5G", "100Mbit/s" */
torus_status_t torus_parse_rate(const char *text, double *bits_per_second, torus_error_t *error);

/* "2x100Gbps", or a rate alone for one cable */
torus_status_t torus_parse_cables(const char *text, int32_t *count, double *bits_per_second,
                                  torus_error_t *error);

/* "512KiB", "1.5MB" */
torus_status_t torus_parse_size(const char *text, size_t *bytes, torus_error_t *error);

/* "4ms", "250us" */
torus_status_t torus_parse_time(const char *text, double *seconds, torus_error_t *error);

#endif
