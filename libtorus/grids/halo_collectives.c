/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The two calls that a solver needs besides the exchange: a reduction and a gather. */

#include "grids/halo.h"

#include "errors.h"
#include "network/agreement.h"

#define GATHER_TAG TORUS_FIRST_FREE_TAG
#define RESULT_TAG (TORUS_FIRST_FREE_TAG + 1)

/* A rank that was left out waits for most of the job, so it sleeps between tests. */
static int pass_to_first_idle(const torus_halo_t *halo, double *values, int count)
{
    MPI_Comm comm = torus_halo_comm(halo);
    MPI_Request request = MPI_REQUEST_NULL;
    const int status =
        halo->rank == halo->first_busy
            ? MPI_Isend(values, count, MPI_DOUBLE, halo->first_idle, RESULT_TAG, comm, &request)
            : MPI_Irecv(values, count, MPI_DOUBLE, halo->first_busy, RESULT_TAG, comm, &request);

    return torus_wait(status, &request, halo->rank == halo->first_idle);
}

/* The ranks with cells reduce without the idle ones, which may be beyond a slow link. */
torus_code_t torus_halo_reduce(torus_halo_t *halo, double *values, int count, MPI_Op op)
{
    if (NULL == halo || NULL == values) {
        return TORUS_NULL_ARGUMENT();
    }
    if (torus_mpi_has_ended()) {
        return TORUS_AFTER_MPI();
    }
    /* The idle ranks reduce too, so that all fail alike if MPI refuses an argument. */
    int status = torus_allreduce(halo->subgroup, MPI_IN_PLACE, values, count, MPI_DOUBLE, op);

    if (MPI_SUCCESS == status && TORUS_NONE != halo->first_idle
        && (halo->rank == halo->first_busy || halo->rank == halo->first_idle)) {
        status = pass_to_first_idle(halo, values, count);
    }
    if (MPI_SUCCESS == status && torus_halo_is_idle(halo, halo->rank)) {
        MPI_Request request = MPI_REQUEST_NULL;

        status = torus_wait(MPI_Ibcast(values, count, MPI_DOUBLE, 0, halo->subgroup, &request),
                            &request, true);
    }
    return torus_check_mpi(status);
}

/* A rectangle's cells, in rows that are `stride` cells apart. */
static int describe(const torus_halo_t *halo, torus_rect_t rect, int64_t stride, MPI_Datatype *type)
{
    MPI_Datatype cell = MPI_DATATYPE_NULL;
    int status = MPI_Type_contiguous((int) halo->element_size, MPI_BYTE, &cell);

    if (MPI_SUCCESS == status) {
        status = MPI_Type_vector((int) rect.height, (int) rect.width, (int) stride, cell, type);
        MPI_Type_free(&cell);
    }
    return MPI_SUCCESS == status ? MPI_Type_commit(type) : status;
}

/* One rank at a time, so that no link is contended. */
static int pass_rect(const torus_halo_t *halo, int rank, const char *field, int root, char *grid)
{
    const torus_rect_t rect = halo->partition->subdomains[rank].rect;
    const size_t size = halo->element_size;
    const bool sends = rank == halo->rank;
    const bool receives = root == halo->rank;
    MPI_Datatype types[2] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
    int status = describe(halo, rect, rect.width + 2, &types[0]);

    status =
        MPI_SUCCESS == status ? describe(halo, rect, halo->partition->width, &types[1]) : status;
    if (MPI_SUCCESS == status) {
        status = MPI_Sendrecv(
            sends ? field + (size_t) (rect.width + 3) * size : NULL, sends, types[0],
            sends ? root : MPI_PROC_NULL, GATHER_TAG,
            receives ? grid + (size_t) (rect.y * halo->partition->width + rect.x) * size : NULL,
            receives, types[1], receives ? rank : MPI_PROC_NULL, GATHER_TAG, torus_halo_comm(halo),
            MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < 2 && MPI_DATATYPE_NULL != types[i]; ++i) {
        MPI_Type_free(&types[i]);
    }
    return status;
}

static torus_code_t check_gather(const torus_halo_t *halo, const void *field, int root,
                                 const void *grid)
{
    int first = root;
    torus_code_t code = torus_agree(torus_halo_comm(halo), TORUS_SUCCESS);

    code = TORUS_SUCCESS == code
               ? torus_copy_from_rank0(torus_halo_comm(halo), &root, &first, sizeof(root))
               : code;
    if (root != first || root < 0 || root >= halo->partition->size) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "the root, %d, is no rank, or differs from rank 0's",
                           root);
    }
    return torus_halo_lacks_field(halo, field) || (root == halo->rank && NULL == grid)
               ? TORUS_RAISE(TORUS_E_ARGUMENT, "the field or the grid is NULL")
               : code;
}

torus_code_t torus_halo_gather(torus_halo_t *halo, const void *field, int root, void *grid)
{
    if (NULL == halo) {
        return TORUS_NULL_ARGUMENT();
    }
    torus_code_t code = torus_agree(torus_halo_comm(halo), check_gather(halo, field, root, grid));

    for (int rank = 0; TORUS_SUCCESS == code && rank < halo->partition->size; ++rank) {
        if ((rank == halo->rank || root == halo->rank)
            && 0 != halo->partition->subdomains[rank].rect.width) {
            code = torus_check_mpi(pass_rect(halo, rank, field, root, grid));
        }
    }
    return code;
}
