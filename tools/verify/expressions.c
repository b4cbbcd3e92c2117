/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "verify/expressions.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/array.h"

torus_status_t torus_expressions_init(torus_expressions_t *table, int32_t ranks)
{
    *table = (torus_expressions_t){
        .ranks = ranks,
        .items = torus_array_create(ranks, sizeof(torus_expression_t)),
        .count = ranks,
        .capacity = ranks,
        .stack = torus_array_create(ranks, sizeof(int32_t)),
        .seen = torus_array_create(ranks, sizeof(bool)),
    };
    if (NULL == table->items || NULL == table->stack || NULL == table->seen) {
        return TORUS_ERR_MEMORY;
    }
    for (int32_t rank = 0; rank < ranks; ++rank) {
        table->items[rank] = (torus_expression_t){
            .left = TORUS_NONE,
            .extended = TORUS_NONE,
            .leftmost = rank,
            .rightmost = rank,
            .in_order = true,
        };
    }
    return TORUS_OK;
}

void torus_expressions_destroy(torus_expressions_t *table)
{
    free(table->items);
    free(table->stack);
    free(table->seen);
}

int32_t torus_expression_combine(torus_expressions_t *table, int32_t left, int32_t right)
{
    for (int32_t i = table->items[left].extended; TORUS_NONE != i; i = table->items[i].next) {
        if (right == table->items[i].right) {
            return i;
        }
    }
    torus_expression_t *items =
        torus_array_grow(table->items, table->count, &table->capacity, sizeof(*items));
    if (NULL == items) {
        return TORUS_NONE;
    }
    table->items = items;
    items[table->count] = (torus_expression_t){
        .left = left,
        .right = right,
        .next = items[left].extended,
        .extended = TORUS_NONE,
        .leftmost = items[left].leftmost,
        .rightmost = items[right].rightmost,
        .in_order = items[left].in_order && items[right].in_order
                    && items[left].rightmost + 1 == items[right].leftmost,
    };
    items[left].extended = table->count;
    return table->count++;
}

int32_t torus_expression_canonical(torus_expressions_t *table)
{
    int32_t *terms = table->stack;
    int32_t count = table->ranks;
    for (int32_t rank = 0; rank < count; ++rank) {
        terms[rank] = rank;
    }
    while (count > 1) {
        const int32_t left = 1 << (torus_log2_up(count) - 1);
        const int32_t pairs = count - left;
        for (int32_t i = 0; i < left; ++i) {
            terms[i] = i < pairs ? torus_expression_combine(table, terms[2 * (size_t) i],
                                                            terms[2 * (size_t) i + 1])
                                 : terms[i + pairs];
            if (TORUS_NONE == terms[i]) {
                return TORUS_NONE;
            }
        }
        count = left;
    }
    return terms[0];
}

bool torus_expression_complete(torus_expressions_t *table, int32_t expression)
{
    if (table->items[expression].complete) {
        return true;
    }
    memset(table->seen, 0, table->ranks * sizeof(bool));
    int32_t operands = 0;
    int32_t pending = 0;
    table->stack[pending++] = expression;
    while (pending > 0 && operands + pending <= table->ranks) {
        const torus_expression_t *item = &table->items[table->stack[--pending]];
        if (TORUS_NONE != item->left) {
            table->stack[pending++] = item->left;
            table->stack[pending++] = item->right;
        } else if (table->seen[item->leftmost]) {
            return false;
        } else {
            table->seen[item->leftmost] = true;
            ++operands;
        }
    }
    table->items[expression].complete = 0 == pending && operands == table->ranks;
    return table->items[expression].complete;
}
