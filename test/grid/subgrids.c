/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What MPI_Cart_sub records, and collectives on the sub-grids. */

#include "coll_torus_grids.h"

#include <stdio.h>
#include <stdlib.h>

#include "cases.h"

#define BLOCK 20000 /* ints: several segments */

static MPI_Comm cut(MPI_Comm grid, const int *remain_dims)
{
    MPI_Comm part;

    MPI_Cart_sub(grid, remain_dims, &part);
    return part;
}

static const mca_topo_torus_module_t *module_of(MPI_Comm comm)
{
    REQUIRE(0 == strcmp("torus", comm->c_topo->topo_component->topoc_version.mca_component_name));
    return (const mca_topo_torus_module_t *) comm->c_topo;
}

/* Two ranks of the whole must have the same number just if they are in the same sub-grid. */
static void check_record(MPI_Comm part, MPI_Comm like_whole)
{
    const mca_topo_torus_module_t *module = module_of(part);
    int leaders[MAX_RANKS];
    int leader = rank_in(like_whole);
    int likeness;

    REQUIRE(NULL != module->whole);
    MPI_Group_compare(module->whole, like_whole->c_local_group, &likeness);
    REQUIRE(MPI_IDENT == likeness);
    MPI_Bcast(&leader, 1, MPI_INT, 0, part);
    MPI_Allgather(&leader, 1, MPI_INT, leaders, 1, MPI_INT, like_whole);
    for (int rank = 0; rank < size_of(like_whole); ++rank) {
        REQUIRE(0 <= module->part_of[rank] && module->part_of[rank] < size_of(like_whole));
        for (int other = 0; other < rank; ++other) {
            REQUIRE((leaders[rank] == leaders[other])
                    == (module->part_of[rank] == module->part_of[other]));
        }
    }
}

/* Frees the family from the given member on, and checks the rest after each step. */
static void check_family(int first_freed)
{
    MPI_Comm family[6];
    MPI_Comm like_whole;

    MPI_Cart_create(MPI_COMM_WORLD, 3, (int[]){2, 3, 2}, (int[]){1, 0, 1}, 1, &family[0]);
    if (MPI_COMM_NULL == family[0]) {
        return;
    }
    REQUIRE(NULL == module_of(family[0])->whole);
    MPI_Comm_split(family[0], 0, 0, &like_whole);
    family[1] = cut(family[0], (int[]){1, 1, 0});
    MPI_Comm_dup(family[1], &family[2]);
    family[3] = cut(family[2], (int[]){0, 1});
    family[4] = cut(family[1], (int[]){1, 0});
    family[5] = cut(family[3], (int[]){0});
    for (int step = 0; step < 6; ++step) {
        MPI_Comm_free(&family[(first_freed + 5 * step) % 6]);
        for (int member = 1; member < 6; ++member) {
            if (MPI_COMM_NULL != family[member]) {
                check_record(family[member], like_whole);
            }
        }
    }
    MPI_Comm_free(&like_whole);
}

void case_cuts(void)
{
    for (int first_freed = 0; first_freed < 6; first_freed += 2) {
        check_family(first_freed);
    }
}

void case_unrecorded(void)
{
    MPI_Comm grid = square_grid(false);
    MPI_Comm row = cut(grid, (int[]){0, 1});

    REQUIRE(NULL == module_of(row)->whole && NULL == module_of(row)->part_of);
    MPI_Comm_free(&row);
    MPI_Comm_free(&grid);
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
