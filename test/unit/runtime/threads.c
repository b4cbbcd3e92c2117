/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Each thread runs all ranks of a communicator of its own. The communicators share their teams, and
 * nothing but the teams' locks orders the threads. threads.sh runs this under ThreadSanitizer.
 */

#include <string.h>

#include "../../runner.h"
#include "communicator.h"

#define THREADS 3
#define RANKS 6
#define CALLS 50

static group_t group;
static pthread_mutex_t locks[RANKS];
static pthread_barrier_t start;
static bool has_locks;

/* Threads draw from few sizes, so that they meet in the same rows, plans and traffic matrices. */
static void *make_calls(void *context)
{
    static const size_t sizes[] = {8, 1000, 3000, 12000};
    communicator_t *communicator = context;
    scenario_t *scenario = allocate(1, sizeof(*scenario));

    pthread_barrier_wait(&start);
    for (int32_t call = 0; call < CALLS; ++call) {
        const torus_pattern_t pattern = (torus_pattern_t) (call % TORUS_NEIGHBOURS);
        const size_t bytes = TORUS_BARRIER == pattern ? 0 : PICK(&communicator->random, sizes);

        torus_scenario_deal(scenario, PLAIN_FILE, RANKS, RANKS,
                            (torus_coll_spec_t){.pattern = pattern, .bytes = bytes});
        if (TORUS_ALLTOALLV == pattern) {
            torus_scenario_exchange(scenario, 8, 70 * KIB + bytes, 7);
        }
        torus_communicator_check(communicator, scenario, (torus_form_t) (call % TORUS_FORM_COUNT));
        torus_scenario_destroy(scenario);
    }
    free(scenario);
    return NULL;
}

START_TEST(communicators_share_their_teams)
{
    static scenario_t scenario;
    torus_settings_t settings = torus_test_settings();
    communicator_t *communicators[THREADS];
    pthread_t threads[THREADS];

    torus_scenario_deal(&scenario, PLAIN_FILE, RANKS, RANKS, (torus_coll_spec_t){0});
    settings.scratch = 128 * KIB;
    settings.choices[TORUS_COLL_alltoallv] =
        torus_choice_of(torus_algorithm_find(TORUS_ALLTOALLV, "phases"));
    torus_group_open(&group, &scenario, settings);
    for (int32_t rank = 0; rank < RANKS; ++rank) {
        pthread_mutex_init(&locks[rank], NULL);
        group.teams[rank].plans.max_bytes = 32 * KIB;
    }
    pthread_barrier_init(&start, NULL, THREADS);
    for (int32_t i = 0; i < THREADS; ++i) {
        communicators[i] = torus_communicator_create(&group, i);
        communicators[i]->simulator.locks = has_locks ? locks : NULL;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, make_calls, communicators[i]), 0);
    }
    for (int32_t i = 0; i < THREADS; ++i) {
        pthread_join(threads[i], NULL);
        torus_communicator_free(communicators[i]);
    }
    ck_assert_msg(group.teams[0].plans.misses > group.teams[0].plans.count, "no plan was evicted");
    torus_group_close(&group);
    torus_scenario_destroy(&scenario);
}
END_TEST

int main(int argc, char **argv)
{
    TCase *tests = tcase_create("threads");

    has_locks = argc < 2 || 0 != strcmp(argv[1], "--unlocked");
    tcase_add_test(tests, communicators_share_their_teams);
    return run_case(suite_create("threads"), tests);
}
