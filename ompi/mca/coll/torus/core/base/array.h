/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Grows an array by doubling, for code that keeps a count but no capacity. */

#ifndef TORUS_ARRAY_H
#define TORUS_ARRAY_H

#include <stdint.h>
#include <stdlib.h>

/*
 * Makes room for one more item in an array of count, which started as NULL and has only grown this
 * way: its capacity is then the next power of two. Returns NULL, and keeps items, on failure.
 */
static inline void *torus_array_extend(void *items, int32_t count, size_t item_size)
{
    if (0 != (count & (count - 1))) {
        return items;
    }
    return reallocarray(items, 0 == count ? 1 : 2 * (size_t) count, item_size);
}

/* The same for an array that also shrinks, or did not start empty, and so records its capacity. */
static inline void *torus_array_grow(void *items, int32_t count, int32_t *capacity, size_t size)
{
    if (count < *capacity) {
        return items;
    }
    if (*capacity > INT32_MAX / 4) {
        return NULL;
    }
    int32_t larger = 2 * *capacity + 64;
    void *grown = realloc(items, (size_t) larger * size);
    if (NULL != grown) {
        *capacity = larger;
    }
    return grown;
}

/* Zeroed. NULL always means that memory ran out, even for an empty array. */
static inline void *torus_array_create(size_t count, size_t size)
{
    return calloc(count + 1, size);
}

#endif
