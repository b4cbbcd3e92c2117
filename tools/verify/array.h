/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef TORUS_VERIFY_ARRAY_H
#define TORUS_VERIFY_ARRAY_H

#include <stdint.h>
#include <stdlib.h>

/* A comparison's result, for qsort(). */
#define TORUS_ORDER(left, right) (((left) > (right)) - ((left) < (right)))

/* Zeroed. NULL always means that memory ran out, even for an empty array. */
static inline void *torus_array_create(size_t count, size_t size)
{
    return calloc(count + 1, size);
}

/* Returns the array with room for one more than count items, or NULL, leaving it as it was. */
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

#endif
