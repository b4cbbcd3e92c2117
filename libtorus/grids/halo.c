/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One exchange of a halo. */

#include "grids/halo.h"

#include <string.h>

#include "errors.h"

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

/* Between the loads and a hop's messages. */
static void copy_loads(const torus_halo_t *halo, torus_hop_t hop, torus_side_t side)
{
    for (size_t i = 0; i < halo->flow_count; ++i) {
        char *ends[] = {halo->loads[i].bytes, halo->loads[i].in_message[hop][side]};

        if (NULL != ends[1]) {
            memcpy(ends[TORUS_SOURCE == side], ends[TORUS_TARGET == side],
                   halo->flows[i].count * halo->element_size);
        }
    }
}

static void start_hop(torus_halo_t *halo, torus_hop_t hop)
{
    copy_loads(halo, hop, TORUS_SOURCE);
    halo->is_pending[hop] = true;
    torus_mpi_exchange_start(&halo->hops[hop]);
}

static bool step(torus_mover_t *mover)
{
    torus_halo_t *halo = (torus_halo_t *) mover;
    bool has_moved = false;

    mover->is_active = false;
    for (torus_hop_t hop = 0; hop < TORUS_HOP_COUNT; ++hop) {
        has_moved |= torus_mpi_exchange_advance(&halo->hops[hop]);
        if (halo->is_pending[hop] && !halo->hops[hop].is_running) {
            halo->is_pending[hop] = false;
            copy_loads(halo, hop, TORUS_TARGET);
            if (hop < TORUS_HANDING_OUT) {
                start_hop(halo, hop + 1);
            }
        }
        mover->is_active |= halo->is_pending[hop];
    }
    if (!mover->is_active) {
        copy_cells(halo, TORUS_TARGET);
    }
    return has_moved;
}

torus_code_t torus_halo_start(torus_halo_t *halo, void *field)
{
    if (NULL == halo || torus_halo_lacks_field(halo, field)) {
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
        code = torus_check_mpi(halo->hops[hop].host.error);
    }
    return code;
}

torus_code_t torus_halo_exchange(torus_halo_t *halo, void *field)
{
    const torus_code_t code = torus_halo_start(halo, field);
    return TORUS_SUCCESS == code ? torus_halo_wait(halo) : code;
}
