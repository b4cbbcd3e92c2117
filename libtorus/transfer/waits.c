/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Starting a transfer, and waiting for all of it or for one source. */

#include "transfer/reorg.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "errors.h"

/* A copy of a run's state, taken under the lock, since another thread may be advancing it. */
typedef struct {
    torus_code_t code;
    bool is_active;
    int arrived;
    bool has_wanted;
} run_snapshot_t;

/* Makes progress once, and calls back for what has arrived. `wanted` may be NULL. */
static run_snapshot_t poll_run(torus_reorg_t *reorg, const torus_portion_state_t *wanted)
{
    torus_progress();
    torus_lock();
    const run_snapshot_t snapshot = {
        reorg->progress.is_active ? TORUS_SUCCESS : torus_reorg_status(reorg),
        reorg->progress.is_active, reorg->arrived,
        NULL != wanted && wanted->slabs_done == wanted->portion->slabs};
    torus_unlock();

    while (NULL != reorg->callback && reorg->called < snapshot.arrived) {
        reorg->callback(reorg->argument, reorg->arrivals[reorg->called++]);
    }
    return snapshot;
}

torus_code_t torus_reorg_check_closed(const torus_reorg_t *reorg)
{
    return reorg->is_open ? TORUS_RAISE(TORUS_E_STATE, "the last run has not been waited for")
                          : TORUS_SUCCESS;
}

torus_code_t torus_reorg_start(torus_reorg_t *reorg)
{
    if (NULL == reorg) {
        return TORUS_NULL_ARGUMENT();
    }
    torus_code_t code = torus_reorg_check_closed(reorg);

    torus_lock();
    code = TORUS_SUCCESS == code ? torus_reorg_status(reorg) : code;
    if (TORUS_SUCCESS == code) {
        reorg->is_open = true;
        torus_reorg_begin(reorg, reorg->buffers[TORUS_SOURCE], reorg->buffers[TORUS_TARGET]);
    }
    torus_unlock();
    return code;
}

torus_code_t torus_reorg_test(torus_reorg_t *reorg, bool *done)
{
    if (NULL == reorg || NULL == done) {
        return TORUS_NULL_ARGUMENT();
    }
    const run_snapshot_t snapshot = poll_run(reorg, NULL);

    *done = !snapshot.is_active;
    reorg->is_open &= snapshot.is_active;
    return snapshot.code;
}

torus_code_t torus_reorg_wait(torus_reorg_t *reorg)
{
    torus_code_t code = TORUS_SUCCESS;

    for (bool done = false; TORUS_SUCCESS == code && !done;) {
        code = torus_reorg_test(reorg, &done);
    }
    return code;
}

torus_code_t torus_reorg_run(torus_reorg_t *reorg)
{
    const torus_code_t code = torus_reorg_start(reorg);
    return TORUS_SUCCESS == code ? torus_reorg_wait(reorg) : code;
}

torus_code_t torus_reorg_sources(const torus_reorg_t *reorg, const int **ranks, int *count)
{
    if (NULL == reorg || NULL == ranks || NULL == count) {
        return TORUS_NULL_ARGUMENT();
    }
    *ranks = reorg->sources;
    *count = reorg->portions.counts[TORUS_TARGET];
    return TORUS_SUCCESS;
}

/* NULL, with the cause noted, if the rank sends nothing here. */
static const torus_portion_state_t *find_source(const torus_reorg_t *reorg, int source)
{
    const int *found =
        bsearch(&source, reorg->sources, (size_t) reorg->portions.counts[TORUS_TARGET],
                sizeof(source), torus_compare_ints);

    return NULL == found ? TORUS_RAISE(NULL, "rank %d sends nothing here", source)
                         : &reorg->states[TORUS_TARGET][found - reorg->sources];
}

