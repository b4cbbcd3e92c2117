/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Whole collectives, through the runtime of every rank. */

#include <string.h>

#include "communicator.h"
#include "model/loads.h"
#include "runtime/queue.h"

#define SEEDS 40
#define RANKS 8

static scenario_t scenario;
static group_t group;
static buffers_t buffers;
static communicator_t *communicator;

static void open_all(torus_settings_t settings, int32_t seed)
{
    torus_group_open(&group, &scenario, settings);
    communicator = torus_communicator_create(&group, seed);
}

static void open_call(const char *file, torus_pattern_t pattern, size_t bytes, int32_t seed)
{
    torus_scenario_deal(&scenario, file, RANKS, RANKS,
                        (torus_coll_spec_t){.pattern = pattern, .bytes = bytes});
    open_all(torus_test_settings(), seed);
}

static void close_all(void)
{
    torus_communicator_free(communicator);
    torus_group_close(&group);
    torus_scenario_destroy(&scenario);
}

static void open_random_call(torus_pattern_t pattern, int32_t seed)
{
    torus_settings_t settings = torus_test_settings();
    random_t *random = &scenario.random;

    torus_scenario_draw(&scenario, pattern, seed);
    while (!torus_scenario_plan_runnable(&scenario, torus_algorithm_choose(&scenario.spec))) {
    }
    settings.window = scenario.spec.window;
    settings.segment = scenario.spec.segment;
    settings.scratch = random_one_in(random, 2) ? random_magnitude(random, 20) : settings.scratch;

    const torus_collective_t collective = torus_collective_of(&scenario.spec);
    const int choice = TORUS_FIRST_ALGORITHM + random_below(random, 8);
    if (NULL != torus_choice_algorithm(collective, choice)) {
        settings.choices[collective] = choice;
    }
    open_all(settings, seed);
}

START_TEST(every_form_gives_the_right_bytes)
{
    for (int32_t seed = 1; seed <= SEEDS; ++seed) {
        open_random_call((torus_pattern_t) _i, seed);
        communicator->simulator.buffering = (torus_buffering_t) (seed % TORUS_BUFFERING_COUNT);
        for (torus_form_t form = TORUS_BLOCKING; form < TORUS_FORM_COUNT; ++form) {
            torus_communicator_check(communicator, &scenario, form);
        }
        close_all();
    }
}
END_TEST

START_TEST(a_failure_is_reported_and_no_rank_hangs)
{
    for (int32_t seed = 1; seed <= SEEDS / 2; ++seed) {
        open_random_call((torus_pattern_t) _i, seed);
        torus_simulator_t *simulator = &communicator->simulator;
        const int32_t rank = random_below(&scenario.random, scenario.cluster.size);

        torus_communicator_check(communicator, &scenario, TORUS_NONBLOCKING);
        const int64_t calls = simulator->ranks[rank].calls;
        simulator->failing_rank = rank;
        simulator->failing_call = calls + 1 + random_below(&scenario.random, (int32_t) calls);
        torus_buffers_init(&buffers, &scenario, &scenario.random);
        torus_communicator_call(communicator, &buffers, torus_collective_of(&scenario.spec),
                                TORUS_NONBLOCKING);
        const bool has_failed = simulator->ranks[rank].calls >= simulator->failing_call;
        EXPECT(&scenario,
               (has_failed ? TORUS_ERR_TRANSPORT : TORUS_OK) == communicator->statuses[rank],
               "rank %" PRId32 " ends with status %d", rank, communicator->statuses[rank]);
        torus_buffers_destroy(&buffers);
        close_all();
    }
}
END_TEST

