/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "collectives.h"

#include <stdio.h>
#include <string.h>

/* The ways in which MPI takes a buffer. */
#define EQUAL(side) a->side.data, a->count, a->type
#define OWN(side) a->side.data, a->side.counts[0], a->type
#define VARIED(side) a->side.data, a->side.counts, a->side.displs, a->type
#define TYPED(side, places) a->side.data, a->side.counts, a->side.places, a->types
#define SUMMED(counts) a->in.data, a->out.data, counts, a->type, MPI_SUM

/* Defines a function that calls the blocking form, or the other if there is a request. */
#define DEFINE(name, blocking, ...)                                                                \
    static int name(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)         \
    {                                                                                              \
        return NULL == request ? blocking(__VA_ARGS__, comm)                                       \
                               : MPI_I##name(__VA_ARGS__, comm, request);                          \
    }

DEFINE(alltoall, MPI_Alltoall, EQUAL(in), EQUAL(out))
DEFINE(alltoallv, MPI_Alltoallv, VARIED(in), VARIED(out))
DEFINE(alltoallw, MPI_Alltoallw, TYPED(in, displs), TYPED(out, displs))
DEFINE(allgather, MPI_Allgather, EQUAL(in), EQUAL(out))
DEFINE(allgatherv, MPI_Allgatherv, OWN(in), VARIED(out))
DEFINE(bcast, MPI_Bcast, a->is_root ? a->in.data : a->out.data, a->count, a->type, a->root)
DEFINE(allreduce, MPI_Allreduce, SUMMED(a->count))
DEFINE(reduce, MPI_Reduce, SUMMED(a->count), a->root)
DEFINE(reduce_scatter, MPI_Reduce_scatter, SUMMED(a->in.counts))
DEFINE(reduce_scatter_block, MPI_Reduce_scatter_block, SUMMED(a->count))
DEFINE(gather, MPI_Gather, EQUAL(in), EQUAL(out), a->root)
DEFINE(gatherv, MPI_Gatherv, OWN(in), VARIED(out), a->root)
DEFINE(scatter, MPI_Scatter, EQUAL(in), EQUAL(out), a->root)
DEFINE(scatterv, MPI_Scatterv, VARIED(in), OWN(out), a->root)
DEFINE(neighbor_allgather, MPI_Neighbor_allgather, EQUAL(in), EQUAL(out))
DEFINE(neighbor_allgatherv, MPI_Neighbor_allgatherv, OWN(in), VARIED(out))
DEFINE(neighbor_alltoall, MPI_Neighbor_alltoall, EQUAL(in), EQUAL(out))
DEFINE(neighbor_alltoallv, MPI_Neighbor_alltoallv, VARIED(in), VARIED(out))
DEFINE(neighbor_alltoallw, MPI_Neighbor_alltoallw, TYPED(in, offsets), TYPED(out, offsets))

static int barrier(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    (void) a;
    return NULL == request ? MPI_Barrier(comm) : MPI_Ibarrier(comm, request);
}

/* The output keeps each step's block of A. The input is B, which goes once round its column. */
static int fox(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    int below = 0;
    int above = 0;
    (void) request;
    int status = MPI_Cart_shift(a->grid, a->column_dim, -1, &below, &above);
    for (int step = 0; step < a->out.blocks && MPI_SUCCESS == status; ++step) {
        int root = (a->root + step) % a->out.blocks;
        status = MPI_Bcast(a->out.data + a->out.offsets[root], a->count, a->type, root, comm);
        if (MPI_SUCCESS == status) {
            status = MPI_Sendrecv_replace(a->in.data, a->count, a->type, above, 0, below, 0,
                                          a->grid, MPI_STATUS_IGNORE);
        }
    }
    return status;
}

