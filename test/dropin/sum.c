/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "sum.h"

#include <stdlib.h>
#include <string.h>

#define GUARD 256
#define UNTOUCHED 0xa5

typedef struct {
    double least;
    double most;
    double total;
} summary_t;

static size_t bytes_in(int count, MPI_Datatype type)
{
    int size = 0;

    MPI_Type_size(type, &size);
    return (size_t) count * (size_t) size;
}

static void add_ints(void *in, void *inout, int *count, MPI_Datatype *type)
{
    const size_t length = bytes_in(*count, *type) / sizeof(int);

    for (size_t i = 0; i < length; ++i) {
        ((int *) inout)[i] += ((const int *) in)[i];
    }
}

/* Like a real program's, it trusts that it is given whole structs. */
static void merge_structs(void *in, void *inout, int *count, MPI_Datatype *type)
{
    const size_t length = bytes_in(*count, *type) / sizeof(summary_t);
    const summary_t *from = in;
    summary_t *to = inout;

    for (size_t i = 0; i < length; ++i) {
        to[i].least = from[i].least < to[i].least ? from[i].least : to[i].least;
        to[i].most = from[i].most > to[i].most ? from[i].most : to[i].most;
        to[i].total += from[i].total;
    }
}

static size_t bytes_of(const sum_t *sum, int items)
{
    return (size_t) items * (MERGE_STRUCTS == sum->rule ? sizeof(summary_t) : sizeof(int));
}

static bool scatters(const sum_t *sum)
{
    return sum->operation.kind >= REDUCE_SCATTER;
}

static int share_of(const sum_t *sum, int rank)
{
    return REDUCE_SCATTER == sum->operation.kind && 1 == rank % 3 ? 2 * sum->items : sum->items;
}

static int items_before(const sum_t *sum, int rank)
{
    int items = 0;

    for (int other = 0; scatters(sum) && other < rank; ++other) {
        items += share_of(sum, other);
    }
    return items;
}

static int items_given(const sum_t *sum)
{
    return scatters(sum) ? items_before(sum, world.size) : sum->items;
}

static int items_taken(const sum_t *sum)
{
    const bool takes = REDUCE != sum->operation.kind || world.rank == sum->operation.root;
    return takes ? share_of(sum, world.rank) : 0;
}

sum_t sum_of(const cell_t *cell, rule_t rule)
{
    sum_t sum = {
        .rule = rule,
        .type = MERGE_STRUCTS == rule ? MPI_BYTE : MPI_INT,
        .operation = {
            .kind = cell->kind, .form = cell->form, .root = cell->root, .comm = cell->comm}};

    sum.items = cell->bytes / (int) bytes_of(&sum, scatters(&sum) ? world.size : 1);
    sum.items += sum.items % 2 - 1;
    sum.items = sum.items < 1 ? 1 : sum.items;
    return sum;
}

void sum_open(sum_t *sum)
{
    operation_t *operation = &sum->operation;
    const size_t given = bytes_of(sum, items_given(sum));
    const size_t distance = 0 == sum->shift ? given + GUARD : bytes_of(sum, abs(sum->shift));

    sum->length = GUARD + distance + given + GUARD;
    sum->array = allocate(sum->length, 1);
    sum->image = allocate(sum->length, 1);
    operation->in.address = &sum->array[GUARD + (sum->shift > 0 ? distance : 0)];
    operation->out.address = &sum->array[GUARD + (sum->shift > 0 ? 0 : distance)];
    operation->out.type = sum->type;
    for (int rank = 0; rank < world.size; ++rank) {
        operation->out.counts[rank] =
            (int) (bytes_of(sum, share_of(sum, rank)) / bytes_in(1, sum->type));
    }
    operation->op = MPI_SUM;
    if (ADD_INTS != sum->rule) {
        MPI_Op_create(MERGE_STRUCTS == sum->rule ? merge_structs : add_ints,
                      ADD_INTS_IN_ORDER != sum->rule, &operation->op);
    }
    operation_open(operation);
}

/* The reduction over ranks `low` to `high`, where rank r gives first + i + r * r as item i. */
static void write_items(const sum_t *sum, void *place, int count, int first, int low, int high)
{
    const int ranks = high - low + 1;
    int squares = 0;

    for (int rank = low; rank <= high; ++rank) {
        squares += rank * rank;
    }
    for (int i = 0; i < count; ++i) {
        const int total = ranks * (first + i) + squares;

        if (MERGE_STRUCTS == sum->rule) {
            ((summary_t *) place)[i] =
                (summary_t){first + i + low * low, first + i + high * high, total};
        } else {
            ((int *) place)[i] = total;
        }
    }
}

static size_t result_offset(const sum_t *sum)
{
    return (size_t) ((char *) sum->operation.out.address - sum->array);
}

int sum_run(sum_t *sum)
{
    const int first = (int) (cell_next_call() % 1000000);

    memset(sum->array, UNTOUCHED, sum->length);
    write_items(sum, sum->operation.in.address, items_given(sum), first, world.rank, world.rank);
    memcpy(sum->image, sum->array, sum->length);
    write_items(sum, &sum->image[result_offset(sum)], items_taken(sum),
                first + items_before(sum, world.rank), 0, world.size - 1);
    return operation_run(&sum->operation);
}

/* Accepts whatever the result holds from item number `checked` on. */
static void compare(sum_t *sum, int checked)
{
    const size_t unchecked = result_offset(sum) + bytes_of(sum, checked);
    size_t place = 0;

    if (checked < items_taken(sum)) {
        memcpy(&sum->image[unchecked], &sum->array[unchecked],
               bytes_of(sum, items_taken(sum) - checked));
    }
    if (0 == memcmp(sum->array, sum->image, sum->length)) {
        return;
    }
    while (sum->array[place] == sum->image[place]) {
        ++place;
    }
    cell_fault("byte %ld of the receive buffer is wrong (root %d)",
               (long) place - (long) result_offset(sum), sum->operation.root);
}

void sum_check(sum_t *sum, int error)
{
    sum_t least = *sum;

    if (MPI_SUCCESS != error) {
        cell_fault("error of class %d (root %d)", error, sum->operation.root);
    }
    least.items = 0 == sum->common ? sum->items : sum->common;
    const int defined = items_given(&least) - items_before(sum, world.rank);
    compare(sum, defined < 0 ? 0 : defined);
}

void sum_check_bounds(sum_t *sum)
{
    compare(sum, 0);
}

void sum_close(sum_t *sum)
{
    operation_close(&sum->operation);
    if (ADD_INTS != sum->rule) {
        MPI_Op_free(&sum->operation.op);
    }
    free(sum->image);
    free(sum->array);
}

void sum_repeat(sum_t *sum, int calls)
{
    sum_open(sum);
    for (int call = 0; call < calls; ++call) {
        sum_check(sum, sum_run(sum));
    }
    sum_close(sum);
}