/* The same for its ranges along one dimension. */
static const torus_strip_t *find_strip(const torus_reorg_t *reorg, int source, int dim)
{
    if (dim < 0 || dim >= reorg->portions.ndims) {
        return TORUS_RAISE(NULL, "there is no dimension %d", dim);
    }
    const torus_portion_state_t *state = find_source(reorg, source);
    return NULL == state ? NULL : &state->portion->strips[dim];
}

torus_code_t torus_reorg_range_count(const torus_reorg_t *reorg, int source, int dim,
                                     int64_t *count)
{
    if (NULL == reorg || NULL == count) {
        return TORUS_NULL_ARGUMENT();
    }
    const torus_strip_t *strip = find_strip(reorg, source, dim);
    *count = NULL == strip ? 0 : strip->end - strip->first;
    return NULL == strip ? TORUS_E_ARGUMENT : TORUS_SUCCESS;
}

torus_code_t torus_reorg_range(const torus_reorg_t *reorg, int source, int dim, int64_t index,
                               int64_t *first, int64_t *length)
{
    if (NULL == reorg || NULL == first || NULL == length) {
        return TORUS_NULL_ARGUMENT();
    }
    const torus_strip_t *strip = find_strip(reorg, source, dim);
    if (NULL == strip) {
        return TORUS_E_ARGUMENT;
    }
    if (index < 0 || index >= strip->end - strip->first) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "there is no range %" PRId64, index);
    }
    *first = strip->first[index].at[TORUS_IN_TARGET];
    *length = strip->first[index].length;
    return TORUS_SUCCESS;
}

static torus_code_t check_started(const torus_reorg_t *reorg)
{
    return reorg->has_run ? TORUS_SUCCESS
                          : TORUS_RAISE(TORUS_E_STATE, "the transfer has not been started");
}

torus_code_t torus_reorg_test_source(torus_reorg_t *reorg, int source, bool *arrived)
{
    if (NULL == reorg || NULL == arrived) {
        return TORUS_NULL_ARGUMENT();
    }
    const torus_portion_state_t *state = find_source(reorg, source);
    const torus_code_t code = NULL == state ? TORUS_E_ARGUMENT : check_started(reorg);
    if (TORUS_SUCCESS != code) {
        return code;
    }
    const run_snapshot_t snapshot = poll_run(reorg, state);

    *arrived = snapshot.has_wanted;
    return snapshot.code;
}

torus_code_t torus_reorg_wait_source(torus_reorg_t *reorg, int source)
{
    torus_code_t code = TORUS_SUCCESS;

    for (bool arrived = false; TORUS_SUCCESS == code && !arrived;) {
        code = torus_reorg_test_source(reorg, source, &arrived);
    }
    return code;
}

/* It gives MPI_UNDEFINED only once the sends are done too, so a loop over it is a whole wait. */
torus_code_t torus_reorg_wait_any(torus_reorg_t *reorg, int *source)
{
    if (NULL == reorg || NULL == source) {
        return TORUS_NULL_ARGUMENT();
    }
    run_snapshot_t snapshot = {.code = check_started(reorg), .is_active = true};

    while (TORUS_SUCCESS == snapshot.code && snapshot.is_active
           && snapshot.arrived <= reorg->taken) {
        snapshot = poll_run(reorg, NULL);
    }
    *source = TORUS_SUCCESS == snapshot.code && reorg->taken < snapshot.arrived
                  ? reorg->arrivals[reorg->taken++]
                  : MPI_UNDEFINED;
    reorg->is_open &= MPI_UNDEFINED != *source;
    return snapshot.code;
}

torus_code_t torus_reorg_on_arrival(torus_reorg_t *reorg, torus_arrival_fn_t callback,
                                    void *argument)
{
    if (NULL == reorg) {
        return TORUS_NULL_ARGUMENT();
    }
    if (!reorg->is_open) {
        reorg->called = reorg->arrived;
    }
    reorg->callback = callback;
    reorg->argument = argument;
    return TORUS_SUCCESS;
}
