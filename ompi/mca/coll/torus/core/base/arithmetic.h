/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Integer arithmetic that several layers need, so that none has to link libm. */

#ifndef TORUS_ARITHMETIC_H
#define TORUS_ARITHMETIC_H

#include <stddef.h>
#include <stdint.h>

/* These evaluate their arguments twice. */
#define TORUS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TORUS_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t torus_clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : TORUS_MIN(value, high);
}

/* The remainder that is never negative. Most values are within one turn, and need no division. */
static inline int64_t torus_mod(int64_t value, int64_t modulus)
{
    const int64_t near = value < 0 ? value + modulus : value < modulus ? value : value - modulus;

    if ((uint64_t) near < (uint64_t) modulus) {
        return near;
    }
    int64_t remainder = value % modulus;
    return remainder < 0 ? remainder + modulus : remainder;
}

static inline size_t torus_divide_up(size_t value, size_t divisor)
{
    return value / divisor + (0 != value % divisor);
}

/* The least n with 2^n >= value. */
static inline int32_t torus_log2_up(int64_t value)
{
    return value <= 1 ? 0 : 64 - __builtin_clzll((unsigned long long) value - 1);
}

static inline int torus_compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* For qsort and bsearch. */
static inline int torus_compare_ints(const void *left, const void *right)
{
    return torus_compare(*(const int *) left, *(const int *) right);
}

#endif
