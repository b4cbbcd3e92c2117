/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "report/replay.h"

#include "report/meter.h"
#include "select/findings.h"

/* The pairs take about this part of the job's time, within these seconds. */
#define PART_OF_JOB 0.2
#define MIN_SECONDS 0.5
#define MAX_SECONDS 5.0

#define MAX_KINDS 16
#define LEAST_PART 0.005 /* of the job's time, for a kind to be worth it */
#define MIN_PAIRS 3
#define MAX_PAIRS 32
#define MAX_FIRST_TURNS 16

/* Short calls are repeated to fill a turn. Long ones are shortened, which keeps their ratio. */
#define MIN_TURN 0.01
#define MAX_TURN 1.0
#define MAX_REPEATS 50
#define MAX_BUFFER (64.0 * 1024 * 1024)

typedef struct {
    uint64_t stratum; /* 0 after the last */
    int words;        /* of 8 bytes in a block */
    int repeats;
    double seconds;
} order_t;

typedef struct {
    MPI_Comm comm;
    int words;
    double *input;
    double *output;
    int *counts;
    int *displacements;
    int *offsets; /* in bytes */
    MPI_Datatype *types;
} call_t;

static void make_call(torus_collective_t collective, const call_t *c)
{
    MPI_Datatype type = MPI_DOUBLE;
    const int n = c->words;

    switch (collective) {
    // clang-format off
    case TORUS_COLL_allgather: PMPI_Allgather(c->input, n, type, c->output, n, type, c->comm); break;
    case TORUS_COLL_allgatherv: PMPI_Allgatherv(c->input, n, type, c->output, c->counts, c->displacements, type, c->comm); break;
    case TORUS_COLL_allreduce: PMPI_Allreduce(c->input, c->output, n, type, MPI_SUM, c->comm); break;
    case TORUS_COLL_alltoall: PMPI_Alltoall(c->input, n, type, c->output, n, type, c->comm); break;
    case TORUS_COLL_alltoallv: PMPI_Alltoallv(c->input, c->counts, c->displacements, type, c->output, c->counts, c->displacements, type, c->comm); break;
    case TORUS_COLL_alltoallw: PMPI_Alltoallw(c->input, c->counts, c->offsets, c->types, c->output, c->counts, c->offsets, c->types, c->comm); break;
    case TORUS_COLL_bcast: PMPI_Bcast(c->output, n, type, 0, c->comm); break;
    case TORUS_COLL_gather: PMPI_Gather(c->input, n, type, c->output, n, type, 0, c->comm); break;
    case TORUS_COLL_gatherv: PMPI_Gatherv(c->input, n, type, c->output, c->counts, c->displacements, type, 0, c->comm); break;
    case TORUS_COLL_reduce: PMPI_Reduce(c->input, c->output, n, type, MPI_SUM, 0, c->comm); break;
    case TORUS_COLL_reduce_scatter: PMPI_Reduce_scatter(c->input, c->output, c->counts, type, MPI_SUM, c->comm); break;
    case TORUS_COLL_reduce_scatter_block: PMPI_Reduce_scatter_block(c->input, c->output, n, type, MPI_SUM, c->comm); break;
    case TORUS_COLL_scatter: PMPI_Scatter(c->input, n, type, c->output, n, type, 0, c->comm); break;
    case TORUS_COLL_scatterv: PMPI_Scatterv(c->input, c->counts, c->displacements, type, c->output, n, type, 0, c->comm); break;
    default: PMPI_Barrier(c->comm);
        // clang-format on
    }
}

static int32_t blocks_of(torus_kind_t kind, int32_t size)
{
    const torus_pattern_t pattern = torus_pattern_of(kind.collective);

    return TORUS_MAX(TORUS_MAX(torus_pattern_blocks(pattern, TORUS_INPUT, size, true),
                               torus_pattern_blocks(pattern, TORUS_OUTPUT, size, true)),
                     1);
}

/* A plain call would not stand for an irregular one, nor a plain group for a grid. */
static bool is_worth_replaying(const torus_saving_t *saving, double wall_seconds)
{
    const torus_kind_t kind = torus_kind_unpack(saving->stock.stratum);

    return saving->calls * saving->stock.seconds > LEAST_PART * wall_seconds && kind.hosts > 1
           && saving->stock.irregular < 0.5
           && TORUS_NEIGHBOURS != torus_pattern_of(kind.collective);
}

static order_t order_for(const torus_saving_t *saving, double part, double wall_seconds)
{
    const torus_kind_t kind = torus_kind_unpack(saving->stock.stratum);
    const double seconds = TORUS_MAX(saving->stock.seconds, MIN_TURN / MAX_REPEATS);
    const double bytes = TORUS_MIN(saving->stock.block * TORUS_MIN(MAX_TURN / seconds, 1),
                                   MAX_BUFFER / blocks_of(kind, kind.ranks));

    return (order_t){
        .stratum = saving->stock.stratum,
        .words = 1 + (int) (TORUS_MAX(bytes - 1, 0) / sizeof(double)),
        .repeats = (int) TORUS_MAX(MIN_TURN / seconds, 1),
        .seconds =
            part * TORUS_MIN(TORUS_MAX(PART_OF_JOB * wall_seconds, MIN_SECONDS), MAX_SECONDS)};
}

