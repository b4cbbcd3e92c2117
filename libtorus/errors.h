/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How the library's functions fail: each notes a cause for its thread, and returns a code. */

#ifndef TORUS_ERRORS_H
#define TORUS_ERRORS_H

#include "torus.h"

#include <stdio.h>

#include "base/status.h"

/* What torus_last_error() gives this thread. */
torus_error_t *torus_cause(void);

void torus_set_cause(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Notes the cause, and gives the code. */
#define TORUS_RAISE(code, ...) (torus_set_cause(__VA_ARGS__), (code))

#define TORUS_NO_MEMORY() TORUS_RAISE(TORUS_E_MEMORY, "out of memory")
#define TORUS_NULL_ARGUMENT() TORUS_RAISE(TORUS_E_ARGUMENT, "%s: an argument is NULL", __func__)
#define TORUS_AFTER_MPI() TORUS_RAISE(TORUS_E_STATE, "MPI has been finalised")

/* The code for a number that is out of range. */
#define TORUS_RANGE_CODE(value, max) ((value) > (max) ? TORUS_E_LIMIT : TORUS_E_ARGUMENT)

/* Fails, naming the number, unless it is from `min` to `max`. */
torus_code_t torus_check_range(const char *name, int64_t value, int64_t min, int64_t max);

/* Closes a file that was written, or is NULL as it could not be opened, and reports any failure. */
torus_code_t torus_close_output(FILE *file, const char *path);

/* Whether MPI has been finalised. Nearly any call of MPI would then abort. */
bool torus_mpi_has_ended(void);

/* Turns the result of an MPI function into a code, with MPI's message as the cause. */
torus_code_t torus_check_mpi(int status);

#endif
