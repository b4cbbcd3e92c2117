/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A collective call with arguments of any kind, legal or not, in any of the three forms. */

#ifndef TORUS_DROPIN_OPERATION_H
#define TORUS_DROPIN_OPERATION_H

#include <stdbool.h>

#include "support/form.h"
#include "support/job.h"

/* Those that only move data come first. */
typedef enum {
    BCAST,
    SCATTER,
    SCATTERV,
    GATHER,
    GATHERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLGATHERV,
    NEIGHBOR_ALLTOALL,
    NEIGHBOR_ALLTOALLV,
    NEIGHBOR_ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    KIND_COUNT
} kind_t;

typedef enum {
    FROM_ROOT,
    TO_ROOT,
    AMONG_ALL,
    AMONG_NEIGHBOURS
} flow_t;

typedef enum {
    ONE_BLOCK,
    EVEN_BLOCKS,
    UNEVEN_BLOCKS
} blocks_t;

typedef struct {
    const char *name;
    flow_t flow;
    blocks_t sends;
    blocks_t receives;
} traits_t;

extern const traits_t traits[KIND_COUNT];

/* One buffer's arguments. Where MPI takes a single count, it is the first. */
typedef struct {
    void *address;
    MPI_Datatype type;
    int counts[MAX_RANKS];
    int places[MAX_RANKS]; /* in elements */
} side_t;

typedef struct {
    kind_t kind;
    form_t form;
    int root;
    MPI_Comm comm;
    MPI_Op op;
    side_t in;
    side_t out; /* also a Bcast's buffer, and a reduction's counts and datatype */

    /* The rest belongs to operation.c. */
    MPI_Request request;
    MPI_Datatype types[2][MAX_RANKS];
    int offsets[2][MAX_RANKS];
    MPI_Aint wide_offsets[2][MAX_RANKS];
} operation_t;

/* Comes before the first run. A persistent call's request is made here. */
void operation_open(operation_t *operation);

/* Makes the call and waits for it. Returns the class of its error. */
int operation_run(operation_t *operation);

void operation_close(operation_t *operation);

#endif
