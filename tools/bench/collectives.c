/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "collectives.h"

#include <stdio.h>
#include <string.h>

#define CALL(blocking, nonblocking, ...)                                                           \
    (NULL == request ? blocking(__VA_ARGS__, comm) : nonblocking(__VA_ARGS__, comm, request))

static int alltoall(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Alltoall, MPI_Ialltoall, a->in.data, a->count, a->type, a->out.data, a->count,
                a->type);
}

static int alltoallv(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Alltoallv, MPI_Ialltoallv, a->in.data, a->in.counts, a->in.displs, a->type,
                a->out.data, a->out.counts, a->out.displs, a->type);
}

static int alltoallw(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Alltoallw, MPI_Ialltoallw, a->in.data, a->in.counts, a->in.displs, a->types,
                a->out.data, a->out.counts, a->out.displs, a->types);
}

static int allgather(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Allgather, MPI_Iallgather, a->in.data, a->count, a->type, a->out.data, a->count,
                a->type);
}

static int allgatherv(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Allgatherv, MPI_Iallgatherv, a->in.data, a->in.counts[0], a->type, a->out.data,
                a->out.counts, a->out.displs, a->type);
}

static int bcast(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    void *data = a->is_root ? a->in.data : a->out.data;
    return CALL(MPI_Bcast, MPI_Ibcast, data, a->count, a->type, a->root);
}

static int allreduce(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Allreduce, MPI_Iallreduce, a->in.data, a->out.data, a->count, a->type, MPI_SUM);
}

static int reduce(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Reduce, MPI_Ireduce, a->in.data, a->out.data, a->count, a->type, MPI_SUM,
                a->root);
}

static int reduce_scatter(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Reduce_scatter, MPI_Ireduce_scatter, a->in.data, a->out.data, a->in.counts,
                a->type, MPI_SUM);
}

static int reduce_scatter_block(const torus_bench_arguments_t *a, MPI_Comm comm,
                                MPI_Request *request)
{
    return CALL(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, a->in.data, a->out.data,
                a->count, a->type, MPI_SUM);
}

static int gather(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Gather, MPI_Igather, a->in.data, a->count, a->type, a->out.data, a->count,
                a->type, a->root);
}

static int gatherv(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Gatherv, MPI_Igatherv, a->in.data, a->in.counts[0], a->type, a->out.data,
                a->out.counts, a->out.displs, a->type, a->root);
}

static int scatter(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Scatter, MPI_Iscatter, a->in.data, a->count, a->type, a->out.data, a->count,
                a->type, a->root);
}

static int scatterv(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Scatterv, MPI_Iscatterv, a->in.data, a->in.counts, a->in.displs, a->type,
                a->out.data, a->out.counts[0], a->type, a->root);
}

static int barrier(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    (void) a;
    return NULL == request ? MPI_Barrier(comm) : MPI_Ibarrier(comm, request);
}

static int neighbor_allgather(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, a->in.data, a->count, a->type,
                a->out.data, a->count, a->type);
}

static int neighbor_allgatherv(const torus_bench_arguments_t *a, MPI_Comm comm,
                               MPI_Request *request)
{
    return CALL(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, a->in.data, a->in.counts[0],
                a->type, a->out.data, a->out.counts, a->out.displs, a->type);
}

static int neighbor_alltoall(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, a->in.data, a->count, a->type,
                a->out.data, a->count, a->type);
}

static int neighbor_alltoallv(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, a->in.data, a->in.counts,
                a->in.displs, a->type, a->out.data, a->out.counts, a->out.displs, a->type);
}

static int neighbor_alltoallw(const torus_bench_arguments_t *a, MPI_Comm comm, MPI_Request *request)
{
    return CALL(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, a->in.data, a->in.counts,
                a->in.offsets, a->types, a->out.data, a->out.counts, a->out.offsets, a->types);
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

const torus_bench_collective_t torus_collectives[] = {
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

const size_t torus_collective_count = sizeof(torus_collectives) / sizeof(torus_collectives[0]);

bool torus_call_init(torus_bench_call_t *call, const char *name)
{
    *call = (torus_bench_call_t){.nonblocking = 'i' == name[0]};
    for (size_t i = 0; i < torus_collective_count; ++i) {
        if (0 == strcmp(torus_collectives[i].name, call->nonblocking ? name + 1 : name)) {
            call->collective = &torus_collectives[i];
            snprintf(call->name, sizeof(call->name), "%s", name);
            return !call->nonblocking || TORUS_ON_SQUARE != call->collective->scope;
        }
    }
    return false;
}
