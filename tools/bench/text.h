/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Numbers as people write them, and messages for stderr. */

#ifndef TORUS_BENCH_TEXT_H
#define TORUS_BENCH_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returned by value, so that it can be formatted inside another call's arguments. */
typedef struct {
    char text[256];
} torus_label_t;

torus_label_t torus_label(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Cuts the next item off *list, which becomes NULL after the last. */
torus_label_t torus_next_item(const char **list, char separator);

/* Decimal digits and nothing else. */
bool torus_parse_count(const char *text, uint64_t limit, uint64_t *value);

/* The same with an optional B, K, M or G, in powers of 1024; KiB and KB mean K. */
bool torus_parse_bytes(const char *text, uint64_t limit, uint64_t *value);

torus_label_t torus_format_bytes(size_t bytes);
torus_label_t torus_format_seconds(double seconds);

/* Prints one line to stderr, after the program's name. */
void torus_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
