/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Allocation for the tools, which end with a message and status 1 when memory runs out. */

#ifndef TORUS_DISCOVERY_MEMORY_H
#define TORUS_DISCOVERY_MEMORY_H

#include <stddef.h>

_Noreturn void torus_out_of_memory(void);

/* Passes on what an allocating function returned, unless that is NULL. */
void *torus_need(void *memory) __attribute__((returns_nonnull));

/* Zeroed. */
void *torus_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* The caller frees the text. */
char *torus_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
