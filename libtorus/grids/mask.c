/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "grids/mask.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "errors.h"

torus_code_t torus_mask_allocate(int64_t width, int64_t height, torus_mask_t **mask)
{
    *mask = NULL;
    if (width < 1 || height < 1) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "the mask has no cells");
    }
    if (width > TORUS_MAX_SIDE || height > TORUS_MAX_SIDE || width * height > TORUS_MAX_CELLS) {
        return TORUS_RAISE(TORUS_E_LIMIT,
                           "a mask has at most %" PRId64 " cells, and %" PRId64 " a side",
                           TORUS_MAX_CELLS, TORUS_MAX_SIDE);
    }
    *mask = calloc(1, sizeof(**mask) + (size_t) (width * height));
    if (NULL == *mask) {
        return TORUS_NO_MEMORY();
    }
    (*mask)->width = width;
    (*mask)->height = height;
    return TORUS_SUCCESS;
}

/* Partition files hold the digest, so it must never change. */
void torus_mask_seal(torus_mask_t *mask)
{
    const int64_t cells = mask->width * mask->height;
    uint64_t bits = 0;

    mask->digest = torus_hash_word(TORUS_HASH_START, (uint64_t) mask->width);
    for (int64_t i = 0; i < cells; ++i) {
        bits = bits << 1 | mask->fixed[i];
        if (63 == i % 64 || i == cells - 1) {
            mask->digest = torus_hash_word(mask->digest, bits);
        }
    }
}

torus_code_t torus_mask_create(int64_t width, int64_t height, const unsigned char *fixed,
                               torus_mask_t **mask)
{
    if (NULL == mask) {
        return TORUS_NULL_ARGUMENT();
    }
    const torus_code_t code = torus_mask_allocate(width, height, mask);

    if (TORUS_SUCCESS == code) {
        for (int64_t i = 0; NULL != fixed && i < width * height; ++i) {
            (*mask)->fixed[i] = 0 != fixed[i];
        }
        torus_mask_seal(*mask);
    }
    return code;
}

const unsigned char *torus_mask_cells(const torus_mask_t *mask, int64_t *width, int64_t *height)
{
    if (NULL != width) {
        *width = NULL == mask ? 0 : mask->width;
    }
    if (NULL != height) {
        *height = NULL == mask ? 0 : mask->height;
    }
    return NULL == mask ? NULL : mask->fixed;
}

void torus_mask_free(torus_mask_t *mask)
{
    free(mask);
}
