/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One exchange of a halo, and the two other calls that a solver needs. */

#include "grids/halo.h"

#include <string.h>

#include "errors.h"
#include "network/agreement.h"

/* Between the field and the loads of the flows that start here, or that end here. */
static void copy_cells(const torus_halo_t *halo, torus_side_t side)
{
    const size_t size = halo->element_size;

    for (size_t i = 0; NULL != halo->field && i < halo->flow_count; ++i) {
        const bool is_here =
            halo->rank == halo->flows[i].stops[TORUS_SOURCE == side ? 0 : TORUS_DIRECT];

        for (size_t k = 0; is_here && k < halo->flows[i].count; ++k) {
            char *ends[] = {halo->field + (size_t) halo->loads[i].places[k] * size,
                            halo->loads[i].bytes + k * size};
            memcpy(ends[TORUS_SOURCE == side], ends[TORUS_TARGET == side], size);
        }
    }
}

/* Between the loads and a hop's parcels. */
static void copy_loads(const torus_halo_t *halo, torus_hop_t hop, torus_side_t side)
{
    for (size_t i = 0; i < halo->flow_count; ++i) {
        char *ends[] = {halo->loads[i].bytes, halo->loads[i].in_parcel[hop][side]};

        if (NULL != ends[1]) {
            memcpy(ends[TORUS_SOURCE == side], ends[TORUS_TARGET == side],
                   halo->flows[i].count * halo->element_size);
        }
    }
}

static void start_hop(torus_halo_t *halo, torus_hop_t hop)
{
    copy_loads(halo, hop, TORUS_SOURCE);
    halo->hops[hop].is_running = true;
    torus_delivery_start(halo->hops[hop].delivery, NULL, NULL);
}

static bool step(torus_mover_t *mover)
{
    torus_halo_t *halo = (torus_halo_t *) mover;
    bool has_moved = false;

    mover->is_active = false;
    for (torus_hop_t hop = 0; hop < TORUS_HOP_COUNT; ++hop) {
        torus_hop_state_t *state = &halo->hops[hop];

        has_moved |= state->is_running && torus_delivery_advance(state->delivery);
        if (state->is_running && torus_delivery_is_done(state->delivery)) {
            state->is_running = false;
            copy_loads(halo, hop, TORUS_TARGET);
            if (hop < TORUS_HANDING_OUT) {
                start_hop(halo, hop + 1);
            }
        }
        mover->is_active |= state->is_running;
    }
    if (!mover->is_active) {
        copy_cells(halo, TORUS_TARGET);
    }
    return has_moved;
}

static bool lacks_field(const torus_halo_t *halo, const void *field)
{
    return NULL == field && 0 != halo->partition->plots[halo->rank].rect.width;
}

torus_code_t torus_halo_start(torus_halo_t *halo, void *field)
{
    if (NULL == halo || lacks_field(halo, field)) {
        return TORUS_NULL_ARGUMENT();
    }
    if (torus_mpi_has_ended()) {
        return TORUS_AFTER_MPI();
    }
    if (halo->is_open) {
        return TORUS_RAISE(TORUS_E_STATE, "the last exchange has not been waited for");
    }
    halo->is_open = true;
    torus_lock();
    halo->field = field;
    copy_cells(halo, TORUS_SOURCE);
    start_hop(halo, TORUS_GATHERING);
    start_hop(halo, TORUS_DIRECT);
    halo->mover.step = step;
    torus_mover_activate(&halo->mover);
    torus_unlock();
    /* So that what needs no gathering crosses the slow link at once. */
    torus_progress();
    return TORUS_SUCCESS;
}

torus_code_t torus_halo_wait(torus_halo_t *halo)
{
    torus_code_t code = TORUS_SUCCESS;

    if (NULL == halo) {
        return TORUS_NULL_ARGUMENT();
    }
    torus_mover_finish(&halo->mover);
    halo->is_open = false;
    for (int hop = 0; TORUS_SUCCESS == code && hop < TORUS_HOP_COUNT; ++hop) {
        code = torus_check_mpi(torus_delivery_error(halo->hops[hop].delivery));
    }
    return code;
}

torus_code_t torus_halo_exchange(torus_halo_t *halo, void *field)
{
    const torus_code_t code = torus_halo_start(halo, field);
    return TORUS_SUCCESS == code ? torus_halo_wait(halo) : code;
}

torus_code_t torus_halo_reduce(torus_halo_t *halo, double *values, int count, MPI_Op op)
{
    if (NULL == halo || NULL == values) {
        return TORUS_NULL_ARGUMENT();
    }
    if (torus_mpi_has_ended()) {
        return TORUS_AFTER_MPI();
    }
    return torus_check_mpi(
        torus_reduce_all(torus_halo_comm(halo), MPI_IN_PLACE, values, count, MPI_DOUBLE, op));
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

/* One rank at a time, so that no link is contended. The tag is none of a delivery's. */
static int pass_rect(const torus_halo_t *halo, int rank, const char *field, int root, char *grid)
{
    const int tag = 2;
    const torus_rect_t rect = halo->partition->plots[rank].rect;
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
            sends ? root : MPI_PROC_NULL, tag,
            receives ? grid + (size_t) (rect.y * halo->partition->width + rect.x) * size : NULL,
            receives, types[1], receives ? rank : MPI_PROC_NULL, tag, torus_halo_comm(halo),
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
               ? torus_take_first(torus_halo_comm(halo), &root, &first, sizeof(root))
               : code;
    if (root != first || root < 0 || root >= halo->partition->size) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "the root, %d, is no rank, or differs from rank 0's",
                           root);
    }
    return lacks_field(halo, field) || (root == halo->rank && NULL == grid)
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
            && 0 != halo->partition->plots[rank].rect.width) {
            code = torus_check_mpi(pass_rect(halo, rank, field, root, grid));
        }
    }
    return code;
}
