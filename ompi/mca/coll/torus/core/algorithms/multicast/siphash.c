/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/multicast/siphash.h"

#define WORD sizeof(uint64_t)
#define FINAL_ROUNDS 4

typedef struct {
    uint64_t v0;
    uint64_t v1;
    uint64_t v2;
    uint64_t v3;
} state_t;

static inline uint64_t rotate_left(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void sip_round(state_t *state)
{
    state->v0 += state->v1;
    state->v2 += state->v3;
    state->v1 = rotate_left(state->v1, 13) ^ state->v0;
    state->v3 = rotate_left(state->v3, 16) ^ state->v2;
    state->v2 += state->v1;
    state->v0 = rotate_left(state->v0, 32) + state->v3;
    state->v1 = rotate_left(state->v1, 17) ^ state->v2;
    state->v3 = rotate_left(state->v3, 21) ^ state->v0;
    state->v2 = rotate_left(state->v2, 32);
}

static inline void compress(state_t *state, uint64_t word)
{
    state->v3 ^= word;
    sip_round(state);
    sip_round(state);
    state->v0 ^= word;
}

static inline void compress_words(state_t *state, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; ++i) {
        compress(state, torus_load_le(bytes + i * WORD, WORD));
    }
}

uint64_t torus_siphash(torus_siphash_key_t key, const uint8_t *header, size_t header_length,
                       const uint8_t *payload, size_t payload_length)
{
    const uint64_t length = header_length + payload_length;
    const size_t rest = payload_length % WORD;
    /* In ASCII, "somepseudorandomlygeneratedbytes". */
    state_t state = {key.k0 ^ UINT64_C(0x736f6d6570736575), key.k1 ^ UINT64_C(0x646f72616e646f6d),
                     key.k0 ^ UINT64_C(0x6c7967656e657261), key.k1 ^ UINT64_C(0x7465646279746573)};

    compress_words(&state, header, header_length / WORD);
    compress_words(&state, payload, payload_length / WORD);
    /* The length's low byte tells the zeros that fill the last word from the message's own. */
    compress(&state, length << 56 | torus_load_le(payload + payload_length - rest, rest));
    state.v2 ^= 0xff;
    for (int i = 0; i < FINAL_ROUNDS; ++i) {
        sip_round(&state);
    }
    return state.v0 ^ state.v1 ^ state.v2 ^ state.v3;
}
