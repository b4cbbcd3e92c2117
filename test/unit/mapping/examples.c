/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Grids whose best mapping is known. */

#include <stdio.h>

#include "problem.h"

typedef struct {
    int32_t leaves;
    int32_t hosts_per_leaf;
    int32_t ranks_per_host;
    int uplink; /* Gbit/s; hosts have 1 */
} regular_t;

/* The ranks are scattered, by a step that is prime to their number. */
static void place_on(problem_t *problem, regular_t cluster)
{
    const int32_t ranks = cluster.leaves * cluster.hosts_per_leaf * cluster.ranks_per_host;
    int32_t *hosts = allocate((size_t) ranks, sizeof(*hosts));
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);

    for (int32_t leaf = 0; leaf < cluster.leaves; ++leaf) {
        fprintf(stream, "SwitchName=s%d Nodes=n[%d-%d] HostLink=1Gbps Uplink=%dGbps\n", leaf,
                leaf * cluster.hosts_per_leaf, (leaf + 1) * cluster.hosts_per_leaf - 1,
                cluster.uplink);
    }
    fprintf(stream, "SwitchName=top Switches=s[0-%d]\n", cluster.leaves - 1);
    fclose(stream);
    for (int32_t rank = 0; rank < ranks; ++rank) {
        hosts[rank] = rank * 1013 % ranks / cluster.ranks_per_host;
    }
    problem_place(problem, text, hosts, ranks);
    free(text);
    free(hosts);
}

static const torus_node_t *host_of_cell(const problem_t *problem, int32_t cell)
{
    return torus_host(problem->placement,
                      torus_host_of(problem->placement, problem->rank_of[cell]));
}

static const struct {
    problem_t problem;
    int tile[2];
} on_reference[] = {
    {{.dims = {4, 4}, .periods = {1, 1}, .weights = {1, 1}}, {2, 2}},
    {{.dims = {4, 4}, .periods = {0, 0}, .weights = {1, 1}}, {2, 2}},
    {{.dims = {4, 4}, .periods = {1, 1}, .weights = {4, 1}}, {4, 1}},
    {{.dims = {4, 4}, .periods = {1, 1}, .weights = {1, 4}}, {1, 4}},
    {{.dims = {4, 4}, .periods = {1, 0}, .weights = {0, 1}}, {1, 4}},
    {{.dims = {16, 1}, .periods = {1, 1}, .weights = {1, 1}}, {4, 1}},
    {{.dims = {2, 2}, .periods = {1, 1}, .weights = {1, 1}}, {2, 2}},
};

START_TEST(each_leaf_of_the_reference_cluster_holds_a_tile)
{
    problem_t problem = on_reference[_i].problem;
    const int *tile = on_reference[_i].tile;

    place_on(&problem, (regular_t){4, 4, 1, 1});
    problem_solve(&problem);
    for (int32_t cell = 0; cell < problem_cells(&problem); ++cell) {
        const int32_t corner = cell - cell / problem.dims[1] % tile[0] * problem.dims[1]
                               - cell % problem.dims[1] % tile[1];

        ck_assert_int_eq(host_of_cell(&problem, cell)->parent,
                         host_of_cell(&problem, corner)->parent);
    }
    problem_free(&problem);
}
END_TEST

/* Periodic grids with equal weights. The bound counts lines through a host's link. */
static const struct {
    regular_t cluster;
    problem_t problem;
    double lines;
} bounded[] = {
    {{9, 9, 1, 1}, {.dims = {9, 9}}, 3 + 3},
    {{4, 4, 4, 1}, {.dims = {8, 8}}, 4 + 4},
    {{8, 8, 8, 4}, {.dims = {8, 8, 8}}, 4 + 4 + 4},
    {{4, 4, 4, 100}, {.dims = {4, 4}}, 1 + 1}, /* a rank from every host */
    {{4, 16, 1, 1}, {.dims = {4, 4}}, 1 + 1},  /* one leaf */
    {{16, 8, 1, 1}, {.dims = {4, 4}}, 1 + 1},  /* a host from every leaf */
    {{2, 2, 16, 1}, {.dims = {4, 4}}, 0},      /* one host */
    {{7, 7, 1, 1}, {.dims = {7, 7}}, 7 + 1},   /* a prime number of leaves */
    {{2, 4, 8, 1}, {.dims = {2, 2, 2, 2, 2, 2}}, 32 + 8 + 8},
    {{64, 16, 16, 4}, {.dims = {128, 128}}, 4 + 4},
};

