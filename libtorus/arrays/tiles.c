/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A tile is a cache line wide on both sides, so each line is read or written in one go, whatever
 * the strides do to the cache. It is turned in squares of one vector register a row.
 */

#include "arrays/tiles.h"

#include <string.h>

#include "base/arithmetic.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LINE_BYTES 64
#define VECTOR_BYTES 16
#define MIN_TILE 4

/* Tiles are taken down this many rows before moving on, which bounds the pages in use. */
#define BAND_ROWS 64

/* So that each element size gets code of its own. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED torus_tile_t part_of(const torus_tile_t *matrix, int64_t row, int64_t column,
                                 int64_t side, size_t size)
{
    return (torus_tile_t){matrix->from + row * matrix->from_stride + column * (ptrdiff_t) size,
                          matrix->from_stride,
                          matrix->to + column * matrix->to_stride + row * (ptrdiff_t) size,
                          matrix->to_stride,
                          TORUS_MIN(side, matrix->rows - row),
                          TORUS_MIN(side, matrix->columns - column)};
}

SPECIALISED void transpose_elements(const torus_tile_t *matrix, size_t size)
{
    for (int64_t column = 0; column < matrix->columns; ++column) {
        for (int64_t row = 0; row < matrix->rows; ++row) {
            const torus_tile_t element = part_of(matrix, row, column, 1, size);
            memcpy(element.to, element.from, size);
        }
    }
}

#ifdef __SSE2__

SPECIALISED void interleave(__m128i a, __m128i b, __m128i out[2], size_t size)
{
    out[0] = 1 == size   ? _mm_unpacklo_epi8(a, b)
             : 2 == size ? _mm_unpacklo_epi16(a, b)
             : 4 == size ? _mm_unpacklo_epi32(a, b)
                         : _mm_unpacklo_epi64(a, b);
    out[1] = 1 == size   ? _mm_unpackhi_epi8(a, b)
             : 2 == size ? _mm_unpackhi_epi16(a, b)
             : 4 == size ? _mm_unpackhi_epi32(a, b)
                         : _mm_unpackhi_epi64(a, b);
}

/* A perfect shuffle of the rows, log2(side) times over, transposes them. */
SPECIALISED void transpose_square(const torus_tile_t *matrix, size_t size)
{
    const int64_t side = (int64_t) (VECTOR_BYTES / size);
    const int rounds = __builtin_ctzll((unsigned long long) side);
    __m128i rows[2][VECTOR_BYTES];

#pragma GCC unroll 16
    for (int64_t i = 0; i < side; ++i) {
        rows[0][i] = _mm_loadu_si128((const __m128i *) (matrix->from + i * matrix->from_stride));
    }
#pragma GCC unroll 4
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < side / 2; ++i) {
            interleave(rows[round % 2][i], rows[round % 2][i + side / 2],
                       &rows[1 - round % 2][2 * i], size);
        }
    }
#pragma GCC unroll 16
    for (int64_t i = 0; i < side; ++i) {
        _mm_storeu_si128((__m128i *) (matrix->to + i * matrix->to_stride), rows[rounds % 2][i]);
    }
}

#else

SPECIALISED void transpose_square(const torus_tile_t *matrix, size_t size)
{
    transpose_elements(matrix, size);
}

#endif

SPECIALISED void transpose_full_tile(const torus_tile_t *tile, size_t size)
{
    const int64_t tile_side = (int64_t) (LINE_BYTES / size);
    const int64_t side = (int64_t) (VECTOR_BYTES / size);

    for (int64_t column = 0; column < tile_side; column += side) {
#pragma GCC unroll 4
        for (int64_t row = 0; row < tile_side; row += side) {
            const torus_tile_t square = part_of(tile, row, column, side, size);
            transpose_square(&square, size);
        }
    }
}

SPECIALISED void transpose_tiles(const torus_tile_t *matrix, size_t size)
{
    const int64_t side = TORUS_MAX((int64_t) (LINE_BYTES / size), MIN_TILE);
    const int64_t band_rows = BAND_ROWS / side * side;

    for (int64_t band = 0; band < matrix->rows; band += band_rows) {
        const int64_t end = TORUS_MIN(band + band_rows, matrix->rows);

        for (int64_t column = 0; column < matrix->columns; column += side) {
            for (int64_t row = band; row < end; row += side) {
                const torus_tile_t tile = part_of(matrix, row, column, side, size);

                /* Hardware prefetchers do not follow so long a stride. */
                for (int64_t next = column + side;
                     next < column + 2 * side && next < matrix->columns; ++next) {
                    __builtin_prefetch(tile.to + (next - column) * tile.to_stride, 1);
                }
                if (size < VECTOR_BYTES && 0 == VECTOR_BYTES % size && side == tile.rows
                    && side == tile.columns) {
                    transpose_full_tile(&tile, size);
                } else {
                    transpose_elements(&tile, size);
                }
            }
        }
    }
}

void torus_local_transpose(const torus_tile_t *matrix, size_t element_size)
{
    /* With a copy, the compiler knows that the stores do not change these fields. */
    const torus_tile_t whole = *matrix;

    switch (element_size) {
    case 1:
        transpose_tiles(&whole, 1);
        break;
    case 2:
        transpose_tiles(&whole, 2);
        break;
    case 4:
        transpose_tiles(&whole, 4);
        break;
    case 8:
        transpose_tiles(&whole, 8);
        break;
    case 16:
        transpose_tiles(&whole, 16);
        break;
    default:
        transpose_tiles(&whole, element_size);
    }
}