START_TEST(a_small_reduction_falls_back_without_a_message)
{
    open_call(FULL_FILE, TORUS_ALLREDUCE, 8, 1);
    group.settings.force = false;
    torus_buffers_init(&buffers, &scenario, &scenario.random);
    ck_assert(
        !torus_communicator_call(communicator, &buffers, TORUS_COLL_allreduce, TORUS_BLOCKING));
    ck_assert_int_eq(communicator->simulator.ranks[0].calls, 0);
    ck_assert(torus_falls_back_early(&group.teams[0].table.fallback, TORUS_COLL_allreduce,
                                     TORUS_BLOCKING, 8));
    torus_buffers_destroy(&buffers);
    close_all();
}
END_TEST

START_TEST(on_wires_a_large_call_takes_about_its_bound)
{
    torus_history_t history;
    torus_wires_t wires;
    int32_t link = TORUS_NONE;

    open_call(FULL_FILE, TORUS_ALLGATHER, 256 * KIB, 1);
    ck_assert_int_eq(torus_wires_init(&wires, group.placement, 0, &history), TORUS_OK);
    communicator->simulator.wires = &wires;
    torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
    const double bound = torus_link_bound(&scenario.spec, &link);
    ck_assert_double_ge(history.end, bound);
    ck_assert_double_lt(history.end, 1.3 * bound);
    torus_wires_destroy(&wires);
    free(history.busy);
    close_all();
}
END_TEST

/* Returns the calls that rank 0 made to its host. */
static int64_t exchange_by(const char *name)
{
    const int64_t before = communicator->simulator.ranks[0].calls;

    torus_communicator_check(communicator, &scenario, TORUS_NONBLOCKING);
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        ck_assert_str_eq(communicator->operations[rank].algorithm->name, name);
    }
    return communicator->simulator.ranks[0].calls - before;
}

START_TEST(alltoallv_ranks_agree_on_one_way)
{
    open_call(FULL_FILE, TORUS_ALLTOALL, 0, _i);
    torus_scenario_exchange(&scenario, 8, 100, 7);
    exchange_by("direct");
    torus_scenario_exchange(&scenario, 0, 100 * KIB, 7);
    exchange_by("direct");
    torus_scenario_exchange(&scenario, 8, 20 * KIB, 1);
    exchange_by("shift");

    /* The matrix is gathered once, and again if one rank has lost it. */
    torus_scenario_exchange(&scenario, 8, 100 * KIB, 7);
    const int64_t gathering = exchange_by("phases");
    ck_assert_int_lt(exchange_by("phases"), gathering);
    torus_matrices_clear(&group.teams[3].matrices);
    ck_assert_int_eq(exchange_by("phases"), gathering);
    close_all();
}
END_TEST

static int64_t calls_to_hosts(torus_form_t form)
{
    int64_t calls = 0;

    for (int32_t rank = 0; rank < RANKS; ++rank) {
        calls -= communicator->simulator.ranks[rank].calls;
        torus_matrices_clear(&group.teams[rank].matrices);
    }
    torus_communicator_check(communicator, &scenario, form);
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        calls += communicator->simulator.ranks[rank].calls;
    }
    return calls;
}

/* A message is four calls to the hosts: each end starts it, and sees it end. */
static int64_t messages_of_later_start(void)
{
    return (calls_to_hosts(TORUS_PERSISTENT) - calls_to_hosts(TORUS_NONBLOCKING)) / 4
           / (STARTS - 1);
}

/* The messages of one algorithm, run by itself on the blocks that are larger than `small`. */
static int64_t messages_of(const torus_algorithm_t *algorithm, size_t small)
{
    torus_transfer_t transfers[RANKS * RANKS];
    torus_coll_spec_t spec = communicator->operations[0].key.spec;
    int64_t messages = 0;

    ck_assert_ptr_eq(communicator->algorithm, algorithm);
    spec.transfers = transfers;
    spec.transfer_count = 0;
    for (size_t i = 0; i < scenario.spec.transfer_count; ++i) {
        if (scenario.transfers[i].bytes > small) {
            transfers[spec.transfer_count++] = scenario.transfers[i];
        } else {
            messages += scenario.transfers[i].from != scenario.transfers[i].to;
        }
    }
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        torus_schedule_t *schedule = NULL;

        ck_assert_int_eq(torus_plan(algorithm, &spec, rank, &schedule), TORUS_OK);
        for (int32_t i = 0; i < schedule->step_count; ++i) {
            const torus_step_t *step = &schedule->steps[i];

            messages +=
                TORUS_SEND == step->kind || TORUS_CREDIT_SEND == step->kind ? step->segments : 0;
        }
        torus_schedule_free(schedule);
    }
    return messages;
}

