/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Runs of eager calls that are long enough for the backlog to send markers, which must not show in
 * when a call ends or in what it leaves behind.
 */

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cases/tables.h"

/* Together they are more than a receiver's backlog may hold. */
#define LATER_REQUESTS 150

/* A millisecond apart, and so far fewer than the backlog waits before it lets a sender go. */
#define POLLS 1000

/* Enough for two markers, each of which stands for a mebibyte of the receiver's memory. */
static int calls_for_markers(const cell_t *cell)
{
    return (2 << 20) / (2 * cell->bytes + 512) + 1;
}

/* Collective. An empty file that all ranks append to, as a signal that needs no call of MPI. */
static FILE *open_tally(void)
{
    char path[] = "tally.XXXXXX";

    REQUIRE(0 != world.rank || 0 == close(mkstemp(path)));
    MPI_Bcast(path, sizeof(path), MPI_CHAR, 0, MPI_COMM_WORLD);
    FILE *tally = fopen(path, "a");

    REQUIRE(NULL != tally);
    MPI_Barrier(MPI_COMM_WORLD);
    REQUIRE(0 != world.rank || 0 == unlink(path));
    return tally;
}

static void await_tally(FILE *tally, int count)
{
    struct stat status;

    do {
        pause_for(100);
        REQUIRE(0 == fstat(fileno(tally), &status));
    } while (status.st_size < count);
}

/* After each call, the root stays out of MPI until the other rank has the data. */
static void run_absent_root(const cell_t *cell)
{
    FILE *tally = open_tally();
    move_t move = move_of(cell);

    move_open(&move);
    for (int call = 1; call <= calls_for_markers(cell); ++call) {
        move_check(&move, move_run(&move));
        if (world.rank == cell->root) {
            await_tally(tally, call);
        } else {
            REQUIRE(1 == write(fileno(tally), "", 1));
        }
    }
    move_close(&move);
    fclose(tally);
}

static void start_bcasts(const cell_t *cell, char *blocks, MPI_Request *requests, int first,
                         int count)
{
    for (int i = first; i < first + count; ++i) {
        char *block = blocks + (size_t) i * (size_t) cell->bytes;

        block[cell->bytes - 1] = (char) (world.rank == cell->root);
        MPI_Ibcast(block, cell->bytes, MPI_BYTE, cell->root, cell->comm, &requests[i]);
    }
}

/* The root's first request ends although the other rank has not started those that follow it. */
static void run_first_request(const cell_t *cell)
{
    char *blocks = allocate(1 + LATER_REQUESTS, (size_t) cell->bytes);
    MPI_Request requests[1 + LATER_REQUESTS];
    const int peer = 1 - world.rank;
    int has_ended = 0;

    cell_next_call();
    if (world.rank == cell->root) {
        start_bcasts(cell, blocks, requests, 0, 1 + LATER_REQUESTS);
        MPI_Recv(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int poll = 0; poll < POLLS && !has_ended; ++poll) {
            MPI_Test(&requests[0], &has_ended, MPI_STATUS_IGNORE);
            pause_for(1000);
        }
        REQUIRE(has_ended);
        MPI_Send(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD);
    } else {
        start_bcasts(cell, blocks, requests, 0, 1);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Sendrecv(NULL, 0, MPI_INT, peer, 0, NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        start_bcasts(cell, blocks, requests, 1, LATER_REQUESTS);
    }
    MPI_Waitall(LATER_REQUESTS, &requests[1], MPI_STATUSES_IGNORE);
    for (size_t i = 1; i <= 1 + LATER_REQUESTS; ++i) {
        REQUIRE(1 == blocks[i * (size_t) cell->bytes - 1]);
    }
    free(blocks);
}

static bool is_between_two(const cell_t *cell)
{
    return 2 == world.size && (0 == cell->variant ? BLOCKING : NONBLOCKING) == cell->form;
}

static void run_markers(const cell_t *cell)
{
    (0 == cell->variant ? run_absent_root : run_first_request)(cell);
}

const table_t table_markers = {
    .name = "markers",
    .first_kind = BCAST,
    .last_kind = BCAST,
    .sizes = SIZES(60000, EAGER_ON_WIRE),
    .variants = VARIANTS("absent_root", "first_request"),
    .one_in = 1,
    .exists = is_between_two,
    .stock_is_right = is_between_two,
    .run = run_markers,
};

/* Collective. The lowest handle of a communicator that is free at the root. */
static MPI_Fint next_handle(int root)
{
    MPI_Comm comm = MPI_COMM_NULL;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Fint handle = MPI_Comm_c2f(comm);

    MPI_Comm_free(&comm);
    MPI_Bcast(&handle, 1, MPI_INT, root, MPI_COMM_WORLD);
    return handle;
}

/*
 * After the first, which leaves a flat plan, all calls are cut short at one rank. A marker that it
 * did not take would keep the communicator alive at the root.
 */
static void run_truncated(const cell_t *cell)
{
    const MPI_Fint handle = next_handle(cell->root);
    cell_t own = *cell;

    MPI_Comm_dup(MPI_COMM_WORLD, &own.comm);
    for (int call = 0; call < calls_for_markers(cell); ++call) {
        const bool is_cramped = 0 != call && world.rank == (cell->root + 1) % world.size;
        move_t move = move_of(&own);

        move.slack = is_cramped ? -cell->bytes / 8 : 0;
        move_open(&move);
        const int error = move_run(&move);

        REQUIRE(!is_cramped || MPI_ERR_TRUNCATE == error);
        move_close(&move);
    }
    MPI_Comm_free(&own.comm);
    job_enter("the freeing of a communicator after truncated calls");
    while (next_handle(cell->root) > handle) {
        pause_for(1000);
    }
}

/* Otherwise the first round may take the tree, whose receives have room for any block. */
static bool is_cut_by_the_transport(const cell_t *cell)
{
    return 5 == world.size && !world.shares_hosts && BLOCKING == cell->form;
}

const table_t table_cramped_markers = {
    .name = "cramped",
    .first_kind = SCATTER,
    .last_kind = SCATTER,
    .sizes = SIZES(1000),
    .variants = VARIANTS("every_call"),
    .one_in = 1,
    .exists = is_cut_by_the_transport,
    .run = run_truncated,
};
