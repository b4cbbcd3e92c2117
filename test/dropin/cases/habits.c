/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Habits of real programs that each need a call of their own shape. */

#include <stdlib.h>

#include "cases/tables.h"
#include "support/persistent.h"

/* Together they are more than a receiver's backlog may hold. */
#define LATE_REQUESTS 150

/* One rank sends nothing where its receivers name an int. The next calls must not be shifted. */
static void run_empty_sender(const cell_t *cell)
{
    const int sender = GATHER == cell->kind ? (cell->root + 1) % world.size : cell->root;
    move_t move = move_of(cell);
    move_t correct = move_of(cell);

    for (int to = 0; to < world.size; ++to) {
        move.sent[sender][to] = 0;
    }
    move.pads_empty_blocks = true;
    move.slack = world.rank == cell->root ? 0 : 1;
    move_repeat(&move, 1);
    move_repeat(&correct, 2);
}

/* In the other forms, Open MPI returns from an empty call before torus sees it. */
static bool reaches_torus_when_empty(const cell_t *cell)
{
    return BCAST == cell->kind ? PERSISTENT == cell->form
                               : BLOCKING != cell->form && SCATTERV != cell->kind;
}

/* The root starts its persistent requests before two blocking calls, and the others after them. */
static void run_late_starts(const cell_t *cell)
{
    const bool is_root = world.rank == cell->root;
    char *blocks = calloc(LATE_REQUESTS, (size_t) cell->bytes);
    MPI_Request requests[LATE_REQUESTS];
    int word = is_root;

    REQUIRE(NULL != blocks);
    for (size_t i = 0; i < LATE_REQUESTS; ++i) {
        blocks[i * (size_t) cell->bytes] = (char) is_root;
        INIT_OF(Bcast)
        (blocks + i * (size_t) cell->bytes, cell->bytes, MPI_BYTE, cell->root, cell->comm,
         MPI_INFO_NULL, &requests[i]);
    }
    MPI_Startall(is_root ? LATE_REQUESTS : 0, requests);
    MPI_Bcast(&word, 1, MPI_INT, cell->root, cell->comm);
    MPI_Barrier(cell->comm);
    MPI_Startall(is_root ? 0 : LATE_REQUESTS, requests);
    MPI_Waitall(LATE_REQUESTS, requests, MPI_STATUSES_IGNORE);
    for (size_t i = 0; i < LATE_REQUESTS; ++i) {
        REQUIRE(1 == word && 1 == blocks[i * (size_t) cell->bytes]);
        MPI_Request_free(&requests[i]);
    }
    free(blocks);
}

static bool is_persistent(const cell_t *cell)
{
    return PERSISTENT == cell->form;
}

/* On a line, the ranks at the ends have no memory for the side that leads nowhere. */
static void run_open_sides(const cell_t *cell)
{
    const int counts[] = {1, 1};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT};
    int received[] = {-1, -1};
    MPI_Aint from[] = {0, 0};
    const MPI_Aint to[] = {0, sizeof(int)};
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm line = MPI_COMM_NULL;
    int sides[2];

    MPI_Cart_create(MPI_COMM_WORLD, 1, &world.size, (int[]){0}, 0, &line);
    MPI_Cart_shift(line, 0, 1, &sides[0], &sides[1]);
    for (int side = 0; side < 2; ++side) {
        if (MPI_PROC_NULL != sides[side]) {
            MPI_Get_address(&world.rank, &from[side]);
        }
    }
    CALL_IN_FORM(cell->form, &request, Neighbor_alltoallw, neighbor_alltoallw, MPI_BOTTOM, counts,
                 from, types, received, counts, to, types, line);
    MPI_Startall(is_persistent(cell), &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int side = 0; side < 2; ++side) {
        REQUIRE(received[side] == (MPI_PROC_NULL == sides[side] ? -1 : sides[side]));
    }
    if (is_persistent(cell)) {
        MPI_Request_free(&request);
    }
    MPI_Comm_free(&line);
}

/* The root of a Reduce names more than the others, and more than is eager within a host. */
static void run_roomy_root(const cell_t *cell)
{
    int input[EAGER_ON_HOST / sizeof(int) + 1] = {1};
    int output[LENGTH(input)] = {0};

    MPI_Reduce(input, output,
               world.rank == cell->root ? LENGTH(input) : cell->bytes / (int) sizeof(int), MPI_INT,
               MPI_SUM, cell->root, cell->comm);
    REQUIRE(world.rank != cell->root || world.size == output[0]);
}

static bool is_blocking(const cell_t *cell)
{
    return BLOCKING == cell->form;
}

static bool always(const cell_t *cell)
{
    (void) cell;
    return true;
}

#define HABIT(variant, first, last, bytes, is_cell, function)                                      \
    {                                                                                              \
        .name = "habits", .first_kind = (first), .last_kind = (last), .sizes = SIZES(bytes),       \
        .variants = VARIANTS(variant), .one_in = 1, .exists = (is_cell), .stock_is_right = always, \
        .run = (function)                                                                          \
    }

const table_t table_habits[] = {
    HABIT("empty_sender", BCAST, GATHER, 4, reaches_torus_when_empty, run_empty_sender),
    HABIT("late_starts", BCAST, BCAST, 60000, is_persistent, run_late_starts),

    HABIT("open_sides", NEIGHBOR_ALLTOALLW, NEIGHBOR_ALLTOALLW, 4, NULL, run_open_sides),
    HABIT("roomy_root", REDUCE, REDUCE, 4000, is_blocking, run_roomy_root),
};
