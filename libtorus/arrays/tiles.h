/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The transpose of a matrix in local memory, in tiles that suit the cache. */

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
} torus_tile_t;

void torus_local_transpose(const torus_tile_t *matrix, size_t element_size);

#endif
