/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The test cases that main.c runs by name, and the helpers that they share. */

#ifndef TORUS_TEST_GRID_CASES_H
#define TORUS_TEST_GRID_CASES_H

#include <stdbool.h>

#include <mpi.h>

#define MAX_RANKS 16
#define MAX_DIMS 4

#define REQUIRE(condition) ((condition) ? (void) 0 : give_up(__FILE__, __LINE__, #condition))

_Noreturn void give_up(const char *file, int line, const char *condition);

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);

/* A periodic grid of all ranks, which are a square number. */
MPI_Comm square_grid(bool reorder);

void case_stays(void);
void case_stays_unasked(void);
void case_tiles(void);
void case_rows(void);
void case_columns(void);
void case_shapes(void);
void case_map(void);

void case_splits(void);
void case_collectives(void);
void case_one_row(void);

#endif
