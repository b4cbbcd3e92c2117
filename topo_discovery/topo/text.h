/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Users' names on their way to a terminal. */

#ifndef TORUS_TOPO_TEXT_H
#define TORUS_TOPO_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The bytes of the UTF-8 character at text; 0 if it is malformed, a control, or reorders text. */
size_t torus_printable_length(const char *text);

bool torus_is_printable(const char *text);

/* A copy with every other byte as \xNN. The caller frees it. */
char *torus_printable(const char *text);

/* Prints the text in that way, and ends the line. */
void torus_say(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The names as a list with ranges. The caller frees it. */
char *torus_list_text(const char *const *names, int32_t count);

static inline const char *torus_plural(int32_t count, const char *ending)
{
    return 1 == count ? "" : ending;
}

#endif
