/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "operation.h"

#include "support/persistent.h"

const traits_t traits[KIND_COUNT] = {
    [BCAST] = {"bcast", FROM_ROOT, ONE_BLOCK, ONE_BLOCK},
    [SCATTER] = {"scatter", FROM_ROOT, EVEN_BLOCKS, ONE_BLOCK},
    [SCATTERV] = {"scatterv", FROM_ROOT, UNEVEN_BLOCKS, ONE_BLOCK},
    [GATHER] = {"gather", TO_ROOT, ONE_BLOCK, EVEN_BLOCKS},
    [GATHERV] = {"gatherv", TO_ROOT, ONE_BLOCK, UNEVEN_BLOCKS},
    [ALLGATHER] = {"allgather", AMONG_ALL, ONE_BLOCK, EVEN_BLOCKS},
    [ALLGATHERV] = {"allgatherv", AMONG_ALL, ONE_BLOCK, UNEVEN_BLOCKS},
    [ALLTOALL] = {"alltoall", AMONG_ALL, EVEN_BLOCKS, EVEN_BLOCKS},
    [ALLTOALLV] = {"alltoallv", AMONG_ALL, UNEVEN_BLOCKS, UNEVEN_BLOCKS},
    [ALLTOALLW] = {"alltoallw", AMONG_ALL, UNEVEN_BLOCKS, UNEVEN_BLOCKS},
    [NEIGHBOR_ALLGATHER] = {"neighbor_allgather", AMONG_NEIGHBOURS, ONE_BLOCK, EVEN_BLOCKS},
    [NEIGHBOR_ALLGATHERV] = {"neighbor_allgatherv", AMONG_NEIGHBOURS, ONE_BLOCK, UNEVEN_BLOCKS},
    [NEIGHBOR_ALLTOALL] = {"neighbor_alltoall", AMONG_NEIGHBOURS, EVEN_BLOCKS, EVEN_BLOCKS},
    [NEIGHBOR_ALLTOALLV] = {"neighbor_alltoallv", AMONG_NEIGHBOURS, UNEVEN_BLOCKS, UNEVEN_BLOCKS},
    [NEIGHBOR_ALLTOALLW] = {"neighbor_alltoallw", AMONG_NEIGHBOURS, UNEVEN_BLOCKS, UNEVEN_BLOCKS},
    [REDUCE] = {"reduce", TO_ROOT, ONE_BLOCK, ONE_BLOCK},
    [ALLREDUCE] = {"allreduce", AMONG_ALL, ONE_BLOCK, ONE_BLOCK},
    [REDUCE_SCATTER] = {"reduce_scatter", AMONG_ALL, UNEVEN_BLOCKS, ONE_BLOCK},
    [REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", AMONG_ALL, EVEN_BLOCKS, ONE_BLOCK},
};

#define CALL(...) CALL_IN_FORM(call->form, &call->request, __VA_ARGS__, call->comm)
#define EVEN(side) (side)->address, (side)->counts[0], (side)->type
#define UNEVEN(side) (side)->address, (side)->counts, (side)->places, (side)->type
#define TYPED(side, offsets)                                                                       \
    (side)->address, (side)->counts, call->offsets[(side) == out], call->types[(side) == out]

static int invoke(operation_t *call)
{
    const side_t *in = &call->in;
    const side_t *out = &call->out;

    switch (call->kind) {
    case BCAST:
        return CALL(Bcast, bcast, EVEN(out), call->root);
    case SCATTER:
        return CALL(Scatter, scatter, EVEN(in), EVEN(out), call->root);
    case SCATTERV:
        return CALL(Scatterv, scatterv, UNEVEN(in), EVEN(out), call->root);
    case GATHER:
        return CALL(Gather, gather, EVEN(in), EVEN(out), call->root);
    case GATHERV:
        return CALL(Gatherv, gatherv, EVEN(in), UNEVEN(out), call->root);
    case ALLGATHER:
        return CALL(Allgather, allgather, EVEN(in), EVEN(out));
    case ALLGATHERV:
        return CALL(Allgatherv, allgatherv, EVEN(in), UNEVEN(out));
    case ALLTOALL:
        return CALL(Alltoall, alltoall, EVEN(in), EVEN(out));
    case ALLTOALLV:
        return CALL(Alltoallv, alltoallv, UNEVEN(in), UNEVEN(out));
    case ALLTOALLW:
        return CALL(Alltoallw, alltoallw, TYPED(in, offsets), TYPED(out, offsets));
    case NEIGHBOR_ALLGATHER:
        return CALL(Neighbor_allgather, neighbor_allgather, EVEN(in), EVEN(out));
    case NEIGHBOR_ALLGATHERV:
        return CALL(Neighbor_allgatherv, neighbor_allgatherv, EVEN(in), UNEVEN(out));
    case NEIGHBOR_ALLTOALL:
        return CALL(Neighbor_alltoall, neighbor_alltoall, EVEN(in), EVEN(out));
    case NEIGHBOR_ALLTOALLV:
        return CALL(Neighbor_alltoallv, neighbor_alltoallv, UNEVEN(in), UNEVEN(out));
    case NEIGHBOR_ALLTOALLW:
        return CALL(Neighbor_alltoallw, neighbor_alltoallw, TYPED(in, wide_offsets),
                    TYPED(out, wide_offsets));
    case REDUCE:
        return CALL(Reduce, reduce, in->address, EVEN(out), call->op, call->root);
    case ALLREDUCE:
        return CALL(Allreduce, allreduce, in->address, EVEN(out), call->op);
    case REDUCE_SCATTER:
        return CALL(Reduce_scatter, reduce_scatter, in->address, out->address, out->counts,
                    out->type, call->op);
    default:
        return CALL(Reduce_scatter_block, reduce_scatter_block, in->address, EVEN(out), call->op);
    }
}

/* The w forms take a datatype for each block, and places in bytes. */
static void spell_out(operation_t *operation, const side_t *side, int index)
{
    MPI_Aint lower_bound = 0;
    MPI_Aint extent = 0;

    MPI_Type_get_extent(side->type, &lower_bound, &extent);
    for (int i = 0; i < MAX_RANKS; ++i) {
        operation->types[index][i] = side->type;
        operation->wide_offsets[index][i] = side->places[i] * extent;
        operation->offsets[index][i] = (int) operation->wide_offsets[index][i];
    }
}

void operation_open(operation_t *operation)
{
    operation->request = MPI_REQUEST_NULL;
    if (ALLTOALLW == operation->kind || NEIGHBOR_ALLTOALLW == operation->kind) {
        spell_out(operation, &operation->in, 0);
        spell_out(operation, &operation->out, 1);
    }
    if (PERSISTENT == operation->form) {
        REQUIRE(MPI_SUCCESS == invoke(operation));
    }
}

int operation_run(operation_t *operation)
{
    int class = MPI_SUCCESS;

    /* Open MPI frees a persistent request that has failed. */
    if (PERSISTENT == operation->form && MPI_REQUEST_NULL == operation->request) {
        fail("an earlier error has ended the request");
    }
    int code = PERSISTENT == operation->form ? MPI_Start(&operation->request) : invoke(operation);

    if (MPI_SUCCESS == code && BLOCKING != operation->form) {
        code = MPI_Wait(&operation->request, MPI_STATUS_IGNORE);
    }
    MPI_Error_class(code, &class);
    return class;
}

void operation_close(operation_t *operation)
{
    if (PERSISTENT == operation->form && MPI_REQUEST_NULL != operation->request) {
        MPI_Request_free(&operation->request);
    }
}
