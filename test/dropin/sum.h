/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A reduction of items, which are ints or structs, described by any datatype. As in move.h, both
 * buffers lie in one guarded array, and each rank works out what that must hold afterwards.
 */

#ifndef TORUS_DROPIN_SUM_H
#define TORUS_DROPIN_SUM_H

#include "cell.h"

typedef enum {
    ADD_INTS, /* MPI_SUM */
    ADD_INTS_BY_USER,
    MERGE_STRUCTS,
    ADD_INTS_IN_ORDER /* by a user's operation that is said not to commute */
} rule_t;

typedef struct {
    rule_t rule;
    int items;         /* in the vector, or in the smallest share of a reduce-scatter */
    MPI_Datatype type; /* the caller's; its size divides that of the items */
    int shift;  /* unless 0, the send buffer starts this many items after the receive buffer */
    int common; /* unless 0, some rank gives only so many items, and the rest have no right value */

    /* The rest belongs to sum.c. */
    operation_t operation;
    char *array;
    char *image;
    size_t length;
} sum_t;

/* An odd number of items, which fill about the cell's size. The caller may change it, then opens
 * it. */
sum_t sum_of(const cell_t *cell, rule_t rule);

void sum_open(sum_t *sum);

/* Fills the buffers anew and makes the call. Returns the class of its error. */
int sum_run(sum_t *sum);

/* The call succeeded, and wrote the right result and nothing else. */
void sum_check(sum_t *sum, int error);

/* Nothing was written outside the receive buffer. */
void sum_check_bounds(sum_t *sum);

void sum_close(sum_t *sum);

/* Opens it, runs and checks it so many times, and closes it. */
void sum_repeat(sum_t *sum, int calls);

#endif
