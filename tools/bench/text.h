/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Numbers as people write them, and messages for stderr. */

#ifndef TORUS_BENCH_TEXT_H
#define TORUS_BENCH_TEXT_H

#include "base/unicode.h"
#include "base/units.h"

/* Returned by value, so that it can be formatted inside another call's arguments. */
typedef struct {
    char text[256];
} torus_label_t;

torus_label_t torus_label(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Cuts the next item off *list, which becomes NULL after the last. */
torus_label_t torus_next_item(const char **list, char separator);

torus_label_t torus_format_bytes(size_t bytes);
torus_label_t torus_format_seconds(double seconds);

/* Prints one line to stderr, after the program's name. */
#define TORUS_BENCH_SAY(...) torus_say(stderr, "torus-bench: " __VA_ARGS__)

#endif
