/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The collectives that can be timed. A table row says what each one moves and how it is called. */

#ifndef TORUS_BENCH_COLLECTIVES_H
#define TORUS_BENCH_COLLECTIVES_H

#include <mpi.h>

#include "model/spec.h"

/* A block of data is named by who it is from and who it is for: a rank, or one of these. */
enum {
    TORUS_ME = -1,
    TORUS_ROOT = -2,
    TORUS_EACH = -3, /* there is a block for each rank */
    TORUS_ANY = -4,  /* the block is the same whoever gets it */
    TORUS_SUM = -5,  /* the sum of all ranks' blocks */
    /* In a neighbour collective, a block is for a side of its sender rather than for a rank. */
    TORUS_SIDE = -6,      /* there is a block for each side */
    TORUS_NEIGHBOUR = -7, /* there is a block from the rank on each side */
    TORUS_FACING = -8,    /* that rank's side which faces this one */
    TORUS_NOBODY = -9     /* the neighbour beyond an open edge */
};

typedef enum {
    TORUS_NOWHERE,
    TORUS_AT_ALL,
    TORUS_AT_ROOT,
    TORUS_AT_OTHERS
} torus_holders_t;

typedef enum {
    TORUS_ON_ROWS, /* or on the whole job, if there is no grid */
    TORUS_ON_NEIGHBOURS,
    TORUS_ON_SQUARE /* the rows and the columns of a square grid */
} torus_scope_t;

/* What a send or receive buffer holds, and on which ranks. */
typedef struct {
    torus_holders_t holders;
    int32_t from;
    int32_t to;
} torus_bench_layout_t;

/* One buffer as MPI takes it. Counts and displacements are in elements, by block. */
typedef struct {
    unsigned char *data;
    int *counts;
    int *displs;
    MPI_Aint *offsets; /* the displacements again, in bytes */
    int32_t blocks;
    size_t bytes;
} torus_operand_t;

typedef struct {
    torus_operand_t in;
    torus_operand_t out;
    int count; /* of a block, where all are alike */
    MPI_Datatype type;
    MPI_Datatype *types; /* by block */
    int root;
    bool is_root;
    MPI_Comm grid;  /* that the row was cut from */
    int column_dim; /* in a square grid */
} torus_bench_arguments_t;

typedef struct {
    const char *name;
    torus_pattern_t pattern;
    bool irregular; /* blocks differ in size */
    torus_bench_layout_t in;
    torus_bench_layout_t out;
    /* Starts the non-blocking form if there is a request to fill in. */
    int (*call)(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request);
    torus_scope_t scope;
} torus_bench_collective_t;

/* What the user asks to have timed. */
typedef struct {
    const torus_bench_collective_t *collective;
    bool nonblocking;
    size_t bytes;
    char name[32]; /* "ialltoall" */
} torus_bench_call_t;

extern const torus_bench_collective_t torus_bench_collectives[];
extern const size_t torus_bench_collective_count;

/* Sets up a call of no bytes, and tells whether there is such a collective. */
bool torus_call_init(torus_bench_call_t *call, const char *name);

/* The collective that the libraries see, whose variables apply: fox is made of broadcasts. */
static inline const char *torus_collective_called(const torus_bench_collective_t *collective)
{
    return TORUS_ON_SQUARE == collective->scope ? "bcast" : collective->name;
}

/* Whether a rank has one block, however many ranks there are. */
static inline bool torus_collective_is_vector(const torus_bench_collective_t *collective)
{
    return TORUS_EACH != collective->in.to && TORUS_EACH != collective->out.from;
}

static inline bool torus_collective_rooted(const torus_bench_collective_t *collective)
{
    return TORUS_AT_ROOT == collective->in.holders || TORUS_AT_ROOT == collective->out.holders;
}

static inline bool torus_collective_sums(const torus_bench_collective_t *collective)
{
    return TORUS_SUM == collective->out.from;
}

/* Reductions add 32-bit integers, whose sum is the same in any order. The rest move bytes. */
static inline size_t torus_collective_element(const torus_bench_collective_t *collective)
{
    return torus_collective_sums(collective) ? sizeof(uint32_t) : 1;
}

#endif
