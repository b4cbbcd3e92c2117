/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "problem.h"

#include <stdio.h>
#include <string.h>

void problem_place(problem_t *problem, const char *topology, const int32_t *hosts, int32_t ranks)
{
    char(*texts)[16] = allocate((size_t) ranks, sizeof(*texts));
    const char **names = allocate((size_t) ranks, sizeof(*names));
    torus_tree_t *tree = NULL;
    torus_error_t error;

    for (int32_t rank = 0; rank < ranks; ++rank) {
        snprintf(texts[rank], sizeof(*texts), "n%d", hosts[rank]);
        names[rank] = texts[rank];
    }
    REQUIRE(TORUS_OK == torus_tree_parse(topology, strlen(topology), "t.conf", &tree, &error), "%s",
            error.text);
    REQUIRE(TORUS_OK == torus_placement_create(tree, names, ranks, &problem->placement),
            "no placement");
    problem->rank_of = allocate((size_t) ranks, sizeof(*problem->rank_of));
    torus_tree_free(tree);
    free(names);
    free(texts);
}

torus_grid_shape_t problem_shape(const problem_t *problem)
{
    torus_grid_shape_t shape = {0, problem->dims, problem->periods, problem->weights};

    while (shape.ndims < MAX_DIMS && 0 != problem->dims[shape.ndims]) {
        ++shape.ndims;
    }
    return shape;
}

int32_t problem_cells(const problem_t *problem)
{
    int32_t cells = 1;

    for (int dim = 0; dim < problem_shape(problem).ndims; ++dim) {
        cells *= problem->dims[dim];
    }
    return cells;
}

void problem_solve(problem_t *problem)
{
    const torus_grid_shape_t shape = problem_shape(problem);
    const int32_t cells = problem_cells(problem);
    bool *taken = allocate((size_t) problem->placement->size, sizeof(*taken));

    REQUIRE(torus_map_grid(problem->placement, &shape, problem->rank_of), "no mapping");
    for (int32_t cell = 0; cell < cells; ++cell) {
        const int32_t rank = problem->rank_of[cell];

        REQUIRE(0 <= rank && rank < problem->placement->size && !taken[rank], "cell %d has rank %d",
                cell, rank);
        taken[rank] = true;
    }
    free(taken);
}

/* Each cell sends to both its neighbours, once for a shift and once for a broadcast. */
static double busiest_time(const problem_t *problem, const int32_t *rank_of, int dim,
                           int32_t stride)
{
    const torus_placement_t *placement = problem->placement;
    const int32_t size = problem->dims[dim];
    const int32_t cells = problem_cells(problem);
    double *times = allocate((size_t) torus_link_count(placement), sizeof(*times));
    double busiest = 0;

    for (int32_t cell = 0; cell < cells; ++cell) {
        for (int step = -1; step <= 1; step += 2) {
            const int32_t from = cell / stride % size;
            const int32_t to = (from + step + size) % size;
            const int messages = to == from + step || problem->periods[dim] ? 2 : 1;
            int32_t links[TORUS_MAX_ROUTE];
            const int32_t count =
                torus_route(placement, rank_of[cell], rank_of[cell + (to - from) * stride], links);

            for (int32_t i = 0; i < count; ++i) {
                times[links[i]] += messages / torus_link_node(placement, links[i])->rate;
                busiest = times[links[i]] > busiest ? times[links[i]] : busiest;
            }
        }
    }
    free(times);
    return busiest;
}

double problem_cost(const problem_t *problem, const int32_t *rank_of)
{
    int32_t stride = 1;
    double cost = 0;

    for (int dim = problem_shape(problem).ndims - 1; dim >= 0; --dim) {
        cost += problem->weights[dim] * busiest_time(problem, rank_of, dim, stride);
        stride *= problem->dims[dim];
    }
    return cost;
}

void problem_free(problem_t *problem)
{
    torus_placement_free(problem->placement);
    free(problem->rank_of);
}
