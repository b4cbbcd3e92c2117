/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The search on a made-up network, whose best recipes are known. */

#include "search.h"

#include <math.h>

#include "base/hash.h"
#include "tuning.h"

#define BUFFER (64 * KIB)
#define TIMEOUT 0.2
#define SEEDS 40

/* Microseconds, at n bytes: 50 + n/10, 250 + n/20 and 5250 + n/100, once the last is tuned. */
#define FIRST_CROSSOVER 4000.0
#define SECOND_CROSSOVER 125000.0

static const torus_algorithm_t tree = {.name = "tree"};
static const torus_algorithm_t ring = {.name = "ring", .is_paced = true};
static const torus_algorithm_t slug = {.name = "slug"};
static const torus_algorithm_t misfit = {.name = "misfit", .is_paced = true};

typedef struct {
    uint64_t seed; /* of the noise, or 0 for none */
    int32_t timings;
    int32_t breaks_at;
    size_t largest;
    size_t largest_for_slug;
} network_t;

/* A window that follows the links overflows them. Segments are best at 16 KiB. */
static double ring_time(const torus_recipe_t *recipe, double bytes)
{
    double window = (double) (0 == recipe->window ? 512 * KIB : recipe->window);
    double segment = (double) (0 == recipe->segment ? 2 * KIB : recipe->segment);
    double idle = fmax(1, (double) (48 * KIB) / window);
    double waste = 1 + 0.2 * fabs(log2(segment / (double) (16 * KIB)));
    return 5250e-6 + 1e-8 * bytes * idle * waste + (fmin(window, bytes) > BUFFER ? TIMEOUT : 0);
}

static double true_time(const torus_recipe_t *recipe, size_t size)
{
    const torus_algorithm_t *algorithm = recipe->algorithm;
    double bytes = (double) size;
    return NULL == algorithm    ? 50e-6 + 1e-7 * bytes
           : &tree == algorithm ? 250e-6 + 5e-8 * bytes
           : &ring == algorithm ? ring_time(recipe, bytes)
           : &slug == algorithm ? 100e-6 + 1e-6 * bytes
                                : INFINITY;
}

/* Up to 3% on every call, and one in 25 takes three times as long. */
static double noise(const network_t *network)
{
    uint64_t random = torus_hash_word(network->seed, (uint64_t) network->timings << 20);
    return 0 == network->seed ? 1 : 0 == random % 25 ? 3 : 1 + 3e-5 * (double) (random / 25 % 1000);
}

static double time_call(void *context, const torus_recipe_t *recipe, size_t bytes)
{
    network_t *network = context;
    ck_assert(0 == bytes % 4);
    network->largest = bytes > network->largest ? bytes : network->largest;
    network->largest_for_slug = &slug == recipe->algorithm ? bytes : network->largest_for_slug;
    return ++network->timings == network->breaks_at ? NAN
                                                    : true_time(recipe, bytes) * noise(network);
}

static torus_search_t search_of(network_t *network)
{
    return (torus_search_t){.stopwatch = {time_call, network},
                            .candidates = {&misfit, &slug, &ring, NULL, &tree},
                            .candidate_count = 5,
                            .smallest = 16,
                            .largest = 16384 * KIB,
                            .element = 4,
                            .blocks = 1,
                            .links_guessed = true,
                            .longest = INFINITY};
}

static double worst_loss(const torus_rule_t *rules, int32_t count)
{
    const torus_recipe_t best[] = {{NULL, 0, 0}, {&tree, 0, 0}, {&ring, 48 * KIB, 16 * KIB}};
    double worst = 1;
    int32_t at = 0;
    for (size_t bytes = 16; bytes <= 16384 * KIB; bytes += bytes / 8) {
        while (at + 1 < count && rules[at + 1].from <= bytes) {
            ++at;
        }
        for (int i = 0; i < COUNT(best); ++i) {
            worst = fmax(worst, true_time(&rules[at].recipe, bytes) / true_time(&best[i], bytes));
        }
    }
    return worst;
}

static double start_of(const torus_rule_t *rules, const torus_algorithm_t *algorithm)
{
    while (algorithm != rules->recipe.algorithm) {
        ++rules;
    }
    return (double) rules->from;
}

