/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Learning across calls and communicators, on a host whose connections lose packets on demand. */

#include "communicator.h"
#include "runtime/learning.h"

#define RANKS 8
/* Sixteen pairs cross the uplink, so one Alltoall of this block is enough to be observed. */
#define LARGE (64 * KIB)

static scenario_t scenario;
static group_t group;
static torus_job_t jobs[RANKS];
static torus_host_ops_t host;
static bool is_lossy;
static int32_t surveys;
static double clock_now;

/* Only one rank sees the losses. */
static torus_connections_t survey(void *context)
{
    static torus_connections_t counts[RANKS];
    const torus_sim_rank_t *own = context;
    torus_connections_t *count = &counts[own - own->simulator->ranks];

    ++surveys;
    count->sent += 100;
    count->resent += is_lossy && count == &counts[3] ? 50 : 0;
    return *count;
}

static double now(void *context)
{
    (void) context;
    return clock_now += 0.01;
}

static void open_job_on(int32_t hosts, bool is_threaded)
{
    torus_scenario_deal(&scenario, PLAIN_FILE, hosts, RANKS,
                        (torus_coll_spec_t){.pattern = TORUS_ALLTOALL, .bytes = 1});
    torus_group_open(&group, &scenario, torus_test_settings());
    host = torus_simulator_host;
    host.survey = survey;
    host.now = now;
    is_lossy = true;
    surveys = 0;
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        jobs[rank] = (torus_job_t){.size = RANKS, .is_threaded = is_threaded && 5 == rank};
        group.teams[rank].job = &jobs[rank];
    }
}

static void open_job(bool is_threaded)
{
    open_job_on(RANKS, is_threaded);
}

static void close_job(void)
{
    torus_group_close(&group);
    torus_scenario_destroy(&scenario);
}

static communicator_t *open_communicator(int32_t seed)
{
    communicator_t *communicator = torus_communicator_create(&group, seed);

    for (int32_t rank = 0; rank < RANKS; ++rank) {
        communicator->comms[rank].host = &host;
    }
    return communicator;
}

static const torus_algorithm_t *call(communicator_t *communicator, torus_pattern_t pattern,
                                     size_t bytes, torus_form_t form)
{
    scenario.spec = (torus_coll_spec_t){
        .placement = scenario.spec.placement, .pattern = pattern, .bytes = bytes, .element = 1};
    if (TORUS_ALLTOALLV == pattern) {
        torus_scenario_exchange(&scenario, bytes / 2, bytes, 2);
    }
    torus_communicator_check(communicator, &scenario, form);
    return communicator->algorithm;
}

static bool is_paced(communicator_t *communicator, torus_pattern_t pattern, size_t bytes,
                     torus_form_t form)
{
    return torus_algorithm_has_window(call(communicator, pattern, bytes, form));
}

START_TEST(one_lossy_call_serves_other_sizes_collectives_and_forms)
{
    open_job(false);
    communicator_t *communicator = open_communicator(_i);

    ck_assert(!is_paced(communicator, 0 == _i % 2 ? TORUS_ALLTOALL : TORUS_ALLTOALLV, 4 * LARGE,
                        TORUS_BLOCKING));
    is_lossy = false;
    for (torus_form_t form = TORUS_BLOCKING; form < TORUS_FORM_COUNT; ++form) {
        ck_assert(is_paced(communicator, TORUS_ALLTOALL, 20 * KIB, form));
        ck_assert(is_paced(communicator, TORUS_ALLTOALLV, 30 * KIB, form));
    }
    ck_assert(!is_paced(communicator, TORUS_ALLTOALLV, 200, TORUS_BLOCKING));
    for (torus_pattern_t pattern = TORUS_ALLGATHER; pattern < TORUS_BARRIER; ++pattern) {
        call(communicator, pattern, 2 * LARGE, TORUS_BLOCKING);
        ck_assert(communicator->operations[0].key.spec.placement->has_overflowed);
    }
    torus_communicator_free(communicator);
    close_job();
}
END_TEST

START_TEST(another_communicator_starts_with_the_findings_unless_threads_call)
{
    const bool is_threaded = 1 == _i;

    open_job(is_threaded);
    communicator_t *first = open_communicator(1);
    communicator_t *second = open_communicator(2);

    call(first, TORUS_ALLTOALL, LARGE, TORUS_BLOCKING);
    /* Ranks may start a request before or after the other communicator's call. */
    ck_assert(!is_paced(second, TORUS_ALLTOALL, 20 * KIB, TORUS_NONBLOCKING));
    ck_assert(is_paced(second, TORUS_ALLTOALL, 20 * KIB, TORUS_BLOCKING) == !is_threaded);
    torus_communicator_free(first);
    torus_communicator_free(second);
    close_job();
}
END_TEST

START_TEST(a_sound_network_is_left_unpaced_and_seldom_surveyed)
{
    open_job(false);
    communicator_t *communicator = open_communicator(1);

    is_lossy = false;
    for (int32_t i = 0; i < 20; ++i) {
        ck_assert(!is_paced(communicator, TORUS_ALLTOALL, LARGE, TORUS_BLOCKING));
    }
    /* Before and after the first call, and the ninth. */
    ck_assert_int_eq(surveys, 4L * RANKS);
    torus_communicator_free(communicator);
    close_job();
}
END_TEST

