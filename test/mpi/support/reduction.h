/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reduction operations, predefined and user-defined. */

#ifndef TORUS_TEST_REDUCTION_H
#define TORUS_TEST_REDUCTION_H

#include "support/layout.h"

typedef enum {
    REDUCE_RANDOM,
    REDUCE_SUM,
    REDUCE_MAX,
    REDUCE_XOR,
    REDUCE_FLOAT_SUM,
    REDUCE_MAXLOC,
    REDUCE_SHORT_MAXLOC,
    REDUCE_USER_SUM,
    REDUCE_USER_XOR,
    REDUCE_USER_FLOAT_SUM,
    REDUCE_USER_MAXLOC,
    REDUCE_USER_COMPOSE,
    REDUCE_COUNT
} reduction_id_t;

typedef struct {
    const char *name;
    unit_t unit;
    combine_t combine;
    MPI_Op predefined; /* or MPI_OP_NULL */
} reduction_t;

extern const reduction_t reductions[REDUCE_COUNT];

/* A user's function gets only a datatype's handle, and finds its layout in a list of these. */
typedef struct user_op {
    MPI_Op op;
    const layout_t *layout;
    struct user_op *next;
} user_op_t;

void user_op_create(user_op_t *user, combine_t combine, const layout_t *layout);

/* The caller may already have given user->op to MPI_Op_free. */
void user_op_free(user_op_t *user);

#endif