START_TEST(finds_crossovers_window_and_segment)
{
    network_t network = {.seed = 0};
    torus_search_t search = search_of(&network);
    torus_rule_t rules[TORUS_MAX_RULES];
    int32_t count = torus_search(&search, rules);
    ck_assert(3 <= count && count <= 4);
    ck_assert(0 == rules[0].from && NULL == rules[0].recipe.algorithm);
    ck_assert(&tree == rules[1].recipe.algorithm && &ring == rules[count - 1].recipe.algorithm);
    /* The first two cross at a shallow angle, and a rule stays until it loses by a margin. */
    ck_assert_double_eq_tol(1, start_of(rules, &tree) / FIRST_CROSSOVER, 0.2);
    ck_assert_double_eq_tol(1, start_of(rules, &ring) / SECOND_CROSSOVER, 0.12);
    ck_assert(48 * KIB <= rules[count - 1].recipe.window
              && rules[count - 1].recipe.window <= BUFFER);
    ck_assert_uint_eq(16 * KIB, rules[count - 1].recipe.segment);
    ck_assert_double_lt(worst_loss(rules, count), 1.1);
    ck_assert_uint_eq(search.largest, network.largest);
    ck_assert_uint_le(network.largest_for_slug, 16 * KIB);
    ck_assert_int_lt(network.timings, 600);
}
END_TEST

START_TEST(noise_costs_little)
{
    network_t network = {.seed = (uint64_t) _i + 1};
    torus_search_t search = search_of(&network);
    torus_rule_t rules[TORUS_MAX_RULES];
    int32_t count = torus_search(&search, rules);
    ck_assert(3 <= count && count <= 8);
    ck_assert_double_lt(worst_loss(rules, count), 1.25);
}
END_TEST

/* Every window from 48 KiB up is as fast, but for sizes that the climb steps over. */
static double time_with_trap(void *context, const torus_recipe_t *recipe, size_t bytes)
{
    torus_recipe_t lucky = *recipe;
    (void) context;
    if (0 == (bytes & (bytes - 1)) && (0 == lucky.window || lucky.window > BUFFER)) {
        lucky.window = BUFFER;
    }
    return true_time(&lucky, bytes);
}

START_TEST(a_tie_goes_to_the_smaller_window)
{
    torus_search_t search = search_of(NULL);
    torus_rule_t rules[TORUS_MAX_RULES];
    search.stopwatch.time = time_with_trap;
    ck_assert_double_lt(worst_loss(rules, torus_search(&search, rules)), 1.15);
}
END_TEST

START_TEST(keeps_to_its_range)
{
    network_t network = {.seed = 0};
    torus_search_t search = search_of(&network);
    torus_rule_t rules[TORUS_MAX_RULES];
    search.smallest = 6000;
    search.largest = 70000;
    ck_assert_int_eq(1, torus_search(&search, rules));
    ck_assert(0 == rules[0].from && &tree == rules[0].recipe.algorithm);
    ck_assert_uint_eq(70000, network.largest);

    search = search_of(&network);
    search.longest = 0.01;
    ck_assert_int_gt(torus_search(&search, rules), 0);
    ck_assert_uint_eq(1024 * KIB, network.largest);
}
END_TEST

START_TEST(a_broken_stopwatch_ends_it)
{
    network_t network = {.breaks_at = 1 + 17 * _i};
    torus_search_t search = search_of(&network);
    torus_rule_t rules[TORUS_MAX_RULES];
    ck_assert_int_eq(0, torus_search(&search, rules));
    ck_assert_int_eq(network.breaks_at, network.timings);
}
END_TEST

TCase *torus_test_search(void)
{
    TCase *tests = tcase_create("search");
    tcase_add_test(tests, finds_crossovers_window_and_segment);
    tcase_add_loop_test(tests, noise_costs_little, 0, SEEDS);
    tcase_add_test(tests, a_tie_goes_to_the_smaller_window);
    tcase_add_test(tests, keeps_to_its_range);
    tcase_add_loop_test(tests, a_broken_stopwatch_ends_it, 0, 12);
    return tests;
}
