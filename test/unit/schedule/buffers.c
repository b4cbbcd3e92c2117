/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "buffers.h"

#include <string.h>

#include "verify/contract.h"

/* A byte stands for x -> a x + b modulo 16. With a odd, no operand can mask another. */
static uint8_t compose(uint8_t left, uint8_t right)
{
    unsigned factor = (left >> 4U) | 1U;
    unsigned product = factor * ((right >> 4U) | 1U);
    unsigned sum = factor * right + left;
    return (uint8_t) ((product & 14U) << 4U | ((left ^ right) & 16U) | (sum & 15U));
}

/* The carry runs through the element, so a cut inside one changes the sum. */
static void add(const uint8_t *source, uint8_t *target, size_t element)
{
    unsigned carry = 0;
    for (size_t i = 0; i < element; ++i) {
        carry += (unsigned) source[i] + target[i];
        target[i] = (uint8_t) carry;
        carry >>= 8U;
    }
}

void torus_buffers_combine(const torus_coll_spec_t *spec, const uint8_t *source, uint8_t *target,
                           size_t length)
{
    const size_t unit = torus_scenario_unit(spec);
    for (size_t i = 0; spec->ordered && i < length; ++i) {
        target[i] = compose(source[i], target[i]);
    }
    for (size_t i = 0; !spec->ordered && i < length; i += unit) {
        add(source + i, target + i, unit);
    }
}

static void create_block(block_t *block, size_t size, random_t *random)
{
    *block = (block_t){.bytes = allocate(size, 1), .size = size};
    uint64_t word = random_word(random);
    for (size_t i = 0; i < size; i += sizeof(word)) {
        word = torus_hash_word(word, i);
        memcpy(block->bytes + i, &word, size - i < sizeof(word) ? size - i : sizeof(word));
    }
}

static void expect_copy(block_t *block, const block_t *source)
{
    REQUIRE(NULL != source->bytes && block->size == source->size, "two ranks' blocks differ");
    block->expected = allocate(block->size, 1);
    memcpy(block->expected, source->bytes, block->size);
}

static void expect_reduction(const buffers_t *buffers, block_t *block, int32_t index)
{
    int32_t last = buffers->scenario->cluster.size - 1;
    expect_copy(block, &buffers->blocks[last][TORUS_INPUT][index]);
    for (int32_t rank = last - 1; rank >= 0; --rank) {
        torus_buffers_combine(&buffers->scenario->spec,
                              buffers->blocks[rank][TORUS_INPUT][index].bytes, block->expected,
                              block->size);
    }
}

static void expect_output(buffers_t *buffers, int32_t rank, int32_t index)
{
    const torus_coll_spec_t *spec = &buffers->scenario->spec;
    block_t *block = &buffers->blocks[rank][TORUS_OUTPUT][index];
    switch (spec->pattern) {
    case TORUS_ALLTOALL:
    case TORUS_ALLTOALLV:
        expect_copy(block, &buffers->blocks[index][TORUS_INPUT][rank]);
        break;
    case TORUS_ALLGATHER:
    case TORUS_GATHER:
        expect_copy(block, &buffers->blocks[index][TORUS_INPUT][0]);
        break;
    case TORUS_SCATTER:
        expect_copy(block, &buffers->blocks[spec->root][TORUS_INPUT][rank]);
        break;
    case TORUS_BCAST:
        expect_copy(block, &buffers->blocks[spec->root][TORUS_OUTPUT][0]);
        break;
    case TORUS_NEIGHBOURS:
        if (0 != block->size) {
            const torus_data_origin_t origin = torus_contract_origin(spec, rank, index);
            expect_copy(block, &buffers->blocks[origin.rank][TORUS_INPUT][origin.block]);
        }
        break;
    case TORUS_ALLREDUCE:
        if (rank > 0) {
            block->expected = allocate(block->size, 1);
            memcpy(block->expected, buffers->blocks[0][TORUS_OUTPUT][0].expected, block->size);
        } else {
            expect_reduction(buffers, block, 0);
        }
        break;
    default:
        expect_reduction(buffers, block, TORUS_REDUCE_SCATTER == spec->pattern ? rank : 0);
    }
}

void torus_buffers_init(buffers_t *buffers, const scenario_t *scenario, random_t *random)
{
    const torus_coll_spec_t *spec = &scenario->spec;
    *buffers = (buffers_t){.scenario = scenario};
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        for (torus_buffer_t buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
            for (int32_t i = 0; i < torus_spec_blocks(spec, rank, buffer); ++i) {
                create_block(&buffers->blocks[rank][buffer][i],
                             torus_spec_block_size(spec, rank, buffer, i), random);
            }
        }
        if (NULL != scenario->schedules[rank]) {
            create_block(buffers->blocks[rank][TORUS_SCRATCH], scenario->schedules[rank]->scratch,
                         random);
        }
    }
    for (int32_t rank = 0; rank < scenario->cluster.size; ++rank) {
        for (int32_t i = 0; i < torus_spec_blocks(spec, rank, TORUS_INPUT); ++i) {
            block_t *input = &buffers->blocks[rank][TORUS_INPUT][i];
            expect_copy(input, input);
        }
        for (int32_t i = 0; i < torus_spec_blocks(spec, rank, TORUS_OUTPUT); ++i) {
            expect_output(buffers, rank, i);
        }
    }
}

void torus_buffers_destroy(buffers_t *buffers)
{
    for (int32_t rank = 0; rank < MAX_RANKS; ++rank) {
        for (torus_buffer_t buffer = TORUS_INPUT; buffer <= TORUS_SCRATCH; ++buffer) {
            for (int32_t i = 0; i < MAX_RANKS; ++i) {
                free(buffers->blocks[rank][buffer][i].bytes);
                free(buffers->blocks[rank][buffer][i].expected);
            }
        }
    }
}

void torus_buffers_check(const buffers_t *buffers)
{
    for (int32_t rank = 0; rank < MAX_RANKS; ++rank) {
        for (torus_buffer_t buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
            for (int32_t i = 0; i < MAX_RANKS; ++i) {
                const block_t *block = &buffers->blocks[rank][buffer][i];
                EXPECT(buffers->scenario,
                       0 == block->size || 0 == memcmp(block->bytes, block->expected, block->size),
                       "rank %" PRId32 " ends with wrong bytes in %s block %" PRId32, rank,
                       TORUS_INPUT == buffer ? "input" : "output", i);
            }
        }
    }
}
