/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* 64-bit FNV-1a, for fingerprints and tables. It resists accidents, not attacks. */

#ifndef TORUS_HASH_H
#define TORUS_HASH_H

#include <stddef.h>
#include <stdint.h>

#define TORUS_HASH_START UINT64_C(14695981039346656037)

static inline uint64_t torus_hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; ++i) {
        hash = (hash ^ ((const unsigned char *) bytes)[i]) * UINT64_C(1099511628211);
    }
    return hash;
}

/* Spreads every bit of value over the result, so that sums of results are good hashes of sets. */
static inline uint64_t torus_hash_word(uint64_t hash, uint64_t value)
{
    for (int round = 0; round < 2; ++round) {
        hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

#endif
