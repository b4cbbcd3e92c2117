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

#include <stdbool.h>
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

/* Decimal digits and nothing else. */
bool torus_parse_count(const char *text, uint64_t limit, uint64_t *value);

/* A size on a command line: a count and perhaps B, K, M or G. There KB is 1024 bytes, like KiB. */
bool torus_parse_bytes(const char *text, uint64_t limit, uint64_t *value);

/* Divides *bytes by the largest unit that leaves no remainder: returns "B", "KiB", "MiB" or "GiB".
 */
const char *torus_size_unit(size_t *bytes);

/* "4ms", "250us" */
torus_status_t torus_parse_time(const char *text, double *seconds, torus_error_t *error);

#endif