/* clang-format off */
#define AT(holders, from, to) {TORUS_AT_##holders, TORUS_##from, TORUS_##to}
#define NOTHING {TORUS_NOWHERE, TORUS_ANY, TORUS_ANY}
#define ROW(name, pattern, irregular, in, out) \
    {#name, TORUS_##pattern, irregular, in, out, name, TORUS_ON_ROWS}
#define NEIGHBOURS(name, irregular, sent, received) \
    {#name, TORUS_ALLTOALLV, irregular, AT(ALL, ME, sent), AT(ALL, NEIGHBOUR, received), name, \
     TORUS_ON_NEIGHBOURS}

const torus_bench_collective_t torus_bench_collectives[] = {
    ROW(alltoall,             ALLTOALL,       false, AT(ALL, ME, EACH),  AT(ALL, EACH, ME)),
    ROW(alltoallv,            ALLTOALLV,      true,  AT(ALL, ME, EACH),  AT(ALL, EACH, ME)),
    ROW(alltoallw,            ALLTOALLV,      true,  AT(ALL, ME, EACH),  AT(ALL, EACH, ME)),
    ROW(allgather,            ALLGATHER,      false, AT(ALL, ME, ANY),   AT(ALL, EACH, ANY)),
    ROW(allgatherv,           ALLGATHER,      true,  AT(ALL, ME, ANY),   AT(ALL, EACH, ANY)),
    ROW(bcast,                BCAST,          false, AT(ROOT, ME, ANY),  AT(OTHERS, ROOT, ANY)),
    ROW(allreduce,            ALLREDUCE,      false, AT(ALL, ME, ANY),   AT(ALL, SUM, ANY)),
    ROW(reduce,               REDUCE,         false, AT(ALL, ME, ANY),   AT(ROOT, SUM, ANY)),
    ROW(reduce_scatter,       REDUCE_SCATTER, true,  AT(ALL, ME, EACH),  AT(ALL, SUM, ME)),
    ROW(reduce_scatter_block, REDUCE_SCATTER, false, AT(ALL, ME, EACH),  AT(ALL, SUM, ME)),
    ROW(gather,               GATHER,         false, AT(ALL, ME, ANY),   AT(ROOT, EACH, ANY)),
    ROW(gatherv,              GATHER,         true,  AT(ALL, ME, ANY),   AT(ROOT, EACH, ANY)),
    ROW(scatter,              SCATTER,        false, AT(ROOT, ME, EACH), AT(ALL, ROOT, ME)),
    ROW(scatterv,             SCATTER,        true,  AT(ROOT, ME, EACH), AT(ALL, ROOT, ME)),
    ROW(barrier,              BARRIER,        false, NOTHING,            NOTHING),
    NEIGHBOURS(neighbor_allgather,  false, ANY,  ANY),
    NEIGHBOURS(neighbor_allgatherv, true,  ANY,  ANY),
    NEIGHBOURS(neighbor_alltoall,   false, SIDE, FACING),
    NEIGHBOURS(neighbor_alltoallv,  true,  SIDE, FACING),
    NEIGHBOURS(neighbor_alltoallw,  true,  SIDE, FACING),
    {"fox", TORUS_BCAST, false, AT(ALL, ME, ME), AT(ALL, EACH, ANY), fox, TORUS_ON_SQUARE},
};
/* clang-format on */

const size_t torus_bench_collective_count =
    sizeof(torus_bench_collectives) / sizeof(torus_bench_collectives[0]);

bool torus_call_init(torus_bench_call_t *call, const char *name)
{
    *call = (torus_bench_call_t){.nonblocking = 'i' == name[0]};
    for (size_t i = 0; i < torus_bench_collective_count; ++i) {
        if (0 == strcmp(torus_bench_collectives[i].name, call->nonblocking ? name + 1 : name)) {
            call->collective = &torus_bench_collectives[i];
            snprintf(call->name, sizeof(call->name), "%s", name);
            return !call->nonblocking || TORUS_ON_SQUARE != call->collective->scope;
        }
    }
    return false;
}
