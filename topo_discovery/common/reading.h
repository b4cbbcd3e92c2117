/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads a whole text from a stream, which may be a pipe, for torus-topo's readers. */

#ifndef TORUS_DISCOVERY_READING_H
#define TORUS_DISCOVERY_READING_H

#include <stdio.h>

#include "base/status.h"

/*
 * Decodes at most TORUS_MAX_FILE_BYTES as torus_to_utf8 does, and refuses a NUL. An error gives the
 * cause alone, with its line in *line, or 0 there. The caller frees *text either way.
 */
torus_status_t torus_read_text(FILE *stream, char **text, int *line, torus_error_t *error);

/* The same for bytes in memory. */
torus_status_t torus_take_text(const char *bytes, size_t length, char **text, int *line,
                               torus_error_t *error);

#endif
