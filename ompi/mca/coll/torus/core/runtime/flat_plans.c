/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/flat_plans.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "runtime/slots.h"

/* Further kinds of call run as operations. */
#define MAX_FLAT_PLANS 1024

/* Of the blocks and scratch. Past this, copying them costs more than an operation does. */
#define MAX_COPIED ((size_t) 16 << 10)

typedef struct {
    size_t unit;     /* the schedule's bytes in one of the plan's units */
    size_t block;    /* units */
    size_t bases[3]; /* of the input, output and scratch, in units */
    bool is_exact;   /* everything so far was whole units */
} scale_t;

static uint32_t in_units(scale_t *scale, size_t bytes)
{
    scale->is_exact &= 0 == bytes % scale->unit;
    return (uint32_t) (bytes / scale->unit);
}

static uint32_t position_of(scale_t *scale, torus_place_t place)
{
    return (uint32_t) (scale->bases[place.buffer] + (size_t) place.block * scale->block)
           + in_units(scale, place.offset);
}

/* A handover tells messages apart by their peer and direction alone. */
static bool is_flat(const torus_schedule_t *schedule, int32_t index)
{
    const torus_step_t *step = &schedule->steps[index];

    if (1 != step->segments || !torus_has_data(step->kind) || TORUS_COMBINE == step->kind) {
        return false;
    }
    for (int32_t i = 0; TORUS_COPY != step->kind && i < index; ++i) {
        if (step->kind == schedule->steps[i].kind && step->peer == schedule->steps[i].peer) {
            return false;
        }
    }
    return 0 != step->data->length && 0 == step->data->rate;
}

static torus_flat_step_t flatten_step(const torus_schedule_t *schedule, const torus_step_t *step,
                                      scale_t *scale)
{
    torus_flat_step_t flat = {
        .kind = step->kind,
        .peer = step->peer,
        .from = TORUS_RECV == step->kind ? 0 : position_of(scale, step->data->from),
        .to = TORUS_SEND == step->kind ? 0 : position_of(scale, step->data->to),
        .length = in_units(scale, step->data->length)};

    for (int32_t i = 0; i < step->edges.count; ++i) {
        const torus_edge_t *edge = &schedule->edges[step->edges.first + i];

        if (0 == edge->first && 0 != edge->need && 0 != edge->limit) {
            *(edge->on_start ? &flat.after_started : &flat.after_done) |= (uint64_t) 1
                                                                          << edge->step;
        }
    }
    return flat;
}

/* Returns the most bytes that a unit may have, or 0 if the schedule is not flat. */
static size_t flatten(torus_flat_plan_t *plan, const torus_schedule_t *schedule, size_t planned,
                      size_t eager_limit)
{
    const bool has_slots = 0 == plan->key_bytes;
    scale_t scale = {
        .unit = has_slots ? planned : 1, .block = has_slots ? 1 : planned, .is_exact = true};

    /* The one block of a Bcast is its input at the root, and its output elsewhere. */
    scale.bases[TORUS_OUTPUT] =
        TORUS_COLL_bcast == plan->collective ? 0 : (size_t) plan->blocks[TORUS_INPUT] * scale.block;
    scale.bases[TORUS_SCRATCH] =
        (size_t) (plan->blocks[TORUS_INPUT] + plan->blocks[TORUS_OUTPUT]) * scale.block;
    plan->first_output = (uint32_t) scale.bases[TORUS_OUTPUT];

    const size_t units =
        scale.bases[TORUS_SCRATCH] + torus_divide_up(schedule->scratch, scale.unit);
    size_t max_unit =
        TORUS_MIN(MAX_COPIED / units, has_slots ? TORUS_SLOT_HEADER + plan->max_bytes : 1);

    for (int32_t i = 0; i < schedule->step_count; ++i) {
        if (!is_flat(schedule, i)) {
            return 0;
        }
        const torus_flat_step_t step = plan->steps[i] =
            flatten_step(schedule, &schedule->steps[i], &scale);
        if (!scale.is_exact) {
            return 0;
        }
        if (TORUS_COPY != step.kind) {
            max_unit = TORUS_MIN(max_unit, (eager_limit - 1) / step.length);
        }
    }
    plan->workspace_bytes = units * max_unit;
    for (int32_t i = 0; i < schedule->step_count; ++i) {
        if (TORUS_RECV == plan->steps[i].kind) {
            plan->steps[i].landing = (uint32_t) plan->workspace_bytes;
            plan->workspace_bytes += plan->steps[i].length * TORUS_MAX(max_unit, plan->tree_stride);
        }
    }
    plan->step_count = schedule->step_count;
    return max_unit;
}

bool torus_flat_plans_are_full(const torus_flat_plans_t *plans)
{
    return plans->count >= MAX_FLAT_PLANS;
}

void torus_flat_plans_add(torus_flat_plans_t *plans, const torus_flat_plan_t *head,
                          const torus_schedule_t *schedule, size_t planned, size_t eager_limit)
{
    const bool is_short = NULL != schedule && schedule->step_count <= TORUS_MAX_FLAT_STEPS;
    torus_flat_plan_t *plan = malloc(
        sizeof(*plan) + (is_short ? (size_t) schedule->step_count : 0) * sizeof(*plan->steps));

    if (NULL == plan) {
        return;
    }
    *plan = *head;
    const size_t max_unit = is_short ? flatten(plan, schedule, planned, eager_limit) : 0;
    const size_t bucket = torus_flat_bucket(plan->collective, plan->root, plan->key_bytes);

    plan->max_bytes = 0 != plan->key_bytes
                          ? max_unit * plan->key_bytes
                          : TORUS_MAX(max_unit, TORUS_SLOT_HEADER) - TORUS_SLOT_HEADER;
    plan->next = plans->buckets[bucket];
    plans->buckets[bucket] = plan;
    ++plans->count;
}

void torus_flat_plans_clear(torus_flat_plans_t *plans)
{
    for (size_t i = 0; i < TORUS_FLAT_BUCKETS; ++i) {
        for (const torus_flat_plan_t *plan = plans->buckets[i], *next; NULL != plan; plan = next) {
            next = plan->next;
            free((void *) plan);
        }
    }
    free(plans->spare);
    *plans = (torus_flat_plans_t){0};
}
