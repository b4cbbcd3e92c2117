/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One rank's buffers for a call: their sizes, their data, and the result that they must end with.
 */

#ifndef TORUS_BENCH_WORKLOAD_H
#define TORUS_BENCH_WORKLOAD_H

#include "collectives.h"
#include "mesh.h"

/* The caller sets the fields down to grid. Nothing here communicates. */
typedef struct {
    torus_bench_call_t call;
    int32_t rank; /* in the communicator of the call; on a grid, torus_workload_seat sets it */
    int32_t size;
    int32_t root;        /* on a grid, torus_workload_turn sets it */
    bool has_full_block; /* where sizes vary, rank 0's is call.bytes, so that is the largest */
    uint64_t seed;
    const torus_mesh_t *grid; /* or NULL */
    int32_t row;
    bool idle;      /* this rank is outside the grid, or in a row that does not call */
    uint64_t round; /* fills so far, which makes each call's data its own */
    torus_bench_arguments_t arguments;
} torus_workload_t;

/* Becomes a rank of the grid, or TORUS_OFF_GRID. Like the next, it takes effect at a fill. */
void torus_workload_seat(torus_workload_t *workload, int32_t seat);

/* Moves the root of a grid's row to (row + turn) mod size. Does nothing without a grid. */
void torus_workload_turn(torus_workload_t *workload, int32_t turn);

/* How many turns bring the root back; 1 where it does not move. */
int32_t torus_workload_turns(const torus_workload_t *workload);

/* False if memory ran out. Release the workload either way. */
bool torus_workload_allocate(torus_workload_t *workload);

void torus_workload_release(torus_workload_t *workload);

/* The bytes in the block that one rank has for another; any rank can work out any of them. */
size_t torus_workload_block(const torus_workload_t *workload, int32_t from, int32_t to);

/* The bytes that belong to a rank in a gather, a scatter or their like. */
size_t torus_workload_share(const torus_workload_t *workload, int32_t rank);

/* Puts new data in the input, and makes every byte of the output differ from the right one. */
void torus_workload_fill(torus_workload_t *workload);

/* Makes the call, and waits for it if it is a non-blocking one. */
void torus_workload_run(const torus_workload_t *workload, MPI_Comm comm);

/* Whether the output is right, the input unchanged, and the bytes after both untouched. */
bool torus_workload_check(const torus_workload_t *workload, torus_error_t *error);

#endif
