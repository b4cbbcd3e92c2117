/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Exchanges among more ranks than a rank posts receives for, or tests on one advance. */

#include <stdio.h>
#include <string.h>

#include "algorithms/parts/exchange.h"
#include "plan/simulator/simulator.h"
#include "scenario.h"
#include "schedule/executor.h"

#define THOUSANDS 2048
#define PROVED 68

/* Beside the receives: a few sends, the credits that they await, and one parked step. */
#define MAX_TESTS (TORUS_MAX_POSTED + 8)

static const struct {
    const torus_algorithm_t *algorithm;
    int32_t ranks_per_host;
    size_t block; /* the largest message has two segments */
} exchanges[] = {{&torus_alltoall_shift, 2, 3000},
                 {&torus_alltoall_phases, 1, 3000},
                 {&torus_alltoall_by_host, 1, 750},
                 {&torus_alltoallv_shift, 2, 3000},
                 {&torus_alltoallv_direct, 1, 3000}};

typedef struct {
    const torus_algorithm_t *algorithm;
    torus_placement_t *placement;
    torus_transfer_t *transfers;
    torus_coll_spec_t spec;
} crowd_t;

/* On four leaves. The last host has one rank more, since by_host needs a host with several. */
static torus_placement_t *place_crowd(int32_t size, int32_t ranks_per_host)
{
    char(*names)[16] = allocate((size_t) size, sizeof(*names));
    const char **hosts = allocate((size_t) size, sizeof(*hosts));
    const char *file = "SwitchName=a Nodes=a[0-999]\nSwitchName=b Nodes=b[0-999]\n"
                       "SwitchName=c Nodes=c[0-999]\nSwitchName=d Nodes=d[0-999]\n"
                       "SwitchName=top Switches=a,b,c,d HostLink=100Mbps Buffer=16KiB";
    torus_placement_t *placement = NULL;
    torus_tree_t *tree = NULL;
    torus_error_t error;

    for (int32_t rank = 0; rank < size; ++rank) {
        const int32_t host = (rank < size - 1 ? rank : rank - 1) / ranks_per_host;

        snprintf(names[rank], sizeof(names[rank]), "%c%" PRId32, 'a' + host % 4, host / 4);
        hosts[rank] = names[rank];
    }
    ck_assert_int_eq(torus_tree_parse(file, strlen(file), "crowd", &tree, &error), TORUS_OK);
    ck_assert_int_eq(torus_placement_create(tree, hosts, size, &placement), TORUS_OK);
    torus_tree_free(tree);
    free((void *) hosts);
    free(names);
    return placement;
}

/* An Alltoallv lists the messages from and to the first `listed` ranks. */
static crowd_t gather_crowd(int32_t which, int32_t size, int32_t listed)
{
    crowd_t crowd = {.algorithm = exchanges[which].algorithm,
                     .placement = place_crowd(size, exchanges[which].ranks_per_host),
                     .transfers =
                         allocate(2 * (size_t) size * (size_t) listed, sizeof(torus_transfer_t)),
                     .spec = {.pattern = exchanges[which].algorithm->pattern,
                              .bytes = exchanges[which].block,
                              .element = 1,
                              .segment = 1500}};

    for (int32_t i = 0; TORUS_ALLTOALLV == crowd.spec.pattern && i < size * size; ++i) {
        if (i / size < listed || i % size < listed) {
            crowd.transfers[crowd.spec.transfer_count++] =
                (torus_transfer_t){i / size, i % size, crowd.spec.bytes - (size_t) (i % 7)};
            crowd.spec.transfers = crowd.transfers;
        }
    }
    crowd.spec.placement = crowd.placement;
    return crowd;
}

static void disperse(crowd_t *crowd)
{
    torus_placement_free(crowd->placement);
    free(crowd->transfers);
}

static torus_schedule_t *plan_rank(const crowd_t *crowd, int32_t rank)
{
    torus_schedule_t *schedule = NULL;

    ck_assert_int_eq(torus_plan(crowd->algorithm, &crowd->spec, rank, &schedule), TORUS_OK);
    return schedule;
}

