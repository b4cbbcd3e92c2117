/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * SipHash-2-4, by Aumasson and Bernstein: a message authentication code with a 128-bit key and a
 * 64-bit tag. datagram.c tags datagrams with it.
 */

#ifndef TORUS_SIPHASH_H
#define TORUS_SIPHASH_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Reads a little-endian number of up to eight bytes. */
static inline uint64_t torus_load_le(const uint8_t *bytes, size_t length)
{
    uint64_t word = 0;

    memcpy(&word, bytes, length);
    return le64toh(word);
}

/* The key's first and last eight bytes, as little-endian numbers. */
typedef struct {
    uint64_t k0;
    uint64_t k1;
} torus_siphash_key_t;

/*
 * The tag of a header followed by a payload, which need not be adjacent in memory. The header's
 * length must be a multiple of 8. The time taken depends on the lengths alone.
 */
uint64_t torus_siphash(torus_siphash_key_t key, const uint8_t *header, size_t header_length,
                       const uint8_t *payload, size_t payload_length);

#endif
