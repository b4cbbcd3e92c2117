/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How a call is cut so that it keeps to the cap on scratch memory. */

#include "communicator.h"

#define RANKS 8

static scenario_t scenario;

static torus_plan_key_t deal(torus_pattern_t pattern, size_t bytes)
{
    torus_scenario_deal(&scenario, FULL_FILE, RANKS, RANKS,
                        (torus_coll_spec_t){.pattern = pattern, .bytes = bytes});
    return (torus_plan_key_t){.spec = scenario.spec, .max_blocks = 2};
}

static size_t chunk_size(const torus_plan_key_t *key, size_t cap)
{
    size_t size = 0;

    ck_assert_int_eq(torus_chunk_size(key, cap, &size), TORUS_OK);
    return size;
}

START_TEST(a_chunk_has_whole_elements_and_fits_the_cap)
{
    torus_plan_key_t key = deal(TORUS_ALLREDUCE, 1200000);

    key.algorithm = torus_algorithm_find(TORUS_ALLREDUCE, "doubling");
    key.spec.element = 12;
    ck_assert_uint_eq(chunk_size(&key, TORUS_DEFAULT_SCRATCH), key.spec.bytes);
    for (size_t cap = 4 * KIB; cap < 2048 * KIB; cap *= 3) {
        torus_coll_spec_t chunk = key.spec;

        chunk.bytes = chunk_size(&key, cap);
        const size_t memory = key.max_blocks * chunk.bytes + key.algorithm->scratch(&chunk);
        ck_assert_uint_eq(chunk.bytes % key.spec.element, 0);
        ck_assert(cap / 3 < memory && memory <= cap);
    }
    /* The cap yields to a least size, to an element, and to a size that the key gives. */
    ck_assert_uint_gt(chunk_size(&key, 1), 100);
    ck_assert_uint_gt(torus_fixed_chunk_size(1, 2), 100);
    key.spec.element = key.spec.bytes;
    ck_assert_uint_eq(chunk_size(&key, 1), key.spec.bytes);
    key.chunk = 4800;
    ck_assert_uint_eq(chunk_size(&key, 1), 4800);
    torus_scenario_destroy(&scenario);
}
END_TEST

START_TEST(chunks_add_up_to_each_block)
{
    static const size_t sizes[RANKS] = {0, 1, 999, 1000, 1001, 2500, 3000, 0};
    torus_plan_key_t key = deal(0 == _i ? TORUS_ALLGATHER : TORUS_ALLTOALLV, 3000);
    size_t sums[RANKS] = {0};
    uint64_t last_digest = key.digest = 1;

    for (int32_t rank = 0; 1 == _i && rank < RANKS; ++rank) {
        if (0 != sizes[rank]) {
            scenario.transfers[key.spec.transfer_count++] =
                (torus_transfer_t){rank, 0, sizes[rank]};
        }
    }
    key.spec.transfers = scenario.transfers;
    key.spec.sizes = 0 == _i ? sizes : NULL;
    for (size_t offset = 0; offset < key.spec.bytes; offset += 1000) {
        torus_plan_key_t chunk;

        ck_assert_int_eq(torus_chunk_create(&key, offset, 1000, &chunk), TORUS_OK);
        ck_assert_uint_eq(chunk.spec.bytes, 1000);
        /* These chunks differ only in their arrays, for which the cache has just the digest. */
        ck_assert_uint_ne(chunk.digest, last_digest);
        last_digest = chunk.digest;
        for (size_t i = 0; i < chunk.spec.transfer_count; ++i) {
            ck_assert_uint_gt(chunk.spec.transfers[i].bytes, 0);
        }
        for (int32_t rank = 0; rank < RANKS; ++rank) {
            sums[rank] += torus_spec_block_size(&chunk.spec, 0, TORUS_OUTPUT, rank);
        }
        torus_chunk_free(&chunk);
    }
    ck_assert_mem_eq(sums, sizes, sizeof(sizes));
    torus_scenario_destroy(&scenario);
}
END_TEST

START_TEST(equal_chunks_share_a_plan)
{
    torus_settings_t settings = torus_test_settings();
    group_t group;

    deal(TORUS_ALLTOALL, 50001);
    settings.scratch = 64 * KIB;
    torus_group_open(&group, &scenario, settings);
    communicator_t *communicator = torus_communicator_create(&group, 1);
    torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
    ck_assert_uint_le(communicator->operations[0].main.chunk_size, settings.scratch / 2 / RANKS);
    /* One for the call, one for its full chunks, and one for the last. */
    ck_assert_uint_eq(group.teams[0].plans.misses, 3);
    torus_communicator_free(communicator);
    torus_group_close(&group);
    torus_scenario_destroy(&scenario);
}
END_TEST

/* A pair's two blocks decide together on their segments, and only some ranks run in chunks. */
START_TEST(both_ends_cut_an_unpaced_block_alike)
{
    torus_settings_t settings = torus_test_settings();
    group_t group;

    torus_scenario_deal(&scenario, PLAIN_FILE, 2 + _i % 2 * 2, 4,
                        (torus_coll_spec_t){.pattern = TORUS_ALLTOALL, .bytes = 1});
    settings.scratch = (1 + (size_t) _i) * 1024 * KIB;
    torus_group_open(&group, &scenario, settings);
    communicator_t *communicator = torus_communicator_create(&group, _i);

    torus_scenario_exchange(&scenario, 100 * KIB, 700 * KIB, 7);
    torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
    ck_assert_ptr_eq(communicator->algorithm, &torus_alltoallv_direct);
    torus_communicator_free(communicator);
    torus_group_close(&group);
    torus_scenario_destroy(&scenario);
}
END_TEST

void torus_test_add_chunks(TCase *tests)
{
    tcase_add_loop_test(tests, both_ends_cut_an_unpaced_block_alike, 0, 6);
    tcase_add_test(tests, a_chunk_has_whole_elements_and_fits_the_cap);
    tcase_add_loop_test(tests, chunks_add_up_to_each_block, 0, 2);
    tcase_add_test(tests, equal_chunks_share_a_plan);
}
