/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Expressions over the ranks' operands. Expression r, for a rank r, is that rank's operand. Equal
 * trees get equal numbers, so equal numbers mean equal bits whatever the operation rounds.
 */

#ifndef TORUS_VERIFY_EXPRESSIONS_H
#define TORUS_VERIFY_EXPRESSIONS_H

#include <stdbool.h>

#include "topology/tree.h"

typedef struct {
    int32_t left; /* TORUS_NONE for an operand */
    int32_t right;
    int32_t next;     /* the next expression with the same `left` */
    int32_t extended; /* the first whose `left` is this one */
    int32_t leftmost; /* operands */
    int32_t rightmost;
    bool in_order; /* its operands are consecutive ranks, rising */
    bool complete; /* it is known to have each operand once */
} torus_expression_t;

typedef struct {
    int32_t ranks;
    torus_expression_t *items;
    int32_t count;
    int32_t capacity;
    int32_t *stack; /* working memory */
    bool *seen;
} torus_expressions_t;

/* The caller destroys the table even if this fails. */
torus_status_t torus_expressions_init(torus_expressions_t *table, int32_t ranks);

void torus_expressions_destroy(torus_expressions_t *table);

/* left (op) right, or TORUS_NONE when memory runs out. */
int32_t torus_expression_combine(torus_expressions_t *table, int32_t left, int32_t right);

/*
 * The expression that an ordered reduction must have, or TORUS_NONE when memory runs out. The
 * first ranks pair up until a power of two of terms is left, and then all neighbours, again and
 * again.
 */
int32_t torus_expression_canonical(torus_expressions_t *table);

/* Whether it has every rank's operand exactly once. */
bool torus_expression_complete(torus_expressions_t *table, int32_t expression);

#endif
