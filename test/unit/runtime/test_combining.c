/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Small Alltoallvs on crowded hosts: when they are combined, and that a veto makes no rank wait. */

#include "communicator.h"

#define RANKS 16
#define SMALL 24

static scenario_t scenario;
static group_t group;
static communicator_t *communicator;

/* The absent rank makes the call only once the other has left it. */
static int32_t absent;
static int32_t hurried;
static bool has_left;

static void open_all(int32_t seed)
{
    torus_scenario_deal(&scenario, PLAIN_FILE, 2 + 2 * (seed % 2), RANKS,
                        (torus_coll_spec_t){.pattern = TORUS_ALLTOALL, .bytes = 1});
    torus_group_open(&group, &scenario, torus_test_settings());
    communicator = torus_communicator_create(&group, seed);
}

static void close_all(void)
{
    torus_communicator_free(communicator);
    torus_group_close(&group);
    torus_scenario_destroy(&scenario);
}

static bool is_combined(void)
{
    torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
    return &torus_alltoallv_combined == communicator->algorithm;
}

START_TEST(small_dense_calls_are_combined_from_the_first)
{
    open_all(_i);
    for (size_t small = 1; small < SMALL; small += 7) {
        torus_scenario_exchange(&scenario, small, SMALL + small, 5);
        ck_assert(is_combined());
    }
    torus_communicator_check(communicator, &scenario, TORUS_NONBLOCKING);
    ck_assert_ptr_ne(&torus_alltoallv_combined, communicator->algorithm);
    close_all();
}
END_TEST

/* Padding them all to the longest would put twenty times as many bytes on the wire. */
START_TEST(uneven_blocks_are_combined_without_padding)
{
    open_all(_i);
    torus_scenario_exchange(&scenario, SMALL, KIB, RANKS + 1 + _i);
    ck_assert(is_combined());
    ck_assert_ptr_eq(&torus_alltoall_lanes, communicator->operations[0].main.key.algorithm);
    ck_assert_int_eq(TORUS_PORT_MANY_SLOTS, communicator->operations[0].main.port.mode);
    close_all();
}
END_TEST

START_TEST(one_long_block_is_a_veto_and_puts_the_next_vote_off)
{
    int calls = 0;

    open_all(_i);
    torus_scenario_exchange(&scenario, SMALL, 9 * KIB, RANKS * RANKS);
    ck_assert(!is_combined());
    torus_scenario_exchange(&scenario, SMALL, SMALL, 1);
    while (!is_combined()) {
        ck_assert_int_lt(++calls, 10);
    }
    ck_assert_int_gt(calls, 1);
    close_all();
}
END_TEST

static bool advance_in_turn(void *context, int32_t rank)
{
    const bool is_done =
        (rank != absent || has_left)
        && torus_operation_advance(&((communicator_t *) context)->operations[rank]);

    has_left |= is_done && rank == hurried;
    return is_done;
}

/* Whoever is absent, the hurried rank needs blocks from ranks that are waiting in the vote. */
START_TEST(a_sparse_rank_leaves_without_one_that_it_does_not_hear_from)
{
    torus_coll_spec_t *spec = &scenario.spec;
    size_t kept = 0;

    open_all(_i);
    absent = _i;
    hurried = (5 * _i + 3) % RANKS;
    has_left = false;
    torus_scenario_exchange(&scenario, SMALL, SMALL, 1);
    ck_assert(is_combined());
    for (size_t i = 0; i < spec->transfer_count; ++i) {
        if (absent != spec->transfers[i].from || hurried != spec->transfers[i].to) {
            scenario.transfers[kept++] = spec->transfers[i];
        }
    }
    spec->transfer_count = kept;
    communicator->simulator.advance = advance_in_turn;
    ck_assert(!is_combined());
    close_all();
}
END_TEST

void torus_test_add_combining(TCase *tests)
{
    tcase_add_loop_test(tests, small_dense_calls_are_combined_from_the_first, 1, 3);
    tcase_add_loop_test(tests, uneven_blocks_are_combined_without_padding, 0, 4);
    tcase_add_loop_test(tests, one_long_block_is_a_veto_and_puts_the_next_vote_off, 1, 3);
    tcase_add_loop_test(tests, a_sparse_rank_leaves_without_one_that_it_does_not_hear_from, 0,
                        RANKS);
}