/* The simulator advances a rank only when it has news, so a step left untested would stall it. */
START_TEST(bounded_exchanges_are_proved_and_finish)
{
    crowd_t crowd = gather_crowd(_i, PROVED, PROVED);
    torus_schedule_t *schedules[PROVED];
    torus_history_t history = {0};
    torus_error_t error = {""};
    torus_proof_t proof;

    for (int32_t rank = 0; rank < PROVED; ++rank) {
        schedules[rank] = plan_rank(&crowd, rank);
    }
    REQUIRE(TORUS_OK == torus_verify(&crowd.spec, schedules, &proof, &error), "%s", error.text);
    REQUIRE(TORUS_OK == torus_simulate(crowd.placement, schedules, &history, &error), "%s",
            error.text);
    free(history.busy);
    for (int32_t rank = 0; rank < PROVED; ++rank) {
        torus_schedule_free(schedules[rank]);
    }
    disperse(&crowd);
}
END_TEST

/* One rank's transport. Sends end at once, and receives only when the test lets them. */
typedef struct {
    int32_t posted[TORUS_CONTROL + 1]; /* receives, by channel */
    int32_t tests;
    bool data_has_come;
    bool is_cancelled;
} tally_t;

static torus_status_t count_send(void *context, int32_t peer, torus_channel_t channel,
                                 const void *bytes, size_t length, void **request)
{
    (void) context, (void) peer, (void) channel, (void) bytes, (void) length;
    *request = NULL;
    return TORUS_OK;
}

static torus_status_t count_recv(void *context, int32_t peer, torus_channel_t channel, void *bytes,
                                 size_t length, void **request)
{
    int32_t *posted = &((tally_t *) context)->posted[channel];

    (void) peer, (void) bytes, (void) length;
    ++*posted;
    *request = posted;
    return TORUS_OK;
}

static torus_status_t count_test(void *context, void *request, bool *done)
{
    tally_t *tally = context;
    int32_t *posted = request;

    ++tally->tests;
    *done = NULL == posted || tally->is_cancelled
            || (tally->data_has_come && &tally->posted[TORUS_DATA] == posted);
    if (*done && NULL != posted) {
        --*posted;
    }
    return tally->is_cancelled ? TORUS_ERR_TRANSPORT : TORUS_OK;
}

static void ignore_cancel(void *context, void *request)
{
    (void) context, (void) request;
}

static char *locate_nothing(void *context, torus_buffer_t buffer, int32_t block)
{
    (void) buffer, (void) block;
    return context;
}

static size_t move_nothing(void *context, const torus_step_t *step, size_t offset, size_t length)
{
    (void) context, (void) step, (void) offset, (void) length;
    return 0;
}

static const torus_step_ops_t tally_ops = {.send = count_send,
                                           .recv = count_recv,
                                           .test = count_test,
                                           .cancel = ignore_cancel,
                                           .locate = locate_nothing,
                                           .trim = move_nothing};

START_TEST(an_idle_advance_is_cheap_among_thousands)
{
    crowd_t crowd = gather_crowd(_i, THOUSANDS, 1);
    torus_schedule_t *schedule = plan_rank(&crowd, 0);
    torus_run_t *run = torus_run_create(schedule);
    const bool is_paced = crowd.algorithm->is_paced;
    tally_t tally = {0};

    torus_run_start(run, &tally_ops, &tally);
    ck_assert(!torus_run_advance(run));
    ck_assert(!torus_run_advance(run));
    tally.tests = 0;
    ck_assert(!torus_run_advance(run));
    ck_assert_int_le(tally.tests, MAX_TESTS);
    if (is_paced) {
        /* A message of phases has both its segments posted. */
        ck_assert_int_le(tally.posted[TORUS_DATA], 2 * (intmax_t) TORUS_MAX_POSTED);
        ck_assert_int_ge(tally.posted[TORUS_DATA], TORUS_MAX_POSTED);
    } else {
        ck_assert_int_eq(tally.posted[TORUS_DATA], THOUSANDS - 1);
    }

    /* A caller that seldom tests loses nothing: one advance takes all that has come. */
    tally.data_has_come = true;
    ck_assert(torus_run_advance(run) == !is_paced);
    /* The one from this host holds nothing up, and waits its turn among the parked. */
    ck_assert_int_le(tally.posted[TORUS_DATA], exchanges[_i].ranks_per_host - 1);

    /* After a failure, the parked receives are wound up too. */
    tally.is_cancelled = true;
    ck_assert(torus_run_advance(run));
    ck_assert_int_eq(tally.posted[TORUS_CONTROL], 0);
    torus_run_free(run);
    torus_schedule_free(schedule);
    disperse(&crowd);
}
END_TEST

void torus_test_add_crowds(TCase *tests)
{
    tcase_add_loop_test(tests, bounded_exchanges_are_proved_and_finish, 0, COUNT_OF(exchanges));
    tcase_add_loop_test(tests, an_idle_advance_is_cheap_among_thousands, 0, COUNT_OF(exchanges));
}