START_TEST(a_grid_costs_no_more_than_its_evident_tiling)
{
    problem_t problem = bounded[_i].problem;

    for (int dim = 0; dim < MAX_DIMS; ++dim) {
        problem.periods[dim] = 1;
        problem.weights[dim] = 1;
    }
    place_on(&problem, bounded[_i].cluster);
    problem_solve(&problem);
    const double line = 4 / torus_host(problem.placement, 0)->rate;
    ck_assert_double_le(problem_cost(&problem, problem.rank_of) / line, bounded[_i].lines + 1e-6);
    problem_free(&problem);
}
END_TEST

START_TEST(a_smaller_grid_shuns_slow_links)
{
    problem_t problem = {.dims = {3, 2}, .periods = {1, 0}, .weights = {1, 1}};
    const int32_t hosts[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

    problem_place(&problem,
                  "SwitchName=far Nodes=n[0-3] HostLink=1Gbps Uplink=10Mbps\n"
                  "SwitchName=old Nodes=n[4-5] HostLink=10Mbps Uplink=1Gbps\n"
                  "SwitchName=a Nodes=n[6-8] HostLink=1Gbps\n"
                  "SwitchName=b Nodes=n[9-11] HostLink=1Gbps\n"
                  "SwitchName=top Switches=far,old,a,b\n",
                  hosts, COUNT_OF(hosts));
    problem_solve(&problem);
    for (int32_t cell = 0; cell < 6; ++cell) {
        ck_assert_int_ge(problem.rank_of[cell], 6);
    }
    problem_free(&problem);
}
END_TEST

START_TEST(ranks_that_are_well_placed_stay)
{
    problem_t problem = {.dims = {2, 4}, .periods = {1, 1}, .weights = {1, 1}};
    const int32_t hosts[] = {3, 0, 1, 2, 3, 0, 1, 2};

    problem_place(&problem, "SwitchName=s Nodes=n[0-3]\n", hosts, COUNT_OF(hosts));
    problem_solve(&problem);
    for (int32_t cell = 0; cell < 8; ++cell) {
        ck_assert_int_eq(problem.rank_of[cell], cell);
    }
    problem_free(&problem);
}
END_TEST

static int callocs_left = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for a wrapped function */
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return callocs_left >= 0 && 0 == callocs_left-- ? NULL : __real_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

START_TEST(every_failed_allocation_is_reported)
{
    problem_t problem = {.dims = {3, 2}, .weights = {1, 1}};
    const torus_grid_shape_t shape = problem_shape(&problem);
    int failures = 0;

    place_on(&problem, (regular_t){2, 2, 2, 1});
    for (bool done = false; !done; failures += !done) {
        callocs_left = failures;
        done = torus_map_grid(problem.placement, &shape, problem.rank_of);
        const bool refused = callocs_left < 0;
        callocs_left = -1;
        ck_assert(done != refused);
    }
    ck_assert_int_gt(failures, 0);
    problem_free(&problem);
}
END_TEST

void torus_test_add_examples(TCase *tests)
{
    tcase_add_loop_test(tests, each_leaf_of_the_reference_cluster_holds_a_tile, 0,
                        COUNT_OF(on_reference));
    tcase_add_loop_test(tests, a_grid_costs_no_more_than_its_evident_tiling, 0, COUNT_OF(bounded));
    tcase_add_test(tests, a_smaller_grid_shuns_slow_links);
    tcase_add_test(tests, ranks_that_are_well_placed_stay);
    tcase_add_test(tests, every_failed_allocation_is_reported);
}
