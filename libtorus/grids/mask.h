/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The inside of a mask, for its readers, the cost model and halos. */

#ifndef TORUS_MASK_H
#define TORUS_MASK_H

#include "torus.h"

#define TORUS_MAX_SIDE (INT64_C(1) << 20)
#define TORUS_MAX_CELLS (INT64_C(1) << 30)

struct torus_mask {
    int64_t width;
    int64_t height;
    uint64_t digest;
    unsigned char fixed[];
};

/* A mask of free cells. The caller fills it in and then seals it, which computes its digest. */
torus_code_t torus_mask_allocate(int64_t width, int64_t height, torus_mask_t **mask);
void torus_mask_seal(torus_mask_t *mask);

static inline bool torus_is_free(const torus_mask_t *mask, int64_t x, int64_t y)
{
    return 0 == mask->fixed[y * mask->width + x];
}

#endif
