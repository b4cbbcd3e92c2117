/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Collectives on sub-grids, and on groups from MPI_Comm_split. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cases.h"

#define BLOCK 20000 /* ints: several segments */
#define GROUPS 4
#define ROUNDS 2

static MPI_Comm cut(MPI_Comm grid, const int *remain_dims)
{
    MPI_Comm part;

    MPI_Cart_sub(grid, remain_dims, &part);
    return part;
}

/* Ranks here are the grid's, so data from another line would show. */
static int value(int from, int to, int index)
{
    return (from * MAX_RANKS + to) * BLOCK + index;
}

static void fill(int *block, int from, int to)
{
    for (int i = 0; i < BLOCK; ++i) {
        block[i] = value(from, to, i);
    }
}

static void require_block(const int *block, int from, int to)
{
    for (int i = 0; i < BLOCK; ++i) {
        REQUIRE(value(from, to, i) == block[i]);
    }
}

/* The line's members are the grid's ranks first, first + stride and so on. */
static void check_collectives(MPI_Comm line, int first, int stride)
{
    static int sent[MAX_RANKS][BLOCK];
    static int received[MAX_RANKS][BLOCK];
    const int size = size_of(line);
    const int own = first + stride * rank_in(line);

    for (int root = 0; root < size; ++root) {
        fill(received[0], own, root);
        MPI_Bcast(received, BLOCK, MPI_INT, root, line);
        require_block(received[0], first + stride * root, root);
        fill(sent[root], own, first + stride * root);
    }
    MPI_Alltoall(sent, BLOCK, MPI_INT, received, BLOCK, MPI_INT, line);
    for (int peer = 0; peer < size; ++peer) {
        require_block(received[peer], first + stride * peer, own);
    }
    memset(received, 0, sizeof(received));
    MPI_Allgather(sent, BLOCK, MPI_INT, received, BLOCK, MPI_INT, line);
    for (int peer = 0; peer < size; ++peer) {
        require_block(received[peer], first + stride * peer, first);
    }
    if (0 == rank_in(MPI_COMM_WORLD)) {
        printf("expect bcast any %d\nexpect alltoall any 1\nexpect allgather any 1\n", size);
    }
}

/* The grid is freed before the lines are first used. */
static void check_lines(bool one_row)
{
    MPI_Comm grid = square_grid(true);
    MPI_Comm row = cut(grid, (int[]){0, 1});
    MPI_Comm column = cut(grid, (int[]){1, 0});

    MPI_Comm_free(&grid);
    if (!one_row || 0 == rank_in(column)) {
        check_collectives(row, rank_in(column) * size_of(row), 1);
    }
    if (!one_row) {
        check_collectives(column, rank_in(row), size_of(row));
    }
    /* The idle rows wait here, so a row that waited for them would hang. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_free(&row);
    MPI_Comm_free(&column);
}

void case_collectives(void)
{
    check_lines(false);
}

void case_one_row(void)
{
    check_lines(true);
}

/* Four groups, which are dealt the ranks in turn, call at once. */
void case_splits(void)
{
    static int sent[MAX_RANKS][BLOCK];
    static int received[MAX_RANKS][BLOCK];
    const int own = rank_in(MPI_COMM_WORLD);
    MPI_Comm group;

    MPI_Comm_split(MPI_COMM_WORLD, own % GROUPS, 0, &group);
    for (int peer = 0; peer < size_of(group); ++peer) {
        fill(sent[peer], own, own % GROUPS + GROUPS * peer);
    }
    for (int round = 0; round < ROUNDS; ++round) {
        memset(received, 0, sizeof(received));
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Alltoall(sent, BLOCK, MPI_INT, received, BLOCK, MPI_INT, group);
        for (int peer = 0; peer < size_of(group); ++peer) {
            require_block(received[peer], own % GROUPS + GROUPS * peer, own);
        }
    }
    if (0 == own) {
        printf("expect alltoall any %d\n", ROUNDS);
    }
    MPI_Comm_free(&group);
}
