/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Random grids on random trees. */

#include <float.h>
#include <stdio.h>
#include <string.h>

#include "problem.h"

#define SEEDS 80
#define MAX_RANKS 48
#define TINY_SEEDS 150
#define TINY_RANKS 7

/* Switch 0 is the top, and each other one hangs under an earlier one. Returns the hosts. */
static int32_t draw_tree(random_t *random, FILE *stream)
{
    static const int rates[] = {100, 1000, 1000, 1000, 4000};
    const int32_t switches = 1 + random_below(random, 7);
    int32_t parent[7] = {TORUS_NONE};
    int32_t hosts = 0;

    for (int32_t child = 1; child < switches; ++child) {
        parent[child] = random_below(random, child);
    }
    for (int32_t own = 0; own < switches; ++own) {
        int32_t children = 0;

        fprintf(stream, "SwitchName=s%d HostLink=%dMbps", own, PICK(random, rates));
        if (own > 0) {
            fprintf(stream, " Uplink=%dMbps", PICK(random, rates));
        }
        for (int32_t child = own + 1; child < switches; ++child) {
            if (own == parent[child]) {
                fprintf(stream, "%ss%d", 0 == children++ ? " Switches=" : ",", child);
            }
        }
        if (0 == children) {
            const int32_t count = 1 + random_below(random, 5);

            fprintf(stream, " Nodes=n[%d-%d]", hosts, hosts + count - 1);
            hosts += count;
        }
        fputc('\n', stream);
    }
    return hosts;
}

static problem_t draw_problem(int32_t seed, int32_t min_ranks, int32_t max_ranks)
{
    static const double weights[] = {1, 1, 1, 1, 0, 0.5, 3, 10};
    random_t random = {.seed = (uint64_t) seed};
    problem_t problem = {0};
    char text[1024];
    FILE *stream = fmemopen(text, sizeof(text), "w");
    const int32_t listed = draw_tree(&random, stream);
    int32_t ranks = min_ranks + random_below(&random, max_ranks - min_ranks + 1);
    int32_t hosts[MAX_RANKS];

    fclose(stream);
    for (int dim = random_below(&random, 4), room = ranks; dim >= 0; --dim) {
        problem.dims[dim] = 0 == dim ? room : 1 + random_below(&random, room < 5 ? room : 5);
        problem.periods[dim] = random_one_in(&random, 2);
        problem.weights[dim] = PICK(&random, weights);
        room /= problem.dims[dim];
    }
    if (random_one_in(&random, 3)) {
        problem.dims[0] = 1 + random_below(&random, problem.dims[0]);
    } else if (random_one_in(&random, 2)) {
        ranks = problem_cells(&problem);
    }
    for (int32_t rank = 0; rank < ranks; ++rank) {
        hosts[rank] = random_below(&random, listed + (0 == seed % 8));
    }
    problem_place(&problem, text, hosts, ranks);
    return problem;
}

START_TEST(a_mapping_is_repeatable_and_no_worse_than_staying)
{
    int32_t other[MAX_RANKS];
    int gains = 0;

    for (int32_t seed = 0; seed < SEEDS; ++seed) {
        problem_t problem = draw_problem(seed, 1, MAX_RANKS);
        const size_t bytes = (size_t) problem_cells(&problem) * sizeof(*other);

        for (int32_t rank = 0; rank < MAX_RANKS; ++rank) {
            other[rank] = rank;
        }
        problem_solve(&problem);
        const double staying = problem_cost(&problem, other);
        const double cost = problem_cost(&problem, problem.rank_of);
        REQUIRE(cost <= staying * (1 + 1e-6), "seed %d: %g against %g", seed, cost, staying);
        gains += cost < 0.9 * staying;
        memcpy(other, problem.rank_of, bytes);
        problem_solve(&problem);
        REQUIRE(0 == memcmp(other, problem.rank_of, bytes), "seed %d: another mapping", seed);
        problem_free(&problem);
    }
    ck_assert_int_gt(gains, SEEDS / 2);
}
END_TEST

/* Tries every choice of ranks for the cells from this one on. */
static double least_cost(const problem_t *problem, int32_t *ranks, int32_t cell)
{
    double least = DBL_MAX;

    if (cell == problem_cells(problem)) {
        return problem_cost(problem, ranks);
    }
    for (int32_t other = cell; other < problem->placement->size; ++other) {
        const int32_t rank = ranks[other];

        ranks[other] = ranks[cell];
        ranks[cell] = rank;
        const double cost = least_cost(problem, ranks, cell + 1);
        least = cost < least ? cost : least;
        ranks[cell] = ranks[other];
        ranks[other] = rank;
    }
    return least;
}

START_TEST(a_tiny_mapping_is_near_the_best_of_all)
{
    int misses = 0;

    for (int32_t seed = 0; seed < TINY_SEEDS; ++seed) {
        problem_t problem = draw_problem(seed, 4, TINY_RANKS);
        int32_t ranks[TINY_RANKS] = {0, 1, 2, 3, 4, 5, 6};

        problem_solve(&problem);
        const double least = least_cost(&problem, ranks, 0);
        const double cost = problem_cost(&problem, problem.rank_of);
        REQUIRE(cost <= 1.25 * least, "seed %d: %g against %g", seed, cost, least);
        misses += cost > least * (1 + 1e-6);
        problem_free(&problem);
    }
    ck_assert_int_le(misses, TINY_SEEDS / 50);
}
END_TEST

void torus_test_add_properties(TCase *tests)
{
    tcase_add_test(tests, a_mapping_is_repeatable_and_no_worse_than_staying);
    tcase_add_test(tests, a_tiny_mapping_is_near_the_best_of_all);
}
