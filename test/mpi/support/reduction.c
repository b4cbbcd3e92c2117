/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "support/reduction.h"

#include <pthread.h>

#include "support/job.h"

const reduction_t reductions[REDUCE_COUNT] = {
    [REDUCE_SUM] = {"MPI_SUM", UNIT_UNSIGNED, COMBINE_SUM, MPI_SUM},
    [REDUCE_MAX] = {"MPI_MAX", UNIT_UNSIGNED, COMBINE_MAX, MPI_MAX},
    [REDUCE_XOR] = {"MPI_BXOR", UNIT_BYTE, COMBINE_XOR, MPI_BXOR},
    [REDUCE_FLOAT_SUM] = {"MPI_SUM", UNIT_DOUBLE, COMBINE_FLOAT_SUM, MPI_SUM},
    [REDUCE_MAXLOC] = {"MPI_MAXLOC", UNIT_DOUBLE_INT, COMBINE_MAXLOC, MPI_MAXLOC},
    [REDUCE_SHORT_MAXLOC] = {"MPI_MAXLOC", UNIT_SHORT_INT, COMBINE_MAXLOC, MPI_MAXLOC},
    [REDUCE_USER_SUM] = {"a user's sum", UNIT_UNSIGNED, COMBINE_SUM, MPI_OP_NULL},
    [REDUCE_USER_XOR] = {"a user's xor", UNIT_BYTE, COMBINE_XOR, MPI_OP_NULL},
    [REDUCE_USER_FLOAT_SUM] = {"a user's sum", UNIT_DOUBLE, COMBINE_FLOAT_SUM, MPI_OP_NULL},
    [REDUCE_USER_MAXLOC] = {"a user's maxloc", UNIT_DOUBLE_INT, COMBINE_MAXLOC, MPI_OP_NULL},
    [REDUCE_USER_COMPOSE] = {"a non-commutative op", UNIT_UNSIGNED, COMBINE_COMPOSE, MPI_OP_NULL},
};

static pthread_mutex_t users_lock = PTHREAD_MUTEX_INITIALIZER;

/* Newest first, since a freed datatype's handle can come back. */
static user_op_t *users;

/* Copies it, since a predefined datatype's entry may be another thread's. */
static layout_t find_layout(MPI_Datatype type)
{
    static ptrdiff_t no_offset;

    pthread_mutex_lock(&users_lock);
    const user_op_t *user = users;
    while (NULL != user && type != user->layout->type) {
        user = user->next;
    }
    if (NULL == user) {
        fail("a user's operation was called with a datatype that the user never gave");
    }
    layout_t layout = *user->layout;
    pthread_mutex_unlock(&users_lock);
    if (type == unit_type(layout.unit)) {
        layout.offsets = &no_offset;
    }
    return layout;
}

static void apply(combine_t combine, void *in, void *inout, int count, MPI_Datatype type)
{
    const layout_t layout = find_layout(type);

    for (int i = 0; i < count * layout.units; ++i) {
        const uintptr_t offset = layout.origin + (uintptr_t) layout_place(&layout, i);
        const void *left = (const void *) ((uintptr_t) in + offset);
        void *right = (void *) ((uintptr_t) inout + offset);

        value_store(
            layout.unit, right,
            value_combine(combine, value_load(layout.unit, left), value_load(layout.unit, right)));
    }
}

#define USER_FUNCTION(name, combine)                                                               \
    static void name(void *in, void *inout, int *count, MPI_Datatype *type)                        \
    {                                                                                              \
        apply(combine, in, inout, *count, *type);                                                  \
    }

USER_FUNCTION(user_sum, COMBINE_SUM)
USER_FUNCTION(user_xor, COMBINE_XOR)
USER_FUNCTION(user_float_sum, COMBINE_FLOAT_SUM)
USER_FUNCTION(user_maxloc, COMBINE_MAXLOC)
USER_FUNCTION(user_compose, COMBINE_COMPOSE)

void user_op_create(user_op_t *user, combine_t combine, const layout_t *layout)
{
    static MPI_User_function *const functions[] = {
        [COMBINE_SUM] = user_sum,
        [COMBINE_XOR] = user_xor,
        [COMBINE_FLOAT_SUM] = user_float_sum,
        [COMBINE_MAXLOC] = user_maxloc,
        [COMBINE_COMPOSE] = user_compose,
    };

    MPI_Op_create(functions[combine], COMBINE_COMPOSE != combine, &user->op);
    user->layout = layout;
    pthread_mutex_lock(&users_lock);
    user->next = users;
    users = user;
    pthread_mutex_unlock(&users_lock);
}

void user_op_free(user_op_t *user)
{
    user_op_t **link = &users;

    if (MPI_OP_NULL != user->op) {
        MPI_Op_free(&user->op);
    }
    pthread_mutex_lock(&users_lock);
    while (user != *link) {
        link = &(*link)->next;
    }
    *link = user->next;
    pthread_mutex_unlock(&users_lock);
}
