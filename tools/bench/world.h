/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * How torus-bench's ranks agree and keep time. It uses point-to-point messages along one binomial
 * tree, so that it is the same for every contender and opens few connections.
 */

#ifndef TORUS_BENCH_WORLD_H
#define TORUS_BENCH_WORLD_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"

#define TORUS_MAX_AGREED 8

typedef struct {
    MPI_Comm comm; /* all ranks, without torus */
    int rank;
    int size;
    double offset;      /* rank 0's clock less this rank's */
    double clock_error; /* the most that any rank's offset can be out; 0 if all share a clock */
    double lead;        /* how long an agreement takes to reach everybody, with a margin */
} torus_bench_world_t;

/* Takes over comm. Collective, like everything here but the clock and the waits. */
void torus_world_open(torus_bench_world_t *world, MPI_Comm comm);

/* Opens the connection between every two ranks. False on all if one is out of memory. */
bool torus_world_connect(const torus_bench_world_t *world);

void torus_world_close(torus_bench_world_t *world);

/* Seconds on rank 0's clock. */
double torus_world_now(const torus_bench_world_t *world);

/* Corrects for drift. It costs nothing where all ranks share a clock. */
void torus_world_set_clocks(torus_bench_world_t *world);

/*
 * A barrier that replaces each value by the largest on any rank. A rank that waits sleeps for nap
 * seconds between looks; with 0 it spins.
 */
void torus_world_max(const torus_bench_world_t *world, double *values, int count, double nap);

/* The same for one value, with a nap that suits a wait of unknown length. */
double torus_world_largest(const torus_bench_world_t *world, double value);

/* Whether every rank is ok. If not, *error becomes that of the first rank that is not. */
bool torus_world_all(const torus_bench_world_t *world, bool ok, torus_error_t *error);

/* Sends nothing until then, but lets MPI finish sending what it has buffered. */
void torus_world_idle_until(const torus_bench_world_t *world, double time, double nap);

/* Returns as soon after that time as the scheduler allows. */
void torus_world_spin_until(const torus_bench_world_t *world, double time);

#endif
