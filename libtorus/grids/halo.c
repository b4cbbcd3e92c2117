/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One exchange of a halo. */

#include "grids/halo.h"

#include <string.h>

#include "errors.h"

/* Copies the flows that start here from the field, or those that end here to it. */
static void copy_cells(const torus_halo_t *halo, torus_side_t side)
{
    const size_t size = halo->element_size;

    for (size_t i = 0; NULL != halo->field && i < halo->flow_count; ++i) {
        const int64_t *places = halo->payloads[i].places;
        char *packed = halo->payloads[i].in_message[side];

        for (size_t k = 0; NULL != places && NULL != packed && k < halo->flows[i].count; ++k) {
            char *ends[] = {halo->field + (size_t) places[k] * size, packed + k * size};
            memcpy(ends[TORUS_SOURCE == side], ends[TORUS_TARGET == side], size);
        }
    }
}

/* Copies the flows that have come by this hop, and go further, to their next messages. */
static void forward(const torus_halo_t *halo, torus_hop_t hop)
{
    for (size_t i = 0; i < halo->flow_count; ++i) {
        const torus_halo_payload_t *payload = &halo->payloads[i];

        if (NULL == payload->places && hop == payload->arrives_by) {
            memcpy(payload->in_message[TORUS_SOURCE], payload->in_message[TORUS_TARGET],
                   halo->flows[i].count * halo->element_size);
        }
    }
}

static void start_hop(torus_halo_t *halo, torus_hop_t hop)
{
    halo->is_pending[hop] = true;
    torus_mpi_exchange_start(&halo->hops[hop]);
}

static bool step(torus_progress_item_t *item)
{
    torus_halo_t *halo = (torus_halo_t *) item;
    bool has_moved = false;

    item->is_active = false;
    for (torus_hop_t hop = 0; hop < TORUS_HOP_COUNT; ++hop) {
        has_moved |= torus_mpi_exchange_advance(&halo->hops[hop]);
        if (halo->is_pending[hop] && !halo->hops[hop].is_running) {
            halo->is_pending[hop] = false;
            if (hop < TORUS_HOP_SCATTER) {
                forward(halo, hop);
                start_hop(halo, hop + 1);
            }
        }
        item->is_active |= halo->is_pending[hop];
    }
    if (!item->is_active) {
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
    start_hop(halo, TORUS_HOP_GATHER);
    start_hop(halo, TORUS_HOP_DIRECT);
    halo->progress.step = step;
    torus_progress_item_activate(&halo->progress);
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
    torus_progress_item_finish(&halo->progress);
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