/* The ranks of a v form have rows of different sizes, so any size tells a rank's group. */
static MPI_Comm group_for(MPI_Comm job, const torus_books_t *books, torus_kind_t wanted)
{
    const torus_ledger_row_t *best = NULL;
    MPI_Comm comm = MPI_COMM_NULL;

    for (int32_t i = 0; i < TORUS_LEDGER_ROWS; ++i) {
        const torus_ledger_row_t *row = &books->ledger.rows[i];
        const torus_kind_t kind = torus_kind_unpack(row->kind);

        if (0 != row->kind && wanted.collective == kind.collective && wanted.ranks == kind.ranks
            && wanted.hosts == kind.hosts && (NULL == best || wanted.size_bits == kind.size_bits)) {
            best = row;
        }
    }
    PMPI_Comm_split(job, NULL == best ? MPI_UNDEFINED : best->group, NULL == best ? 0 : best->order,
                    &comm);
    return comm;
}

static bool prepare(call_t *call, torus_kind_t kind)
{
    int size = 1;

    if (MPI_COMM_NULL != call->comm) {
        PMPI_Comm_size(call->comm, &size);
    }
    const size_t words = (size_t) call->words * (size_t) blocks_of(kind, size);

    call->input = calloc(words, sizeof(double));
    call->output = calloc(words, sizeof(double));
    call->counts = calloc((size_t) size, sizeof(int));
    call->displacements = calloc((size_t) size, sizeof(int));
    call->offsets = calloc((size_t) size, sizeof(int));
    call->types = calloc((size_t) size, sizeof(MPI_Datatype));
    if (NULL == call->input || NULL == call->output || NULL == call->counts
        || NULL == call->displacements || NULL == call->offsets || NULL == call->types) {
        return false;
    }
    for (int rank = 0; rank < blocks_of(kind, size); ++rank) {
        call->counts[rank] = call->words;
        call->displacements[rank] = rank * call->words;
        call->offsets[rank] = rank * call->words * (int) sizeof(double);
        call->types[rank] = MPI_DOUBLE;
    }
    return true;
}

static void clean_up(call_t *call)
{
    free(call->input);
    free(call->output);
    free(call->counts);
    free(call->displacements);
    free(call->offsets);
    free((void *) call->types);
    if (MPI_COMM_NULL != call->comm) {
        PMPI_Comm_free(&call->comm);
    }
}

/* The slowest rank's seconds. */
static double take_turn(MPI_Comm job, const order_t *order, const call_t *call, torus_turn_t turn)
{
    PMPI_Barrier(job);
    double seconds = -torus_seconds_now();

    *torus_current_turn() = turn;
    for (int i = 0; MPI_COMM_NULL != call->comm && i < order->repeats; ++i) {
        make_call(torus_kind_unpack(order->stratum).collective, call);
    }
    *torus_current_turn() = TORUS_TURN_OF_STOCK;
    seconds += torus_seconds_now();
    PMPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, job);
    return seconds;
}

/*
 * torus plans and learns in its first calls. Until its first observation an exchange loses packets
 * as stock does, and the timeouts may use up its time, so it goes on for that many bytes.
 */
static void take_first_turns(MPI_Comm job, const order_t *order, const call_t *call)
{
    const torus_kind_t kind = torus_kind_unpack(order->stratum);
    const double bytes = (double) sizeof(double) * order->words * order->repeats * (kind.ranks - 1);
    const double least =
        torus_is_exchange(torus_pattern_of(kind.collective)) ? TORUS_FIRST_INTERVAL / bytes : 1;
    double spent = 0;

    for (int turn = 0; turn < MAX_FIRST_TURNS && (turn < least || spent < order->seconds); ++turn) {
        spent += take_turn(job, order, call, TORUS_TURN_OF_TORUS);
    }
}

/* Returns the number of pairs. */
static int32_t follow(MPI_Comm job, const torus_books_t *books, const order_t *order,
                      double pairs[MAX_PAIRS][2])
{
    const torus_kind_t kind = torus_kind_unpack(order->stratum);
    call_t call = {.comm = group_for(job, books, kind), .words = order->words};
    int is_ready = prepare(&call, kind);
    int32_t count = 0;

    PMPI_Allreduce(MPI_IN_PLACE, &is_ready, 1, MPI_INT, MPI_MIN, job);
    if (is_ready) {
        take_first_turns(job, order, &call);
    }
    for (double spent = 0;
         is_ready && count < MAX_PAIRS && (count < MIN_PAIRS || spent < order->seconds); ++count) {
        spent += pairs[count][0] = take_turn(job, order, &call, TORUS_TURN_OF_TORUS);
        spent += pairs[count][1] = take_turn(job, order, &call, TORUS_TURN_OF_STOCK);
    }
    clean_up(&call);
    return count;
}

void torus_replay(MPI_Comm job, const torus_books_t *books, double wall_seconds,
                  torus_saving_t *savings, int32_t count)
{
    torus_saving_t *chosen[MAX_KINDS];
    order_t orders[MAX_KINDS] = {{0}};
    double pairs[MAX_PAIRS][2];
    int32_t kinds = 0;
    double total = 0;

    for (int32_t i = 0; i < count && kinds < MAX_KINDS; ++i) {
        if (is_worth_replaying(&savings[i], wall_seconds)) {
            chosen[kinds++] = &savings[i];
            total += savings[i].calls * savings[i].stock.seconds;
        }
    }
    for (int32_t i = 0; i < kinds; ++i) {
        orders[i] =
            order_for(chosen[i], chosen[i]->calls * chosen[i]->stock.seconds / total, wall_seconds);
    }
    PMPI_Bcast(orders, sizeof(orders), MPI_BYTE, 0, job);
    for (int32_t i = 0; i < MAX_KINDS && 0 != orders[i].stratum; ++i) {
        const int32_t made = follow(job, books, &orders[i], pairs);

        if (i < kinds) {
            torus_saving_predict(chosen[i], (const double(*)[2]) pairs, made);
        }
    }
}
