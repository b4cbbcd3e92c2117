/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Turns a file's bytes into UTF-8 for the readers, and keeps what is printed safe for a terminal.
 */

#ifndef TORUS_UNICODE_H
#define TORUS_UNICODE_H

#include <stdint.h>
#include <stdio.h>

#define TORUS_BYTE_ORDER_MARK u8"\ufeff"

/*
 * A copy in UTF-8 of bytes that are UTF-8, or UTF-16 with a byte-order mark. Its lines end in LF,
 * it has no marks and no final Ctrl-Z, and a NUL follows it. Updates *length. The caller frees the
 * copy; NULL sets errno, to ENOMEM if memory ran out.
 */
char *torus_to_utf8(const char *bytes, size_t *length);

/* The bytes of the UTF-8 character at text, and its code; 0 if it is malformed or the final NUL. */
size_t torus_utf8_decode(const char *text, uint32_t *code);

/* The same, but 0 also for a control, and for a character that reorders text. */
size_t torus_printable_length(const char *text);

/* The bytes before the first that is not printable. */
size_t torus_printable_span(const char *text);

/* Prints text, with \xNN for each byte that is not printable, and then ending as it is. */
void torus_print_escaped(FILE *stream, const char *text, const char *ending);

/* Prints one line in that way. */
void torus_say(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
