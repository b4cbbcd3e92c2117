/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The local transpose. */

#ifndef TORUS_TILES_H
#define TORUS_TILES_H

#include <stddef.h>
#include <stdint.h>

/* Element (r, c) goes from row r of `from` to row c of `to`. Strides are bytes from row to row. */
typedef struct {
    const char *from;
    ptrdiff_t from_stride;
    char *to;
    ptrdiff_t to_stride;
    int64_t rows;
    int64_t columns;
} torus_turn_t;

void torus_turn(const torus_turn_t *turn, size_t element_size);

#endif
