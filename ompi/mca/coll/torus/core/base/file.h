/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Loads a whole file. It is the only access to the file system that the readers have. */

#ifndef TORUS_FILE_H
#define TORUS_FILE_H

#include <stddef.h>

#include "base/status.h"

/*
 * Reads a regular file of at most TORUS_MAX_FILE_BYTES; a pipe or a device, which might never
 * end, is refused. The caller frees *bytes. An error gives the cause without the path.
 */
torus_status_t torus_file_load(const char *path, char **bytes, size_t *length,
                               torus_error_t *error);

#endif
