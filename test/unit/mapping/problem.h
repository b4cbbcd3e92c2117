/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A grid on a cluster, and a judge of mappings that shares no code with the search. */

#ifndef TORUS_TEST_MAPPING_PROBLEM_H
#define TORUS_TEST_MAPPING_PROBLEM_H

#include "../schedule/harness.h"
#include "mapping/mapping.h"

#define MAX_DIMS 14

typedef struct {
    int dims[MAX_DIMS]; /* up to the first 0 */
    int periods[MAX_DIMS];
    double weights[MAX_DIMS];
    torus_placement_t *placement;
    int32_t *rank_of;
} problem_t;

/* Rank i is on the host "n" followed by hosts[i]. */
void problem_place(problem_t *problem, const char *topology, const int32_t *hosts, int32_t ranks);

torus_grid_shape_t problem_shape(const problem_t *problem);
int32_t problem_cells(const problem_t *problem);

/* Fills rank_of, and fails the test unless it names distinct ranks. */
void problem_solve(problem_t *problem);

/* What mapping.h says that a mapping costs. */
double problem_cost(const problem_t *problem, const int32_t *rank_of);

void problem_free(problem_t *problem);

void torus_test_add_examples(TCase *tests);
void torus_test_add_properties(TCase *tests);
void torus_test_add_weights(TCase *tests);

#endif