/* Within a host, these blocks are too large for the first round, and a second runner sends them. */
START_TEST(an_observation_takes_no_message_of_its_call)
{
    open_job_on(RANKS / 2, false);
    communicator_t *communicator = open_communicator(_i);

    for (int32_t i = 0; i < 8; ++i) {
        call(communicator, TORUS_ALLTOALLV, LARGE / 2, TORUS_BLOCKING);
    }
    ck_assert_int_gt(surveys, 2L * RANKS);
    torus_communicator_free(communicator);
    close_job();
}
END_TEST

START_TEST(a_reduction_keeps_its_algorithm)
{
    open_job(false);
    communicator_t *communicator = open_communicator(1);
    const torus_algorithm_t *before[8];

    for (int32_t i = 0; i < COUNT_OF(before); ++i) {
        before[i] = call(communicator, TORUS_ALLREDUCE, KIB << i, TORUS_NONBLOCKING);
    }
    call(communicator, TORUS_ALLTOALL, LARGE, TORUS_BLOCKING);
    for (int32_t i = 0; i < COUNT_OF(before); ++i) {
        ck_assert_ptr_eq(call(communicator, TORUS_ALLREDUCE, KIB << i, TORUS_NONBLOCKING),
                         before[i]);
    }
    ck_assert(communicator->operations[0].key.spec.placement->has_overflowed);
    torus_communicator_free(communicator);
    close_job();
}
END_TEST

START_TEST(rooted_calls_and_requests_are_never_observed)
{
    open_job(false);
    communicator_t *communicator = open_communicator(1);

    call(communicator, TORUS_BCAST, 32 * LARGE, TORUS_BLOCKING);
    call(communicator, TORUS_REDUCE, 32 * LARGE, TORUS_BLOCKING);
    call(communicator, TORUS_GATHER, 4 * LARGE, TORUS_BLOCKING);
    call(communicator, TORUS_ALLTOALL, LARGE, TORUS_NONBLOCKING);
    ck_assert_int_eq(surveys, 0);
    torus_communicator_free(communicator);
    close_job();
}
END_TEST

START_TEST(an_alltoallv_runs_flat_only_while_nothing_is_to_be_learnt_or_paced)
{
    open_job(false);
    communicator_t *first = open_communicator(1);
    communicator_t *second = open_communicator(2);

    ck_assert(torus_learning_begin_flat(&first->comms[0], TORUS_FIRST_INTERVAL / 4));
    ck_assert_int_eq(surveys, 0);
    ck_assert(torus_learning_begin_flat(&first->comms[0], TORUS_FIRST_INTERVAL / 2));
    ck_assert_int_eq(surveys, 1);
    ck_assert(!torus_learning_begin_flat(&first->comms[0], TORUS_FIRST_INTERVAL));
    call(first, TORUS_ALLTOALL, LARGE, TORUS_BLOCKING);
    ck_assert(!torus_learning_begin_flat(&first->comms[0], TORUS_FIRST_INTERVAL / 4));
    ck_assert(!torus_learning_begin_flat(&second->comms[0], TORUS_FIRST_INTERVAL / 4));
    torus_communicator_free(first);
    torus_communicator_free(second);
    close_job();
}
END_TEST

START_TEST(losses_before_a_narrowing_do_not_narrow_another_communicator_again)
{
    open_job(false);
    communicator_t *first = open_communicator(1);
    communicator_t *second = open_communicator(2);

    call(second, TORUS_ALLTOALL, LARGE / 2, TORUS_BLOCKING);
    call(first, TORUS_ALLTOALL, LARGE, TORUS_BLOCKING);
    is_lossy = false;
    call(second, TORUS_ALLTOALL, 4 * LARGE, TORUS_BLOCKING);
    ck_assert_int_eq(torus_comm_findings(&second->comms[0], TORUS_BLOCKING).conditions.narrowing,
                     1);
    torus_communicator_free(first);
    torus_communicator_free(second);
    close_job();
}
END_TEST

START_TEST(discounted_losses_narrow_nothing)
{
    open_job(false);
    communicator_t *communicator = open_communicator(1);

    call(communicator, TORUS_ALLTOALL, LARGE / 2, TORUS_BLOCKING);
    survey(communicator->comms[3].context);
    is_lossy = false;
    if (1 == _i) {
        torus_learning_discount_losses();
    }
    call(communicator, TORUS_ALLTOALL, LARGE, TORUS_BLOCKING);
    ck_assert_int_eq(is_paced(communicator, TORUS_ALLTOALL, LARGE, TORUS_BLOCKING), 0 == _i);
    torus_communicator_free(communicator);
    close_job();
}
END_TEST

void torus_test_add_learning(TCase *tests)
{
    tcase_add_loop_test(tests, one_lossy_call_serves_other_sizes_collectives_and_forms, 0, 2);
    tcase_add_loop_test(tests, another_communicator_starts_with_the_findings_unless_threads_call, 0,
                        2);
    tcase_add_test(tests, a_sound_network_is_left_unpaced_and_seldom_surveyed);
    tcase_add_loop_test(tests, an_observation_takes_no_message_of_its_call, 0, 4);
    tcase_add_test(tests, an_alltoallv_runs_flat_only_while_nothing_is_to_be_learnt_or_paced);
    tcase_add_test(tests, losses_before_a_narrowing_do_not_narrow_another_communicator_again);
    tcase_add_loop_test(tests, discounted_losses_narrow_nothing, 0, 2);
    tcase_add_test(tests, a_reduction_keeps_its_algorithm);
    tcase_add_test(tests, rooted_calls_and_requests_are_never_observed);
}
