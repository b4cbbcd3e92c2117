/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Checks each step on its own. It runs first, because the other passes trust the steps' indices. */

#include <inttypes.h>

#include "verify/contract.h"
#include "verify/verifier.h"

static bool is_index(int32_t index, int32_t count)
{
    return 0 <= index && index < count;
}

/* These return what is wrong, or NULL. */
static const char *shape_flaw(const torus_verifier_t *verifier, const torus_step_t *step)
{
    if ((unsigned) step->kind > TORUS_CREDIT_RECV) {
        return "is of no known kind";
    }
    if (TORUS_COPY != step->kind && TORUS_COMBINE != step->kind
        && !is_index(step->peer, verifier->size)) {
        return "names a rank that does not exist";
    }
    if (0 == step->segments) {
        return "has no segment";
    }
    if (TORUS_CREDIT_WAIT != step->kind && 0 == step->depth) {
        return "has a depth of 0";
    }
    if (torus_has_data(step->kind)
        && (step->data->segment > SIZE_MAX / step->segments
            || step->data->segment * step->segments < step->data->length)) {
        return "has segments that do not cover its length";
    }
    if (TORUS_COMBINE == step->kind && !torus_contract_reduces(verifier->spec)) {
        return "is not part of a reduction";
    }
    if (TORUS_SEND == step->kind && step->data->phase < TORUS_NO_PHASE) {
        return "has a negative phase";
    }
    return NULL;
}

static bool has_waiter(const torus_schedule_t *schedule, const torus_step_t *step, int32_t waiter)
{
    for (int32_t i = 0; i < step->waiters.count; ++i) {
        if (waiter == schedule->waiters[step->waiters.first + i]) {
            return true;
        }
    }
    return false;
}

static const char *edge_flaw(const torus_schedule_t *schedule, const torus_step_t *step,
                             const torus_edge_t *edge)
{
    if (!is_index(edge->step, schedule->step_count)) {
        return "has an edge to a step that does not exist";
    }
    const torus_step_t *other = &schedule->steps[edge->step];
    if (TORUS_CREDIT_RECV == other->kind) {
        return "has an edge to a listen";
    }
    if (torus_edge_demand(edge, step->segments - 1) > other->segments) {
        return "waits for more segments than a step has";
    }
    if (!has_waiter(schedule, other, (int32_t) (step - schedule->steps))) {
        return "is missing from the waiters of a step that it waits for";
    }
    return NULL;
}

static const char *wiring_flaw(const torus_schedule_t *schedule, const torus_step_t *step)
{
    if (step->edges.first < 0 || step->edges.count < 0
        || step->edges.count > schedule->edge_count - step->edges.first) {
        return "has edges outside the schedule's";
    }
    if ((TORUS_CREDIT_WAIT == step->kind || TORUS_CREDIT_RECV == step->kind)
        && step->edges.count > 0) {
        return "has edges, which its kind may not";
    }
    for (int32_t i = 0; i < step->waiters.count; ++i) {
        if (!is_index(schedule->waiters[step->waiters.first + i], schedule->step_count)) {
            return "has a waiter that does not exist";
        }
    }
    const char *flaw = NULL;
    for (int32_t i = 0; NULL == flaw && i < step->edges.count; ++i) {
        flaw = edge_flaw(schedule, step, &schedule->edges[step->edges.first + i]);
    }
    return flaw;
}

/* Zero for a block that the rank does not have. */
static size_t block_size(const torus_verifier_t *verifier, int32_t rank, const torus_place_t *place)
{
    if (TORUS_SCRATCH == place->buffer) {
        return 0 == place->block ? verifier->schedules[rank]->scratch : 0;
    }
    if ((unsigned) place->buffer > TORUS_SCRATCH
        || !is_index(place->block, torus_contract_blocks(verifier->spec, rank, place->buffer))) {
        return 0;
    }
    return torus_contract_size(verifier->spec, rank, place->buffer, place->block);
}

static torus_status_t check_place(torus_verifier_t *verifier, int32_t rank,
                                  const torus_step_t *step, const torus_place_t *place)
{
    size_t size = block_size(verifier, rank, place);
    if (place->offset <= size && step->data->length <= size - place->offset) {
        return TORUS_OK;
    }
    return torus_verify_fault(verifier, TORUS_FAULT_BOUNDS,
                              "%s %s %zu bytes at offset %zu of block %" PRId32 ", which has %zu",
                              torus_name_step(verifier, rank, step).text,
                              place == &step->data->from ? "reads" : "writes", step->data->length,
                              place->offset, place->block, size);
}

static bool splits_element(const torus_step_t *step, const torus_coll_spec_t *spec)
{
    const size_t element = spec->element;
    /* Where uncut blocks differ in size, only the values show where each one ends. */
    if (NULL != spec->sizes && element == spec->bytes) {
        return false;
    }
    return 0 != step->data->length % element
           || (step->data->segment < step->data->length && 0 != step->data->segment % element);
}

static torus_status_t check_memory(torus_verifier_t *verifier, int32_t rank,
                                   const torus_step_t *step)
{
    if (!torus_has_data(step->kind) || 0 == step->data->length) {
        return TORUS_OK;
    }
    if (torus_step_writes(step) && TORUS_INPUT == step->data->to.buffer) {
        return torus_verify_fault(verifier, TORUS_FAULT_INPUT_WRITTEN, "by %s",
                                  torus_name_step(verifier, rank, step).text);
    }
    if (TORUS_COMBINE == step->kind && splits_element(step, verifier->spec)) {
        return torus_verify_fault(verifier, TORUS_FAULT_SPLIT_ELEMENT,
                                  "%s cuts %zu bytes into segments of %zu, with elements of %zu",
                                  torus_name_step(verifier, rank, step).text, step->data->length,
                                  step->data->segment, verifier->spec->element);
    }
    torus_status_t status = TORUS_OK;
    if (torus_step_reads(step)) {
        status = check_place(verifier, rank, step, &step->data->from);
    }
    if (TORUS_OK == status && torus_step_writes(step)) {
        status = check_place(verifier, rank, step, &step->data->to);
    }
    return status;
}

static torus_status_t check_step(torus_verifier_t *verifier, int32_t rank, const torus_step_t *step)
{
    const char *flaw = shape_flaw(verifier, step);
    if (NULL == flaw) {
        flaw = wiring_flaw(verifier->schedules[rank], step);
    }
    if (NULL != flaw) {
        return torus_verify_fault(verifier, TORUS_FAULT_MALFORMED, "%s %s",
                                  torus_name_step(verifier, rank, step).text, flaw);
    }
    return check_memory(verifier, rank, step);
}

torus_status_t torus_verify_steps(torus_verifier_t *verifier)
{
    torus_status_t status = TORUS_OK;
    for (int32_t rank = 0; rank < verifier->size; ++rank) {
        const torus_schedule_t *schedule = verifier->schedules[rank];
        for (int32_t i = 0; TORUS_OK == status && i < schedule->step_count; ++i) {
            status = check_step(verifier, rank, &schedule->steps[i]);
        }
    }
    return status;
}
