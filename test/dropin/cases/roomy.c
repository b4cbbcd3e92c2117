/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Receivers that name more than is sent, as MPI_Recv allows. Only what was sent is written. */

#include "cases/tables.h"

enum {
    ALL_RANKS,
    BY_ONE_INT,
    ONE_RANK,
    UNEQUAL,
    CHANGING,
    STRIDED_ROOM,
    NOTHING_SENT
};

/* Open MPI's later releases leave out an empty message, so there the receiver would wait. */
#define SENDS_EMPTY_BLOCKS                                                                         \
    (4 == OMPI_MAJOR_VERSION && 1 == OMPI_MINOR_VERSION && OMPI_RELEASE_VERSION < 6)

/* Enough to put most rooms in another class of size than their messages. */
static int wide_slack(const cell_t *cell)
{
    return cell->bytes < EAGER_ON_HOST ? 1024 : 16500;
}

/* The room stays, as it does for a string, so a receiver sees the same arguments in every call. */
static void run_changing(const cell_t *cell)
{
    const int room = cell->bytes / (int) sizeof(int) + 1;
    const int amounts[] = {1, room - 1, 1 + room / 3, room, 1 + room / 40};

    for (int call = 0; call < cell->calls + 2; ++call) {
        cell_t smaller = *cell;

        smaller.bytes = amounts[call % LENGTH(amounts)] * (int) sizeof(int);
        move_t move = move_of(&smaller);
        move.slack = room - amounts[call % LENGTH(amounts)];
        move_repeat(&move, 1);
    }
}

static void silence_some_pairs(move_t *move)
{
    for (int from = 0; from < world.size; ++from) {
        for (int to = 0; to < world.size; ++to) {
            move->sent[from][to] *= from == to || 0 != (from + 2 * to + 1) % 3;
        }
    }
    move->pads_empty_blocks = true;
}

static void run(const cell_t *cell)
{
    const int chosen =
        TO_ROOT == traits[cell->kind].flow ? cell->root : (cell->root + 1) % world.size;
    move_t move = move_of(cell);

    move.slack = wide_slack(cell);
    switch (cell->variant) {
    case BY_ONE_INT:
        move.slack = 1;
        break;
    case ONE_RANK:
        move.slack *= world.rank == chosen;
        break;
    case UNEQUAL:
        move_vary(&move, cell->bytes / (int) sizeof(int));
        move.slack = 1 + 300 * world.rank;
        break;
    case CHANGING:
        run_changing(cell);
        return;
    case STRIDED_ROOM:
        move.out.shape = STRIDED;
        move.slack = 7;
        break;
    case NOTHING_SENT:
        silence_some_pairs(&move);
        break;
    default:
        break;
    }
    move_repeat(&move, cell->calls);
}

static bool exists(const cell_t *cell)
{
    if (NOTHING_SENT == cell->variant) {
        return SENDS_EMPTY_BLOCKS && ALLTOALLV == cell->kind && BLOCKING == cell->form;
    }
    return !counts_must_agree(cell->kind);
}

static bool always_runs(const cell_t *cell)
{
    if (NOTHING_SENT == cell->variant) {
        return EAGER_ON_HOST == cell->bytes;
    }
    return CHANGING == cell->variant && BLOCKING == cell->form && BCAST == cell->kind
           && cell->bytes <= EAGER_ON_WIRE;
}

/* Stock is right where each block goes straight to its receiver, in one message. */
static bool stock_is_right(const cell_t *cell)
{
    switch (cell->kind) {
    case BCAST:
        return 2 == world.size && BLOCKING == cell->form;
    case SCATTER:
    case GATHER:
        return BLOCKING != cell->form;
    case ALLGATHER:
    case ALLGATHERV:
    case ALLTOALL:
        return false;
    default:
        return true;
    }
}

const table_t table_roomy = {
    .name = "roomy",
    .first_kind = BCAST,
    .last_kind = NEIGHBOR_ALLTOALLW,
    .sizes = SIZES(12, EAGER_ON_HOST, EAGER_ON_HOST + 4, EAGER_ON_WIRE, EAGER_ON_WIRE + 4, 260000),
    .variants = VARIANTS("all_ranks", "by_one_int", "one_rank", "unequal", "changing", "strided",
                         "nothing_sent"),
    .one_in = 16,
    .exists = exists,
    .always_runs = always_runs,
    .stock_is_right = stock_is_right,
    .run = run,
};