START_TEST(a_persistent_alltoallv_sends_only_its_data_after_the_first_start)
{
    static const struct {
        size_t small;
        size_t large;
        int32_t odds;
        const torus_algorithm_t *algorithm;
    } cases[] = {{8, 100 * KIB, 7, &torus_alltoallv_phases},
                 {8, 20 * KIB, 1, &torus_alltoallv_shift}};

    open_call(FULL_FILE, TORUS_ALLTOALL, 0, _i);
    for (int32_t i = 0; i < COUNT_OF(cases); ++i) {
        torus_scenario_exchange(&scenario, cases[i].small, cases[i].large, cases[i].odds);
        const int64_t messages = messages_of_later_start();

        ck_assert_int_eq(messages, messages_of(cases[i].algorithm, cases[i].small));
    }
    /* Here the pairs are those from rank r to rank 1 - r, modulo 7, and each has one message. */
    torus_scenario_exchange(&scenario, 0, 300 * KIB, 7);
    ck_assert_int_eq(messages_of_later_start(), 8);
    close_all();
}
END_TEST

/* Bytes beyond what was sent must stay as they are. */
static void name_size(block_t *block, size_t size)
{
    block_t named = {allocate(size, 1), allocate(size, 1), size};

    memset(named.bytes, 0xa5, size);
    memset(named.expected, 0xa5, size);
    memcpy(named.expected, block->expected, size < block->size ? size : block->size);
    free(block->bytes);
    free(block->expected);
    *block = named;
}

static const torus_collective_t unreduced[] = {
    TORUS_COLL_allgather, TORUS_COLL_allgatherv, TORUS_COLL_alltoall,
    TORUS_COLL_alltoallv, TORUS_COLL_bcast,      TORUS_COLL_gather,
    TORUS_COLL_gatherv,   TORUS_COLL_scatter,    TORUS_COLL_scatterv};

static void misname(torus_collective_t collective, bool names_more)
{
    static const size_t sizes[] = {40, 5 * KIB, 70 * KIB};
    const torus_pattern_t pattern = torus_collectives[collective].pattern;

    for (int32_t seed = 0; seed < 3 * COUNT_OF(sizes); ++seed) {
        const size_t bytes = sizes[seed % COUNT_OF(sizes)];
        const int32_t receiver = TORUS_GATHER == pattern ? 0 : 1 + seed % (RANKS - 1);

        open_call(FULL_FILE, pattern, bytes, seed);
        if (TORUS_ALLTOALLV == pattern) {
            torus_scenario_exchange(&scenario, bytes, bytes, 1);
        }
        torus_buffers_init(&buffers, &scenario, &communicator->random);
        for (int32_t i = 0; i < torus_spec_blocks(&scenario.spec, receiver, TORUS_OUTPUT); ++i) {
            name_size(&buffers.blocks[receiver][TORUS_OUTPUT][i],
                      names_more ? 3 * bytes : bytes / 3);
        }
        ck_assert(torus_communicator_call(communicator, &buffers, collective,
                                          (torus_form_t) (seed / COUNT_OF(sizes))));
        for (int32_t rank = 0; rank < RANKS; ++rank) {
            ck_assert_int_eq(communicator->statuses[rank],
                             rank == receiver && !names_more ? TORUS_ERR_TRUNCATE : TORUS_OK);
        }
        torus_buffers_check(&buffers);
        torus_buffers_destroy(&buffers);
        torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
        close_all();
    }
}

