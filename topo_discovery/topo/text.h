/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Formats users' names for torus-topo's output, in a form that is safe for a terminal. */

#ifndef TORUS_TOPO_TEXT_H
#define TORUS_TOPO_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/unicode.h"

static inline bool torus_is_printable(const char *text)
{
    return '\0' == text[torus_printable_span(text)];
}

/* A copy with \xNN for each byte that is not printable. The caller frees it. */
char *torus_printable(const char *text);

/* The names as a list with ranges. The caller frees it. */
char *torus_list_text(const char *const *names, int32_t count);

static inline const char *torus_plural(int32_t count, const char *ending)
{
    return 1 == count ? "" : ending;
}

#endif
