/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Slurm's host lists, such as "login,r[1-2]n[01-16,20]-ib". */

#ifndef TORUS_HOSTLIST_H
#define TORUS_HOSTLIST_H

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* The name lasts for the call. Anything but TORUS_OK ends the expansion, and is its result. */
typedef torus_status_t (*torus_hostlist_visit_t)(const char *name, size_t length, void *context);

/*
 * Checks the list and counts its names, repeats included, in the time that it takes to read it.
 * More than TORUS_MAX_HOSTS are an error.
 */
torus_status_t torus_hostlist_count(const char *list, int32_t *count, torus_error_t *error);

/* Visits the names in order, or none of them if torus_hostlist_count refuses the list. */
torus_status_t torus_hostlist_expand(const char *list, torus_hostlist_visit_t visit, void *context,
                                     torus_error_t *error);

#endif