START_TEST(a_receiver_that_names_more_gets_what_was_sent)
{
    misname(unreduced[_i], true);
}
END_TEST

START_TEST(a_receiver_that_names_less_fails_alone)
{
    misname(unreduced[_i], false);
}
END_TEST

/* A host's last rank sends round the host and to the next. In a fixed order, the rings stall. */
START_TEST(a_rank_on_two_rings_has_no_flat_plan)
{
    torus_settings_t settings = torus_test_settings();
    int32_t flat = 0;

    settings.choices[TORUS_COLL_allgather] = torus_choice_of(&torus_allgather_ring);
    torus_scenario_deal(&scenario, FULL_FILE, 4, 3 * 4,
                        (torus_coll_spec_t){.pattern = TORUS_ALLGATHER, .bytes = 8});
    open_all(settings, 1);
    communicator->flattens = true;
    torus_communicator_check(communicator, &scenario, TORUS_BLOCKING);
    for (int32_t rank = 0; rank < 3 * 4; ++rank) {
        const torus_flat_plan_t *plan = torus_flat_plans_find(
            &group.teams[rank].flat_plans, torus_flat_key(TORUS_COLL_allgather, 0, 8, 0, false));

        ck_assert_ptr_nonnull(plan);
        flat += 0 != plan->max_bytes;
    }
    ck_assert_int_eq(flat, 8);
    close_all();
}
END_TEST

/* The second is not paced, and so may end before the first. */
START_TEST(paced_requests_start_in_the_order_of_their_calls)
{
    open_call(FULL_FILE, TORUS_ALLTOALL, KIB, 1);
    torus_operation_t *calls = communicator->operations;
    for (int32_t i = 0; i < 4; ++i) {
        torus_operation_init(&calls[i], communicator->comms, TORUS_COLL_alltoall,
                             TORUS_NONBLOCKING);
        torus_queue_enter(&calls[i]);
        calls[i].awaits_turn = 1 != i;
    }
    ck_assert(!torus_queue_holds(&calls[0]) && !torus_queue_holds(&calls[1]));
    torus_queue_leave(&calls[1]);
    ck_assert(torus_queue_holds(&calls[2]) && torus_queue_holds(&calls[3]));
    torus_queue_leave(&calls[0]);
    ck_assert(!torus_queue_holds(&calls[2]) && torus_queue_holds(&calls[3]));
    torus_queue_leave(&calls[2]);
    ck_assert(!torus_queue_holds(&calls[3]));
    torus_queue_leave(&calls[3]);
    ck_assert_ptr_null(communicator->comms->last_exchange);
    close_all();
}
END_TEST

void torus_test_add_collectives(TCase *tests)
{
    tcase_add_loop_test(tests, every_form_gives_the_right_bytes, 0, TORUS_PATTERN_COUNT);
    tcase_add_loop_test(tests, a_failure_is_reported_and_no_rank_hangs, 0, TORUS_PATTERN_COUNT);
    tcase_add_test(tests, a_small_reduction_falls_back_without_a_message);
    tcase_add_test(tests, a_rank_on_two_rings_has_no_flat_plan);
    tcase_add_test(tests, paced_requests_start_in_the_order_of_their_calls);
    tcase_add_test(tests, on_wires_a_large_call_takes_about_its_bound);
    tcase_add_loop_test(tests, alltoallv_ranks_agree_on_one_way, 0, 3);
    tcase_add_loop_test(tests, a_persistent_alltoallv_sends_only_its_data_after_the_first_start, 0,
                        3);
    tcase_add_loop_test(tests, a_receiver_that_names_more_gets_what_was_sent, 0,
                        COUNT_OF(unreduced));
    tcase_add_loop_test(tests, a_receiver_that_names_less_fails_alone, 0, COUNT_OF(unreduced));
}
