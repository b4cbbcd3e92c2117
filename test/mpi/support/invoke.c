/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The MPI function for each collective and form. */

#include "support/call.h"
#include "support/persistent.h"

typedef struct {
    void *address;
    int count;
    MPI_Datatype type;
    const int *counts;
    const int *displacements;
    const MPI_Datatype *types;
} arguments_t;

/* Arguments that MPI must ignore get values that cannot be used. */
static arguments_t arguments_of(const buffer_t *buffer, bool in_place)
{
    if (0 == buffer->size) {
        return (arguments_t){
            in_place ? MPI_IN_PLACE : NULL, 12345, MPI_DATATYPE_NULL, NULL, NULL, NULL};
    }
    return (arguments_t){buffer->address, buffer->counts[0],     buffer->types[0],
                         buffer->counts,  buffer->displacements, buffer->types};
}

#define INVOKE(...) CALL_IN_FORM(call->plan.form, &call->request, __VA_ARGS__)
#define REGULAR(side) (side).address, (side).count, (side).type
#define VARIED(side) (side).address, (side).counts, (side).displacements, (side).type
#define TYPED(side) (side).address, (side).counts, (side).displacements, (side).types

int call_invoke(call_t *call)
{
    const arguments_t in = arguments_of(&call->input, call->in_place);
    const arguments_t out = arguments_of(&call->output, call->in_place);
    const arguments_t operand = call->in_place ? out : in;
    const int root = call->terms.root;
    MPI_Comm comm = call->comm;

    switch (call->plan.collective) {
    case ALLTOALL:
        return INVOKE(Alltoall, alltoall, REGULAR(in), REGULAR(out), comm);
    case ALLTOALLV:
        return INVOKE(Alltoallv, alltoallv, VARIED(in), VARIED(out), comm);
    case ALLTOALLW:
        return INVOKE(Alltoallw, alltoallw, TYPED(in), TYPED(out), comm);
    case ALLGATHER:
        return INVOKE(Allgather, allgather, REGULAR(in), REGULAR(out), comm);
    case ALLGATHERV:
        return INVOKE(Allgatherv, allgatherv, REGULAR(in), VARIED(out), comm);
    case BCAST:
        return INVOKE(Bcast, bcast, REGULAR(out), root, comm);
    case ALLREDUCE:
        return INVOKE(Allreduce, allreduce, in.address, REGULAR(out), call->op, comm);
    case REDUCE:
        return INVOKE(Reduce, reduce, in.address, out.address, operand.count, operand.type,
                      call->op, root, comm);
    case REDUCE_SCATTER:
        return INVOKE(Reduce_scatter, reduce_scatter, in.address, out.address, call->shares,
                      out.type, call->op, comm);
    case REDUCE_SCATTER_BLOCK:
        return INVOKE(Reduce_scatter_block, reduce_scatter_block, in.address, out.address,
                      call->shares[0], out.type, call->op, comm);
    case GATHER:
        return INVOKE(Gather, gather, REGULAR(in), REGULAR(out), root, comm);
    case GATHERV:
        return INVOKE(Gatherv, gatherv, REGULAR(in), VARIED(out), root, comm);
    case SCATTER:
        return INVOKE(Scatter, scatter, REGULAR(in), REGULAR(out), root, comm);
    case SCATTERV:
        return INVOKE(Scatterv, scatterv, VARIED(in), REGULAR(out), root, comm);
    default:
        return INVOKE(Barrier, barrier, comm);
    }
}
