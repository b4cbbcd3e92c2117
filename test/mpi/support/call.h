/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One collective call, made up from a seed. Every rank works out for itself what it must end up
 * with, so no result of MPI's is trusted.
 */

#ifndef TORUS_TEST_CALL_H
#define TORUS_TEST_CALL_H

#include "model/spec.h"
#include "support/buffer.h"
#include "support/form.h"
#include "support/reduction.h"

typedef enum {
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    ALLGATHER,
    ALLGATHERV,
    BCAST,
    ALLREDUCE,
    REDUCE,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    BARRIER,
    COLLECTIVE_COUNT
} collective_id_t;

typedef struct {
    const char *name;
    torus_pattern_t pattern;
    arrangement_t arrangement;
} collective_t;

extern const collective_t collectives[COLLECTIVE_COUNT];

typedef enum {
    PLACE_RANDOM,
    IN_PLACE,
    OUT_OF_PLACE
} place_t;

/* The same on all ranks. */
typedef struct {
    collective_id_t collective;
    form_t form;
    uint64_t seed;
    int bytes; /* about the size of the largest block */
    variety_t variety;
    place_t place;
    reduction_id_t reduction;
    /* Each edit moves the root and changes one block of a v or w form. */
    int edits;
    /* Calls that differ only in this exchange the same units, through other datatypes. */
    int retyping;
    /* The algorithm that must run it, as for expect(), or NULL. */
    const char *algorithm;
} call_plan_t;

/* What the ranks agree on. */
typedef struct {
    int root;
    bool in_place;
    unit_t unit;
    const reduction_t *reduction; /* or NULL */
    /* Units from one rank to another. Patterns with a block a rank, or just one, use row 0. */
    int units[MAX_RANKS][MAX_RANKS];
    bool empty;
} terms_t;

typedef struct {
    call_plan_t plan;
    terms_t terms;
    MPI_Comm comm;
    int rank;
    int size;
    bool in_place; /* on this rank */
    buffer_t input;
    buffer_t output;
    int shares[MAX_RANKS]; /* a reduce_scatter's counts */
    MPI_Op op;
    user_op_t user;
    MPI_Request request;
    uint64_t data;     /* the seed of this run's values */
    uint64_t checksum; /* of a floating-point result */
    int64_t entered;
    int64_t left;
} call_t;

/* Steers a call that torus may hand on clear of the legal ones that Open MPI gets wrong. */
void spare_open_mpi(call_plan_t *plan);

/* Whether torus, unless forced, may leave the call to Open MPI on a communicator that it serves. */
bool call_may_be_handed_on(const call_plan_t *plan);

terms_t terms_draw(const call_plan_t *plan, int size);

/* A persistent call's request is made here. */
call_t *call_create(const call_plan_t *plan, MPI_Comm comm);

/* Fills the buffers, and makes or starts the call. */
void call_start(call_t *call, uint64_t data);

/* Waits for the call, unless the caller has, and checks every byte of its buffers. Local. */
void call_finish(call_t *call);

/* Start and finish, and the checks that take communication: equal bits, and a barrier's order. */
void call_run(call_t *call, uint64_t data);

/* Frees the datatypes and the operation, which MPI allows while the call is pending. */
void call_free_handles(call_t *call);

void call_free(call_t *call);

/* Create, run and free. */
void call_once(const call_plan_t *plan, MPI_Comm comm);

/* Calls the MPI function for the call's collective and form. */
int call_invoke(call_t *call);

/* Gives the buffers their values before the call, and the output's image those after it. */
void call_fill(call_t *call);
void call_predict(call_t *call);

_Noreturn void call_fail(const call_t *call, const char *what, const char *detail);

#endif
