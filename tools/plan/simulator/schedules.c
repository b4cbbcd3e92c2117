/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Runs schedules by the real executor, with messages that have a length but no bytes. */

#include <stdlib.h>

#include "plan/simulator/simulator.h"
#include "schedule/executor.h"

static torus_status_t start_send(void *rank, int32_t peer, torus_channel_t channel,
                                 const void *bytes, size_t length, void **request)
{
    return torus_simulator_host.send(rank, peer, (int) channel,
                                     TORUS_DATA == channel ? NULL : bytes, length, false, request);
}

static torus_status_t start_recv(void *rank, int32_t peer, torus_channel_t channel, void *bytes,
                                 size_t length, void **request)
{
    return torus_simulator_host.recv(rank, peer, (int) channel, bytes, length, request);
}

static torus_status_t test(void *rank, void *request, bool *done)
{
    torus_completion_t completion = {TORUS_OK, 0};

    *done = torus_simulator_host.test(rank, request, &completion);
    return completion.status;
}

static torus_status_t combine(void *rank, const void *source, void *target, size_t length)
{
    (void) rank, (void) source, (void) target, (void) length;
    return TORUS_OK;
}

/* Nothing reads or writes there. */
static char *locate(void *rank, torus_buffer_t buffer, int32_t block)
{
    (void) buffer, (void) block;
    return rank;
}

static size_t skip_copies(void *rank, const torus_step_t *step, size_t offset, size_t length)
{
    (void) rank, (void) offset;
    return TORUS_COPY == step->kind ? 0 : length;
}

static bool advance(void *runs, int32_t rank)
{
    torus_run_t *run = ((torus_run_t **) runs)[rank];
    return torus_run_advance(run) && TORUS_OK == torus_run_status(run);
}

static double bytes_sent(torus_schedule_t *const *schedules, int32_t ranks)
{
    double bytes = 0;

    for (int32_t rank = 0; rank < ranks; ++rank) {
        for (int32_t i = 0; i < schedules[rank]->step_count; ++i) {
            const torus_step_t *step = &schedules[rank]->steps[i];
            bytes += TORUS_SEND == step->kind ? (double) step->data->length : 0;
        }
    }
    return bytes;
}

static torus_status_t run_all(torus_simulator_t *simulator, torus_schedule_t *const *schedules,
                              torus_error_t *error)
{
    const torus_step_ops_t ops = {.send = start_send,
                                  .recv = start_recv,
                                  .test = test,
                                  .cancel = torus_simulator_host.cancel,
                                  .combine = combine,
                                  .locate = locate,
                                  .trim = skip_copies};
    torus_run_t **runs = simulator->context;

    for (int32_t rank = 0; rank < simulator->placement->size; ++rank) {
        if (NULL == (runs[rank] = torus_run_create(schedules[rank]))) {
            return TORUS_ERR_MEMORY;
        }
        torus_run_start(runs[rank], &ops, &simulator->ranks[rank]);
    }
    if (torus_simulator_run(simulator, 0) || TORUS_OK != simulator->wires->status) {
        return simulator->wires->status;
    }
    int32_t stuck = 0;

    for (int32_t rank = simulator->placement->size - 1; rank >= 0; --rank) {
        if (TORUS_ERR_MEMORY == torus_run_status(runs[rank])) {
            return TORUS_ERR_MEMORY;
        }
        stuck = simulator->ranks[rank].is_finished ? stuck : rank;
    }
    return torus_fail(error, TORUS_ERR_SCHEDULE, "rank %d never finishes", stuck);
}

torus_status_t torus_simulate(const torus_placement_t *placement,
                              torus_schedule_t *const *schedules, torus_history_t *history,
                              torus_error_t *error)
{
    torus_run_t **runs = calloc((size_t) placement->size, sizeof(torus_run_t *));
    torus_wires_t wires;
    torus_simulator_t simulator = {.placement = placement,
                                   .advance = advance,
                                   .context = (void *) runs,
                                   .wires = &wires,
                                   .buffering = TORUS_BUFFERED};
    const double bytes = bytes_sent(schedules, placement->size);
    const bool is_ready = TORUS_OK == torus_wires_init(&wires, placement, bytes, history)
                          && NULL != runs && TORUS_OK == torus_simulator_open(&simulator);
    const torus_status_t status =
        is_ready ? run_all(&simulator, schedules, error) : TORUS_ERR_MEMORY;

    for (int32_t rank = 0; NULL != runs && rank < placement->size; ++rank) {
        torus_run_free(runs[rank]);
    }
    torus_simulator_close(&simulator);
    torus_wires_destroy(&wires);
    free((void *) runs);
    return status;
}
