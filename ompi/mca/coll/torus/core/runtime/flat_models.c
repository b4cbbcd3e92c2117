/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/flat_models.h"

#include <stdlib.h>
#include <string.h>

static bool has_whole_blocks(const torus_flat_step_t *step, size_t block)
{
    return 0 == step->length % block && 0 == step->from.offset % block
           && (TORUS_FLAT_POST == step->kind || 0 == step->to.offset % block);
}

bool torus_flat_models_add(torus_flat_plans_t *plans, torus_flat_model_t model)
{
    bool can_shrink = NULL != model.plan && 0 != model.plan->max_bytes;

    for (int32_t i = 0; can_shrink && TORUS_FLAT_END != model.plan->steps[i].kind; ++i) {
        can_shrink = has_whole_blocks(&model.plan->steps[i], model.bytes);
    }
    torus_flat_model_t *copy = can_shrink ? malloc(sizeof(*copy)) : NULL;

    if (NULL != copy) {
        *copy = model;
        copy->next = plans->models;
        plans->models = copy;
    }
    return NULL != copy;
}

/* The workspace keeps the model's layout, with room to spare. */
static torus_flat_plan_t *shrink(const torus_flat_model_t *model, uint32_t bytes)
{
    const uint32_t block = (uint32_t) model->bytes;
    size_t count = 1;

    while (TORUS_FLAT_END != model->plan->steps[count - 1].kind) {
        ++count;
    }
    const size_t size = sizeof(torus_flat_plan_t) + count * sizeof(torus_flat_step_t);
    torus_flat_plan_t *plan = malloc(size);

    if (NULL == plan) {
        return NULL;
    }
    memcpy(plan, model->plan, size);
    plan->key = torus_flat_key(model->collective, 0, bytes, 0, false);
    for (torus_flat_step_t *step = plan->steps; TORUS_FLAT_END != step->kind; ++step) {
        step->length = step->length / block * bytes;
        step->from.offset = step->from.offset / block * bytes;
        if (TORUS_FLAT_POST == step->kind) {
            step->landing.room = step->length;
        } else {
            step->to.offset = step->to.offset / block * bytes;
        }
    }
    return plan;
}

const torus_flat_plan_t *torus_flat_models_shrink(torus_flat_plans_t *plans,
                                                  torus_collective_t collective, size_t bytes)
{
    const torus_flat_model_t *model = plans->models;

    while (NULL != model
           && (collective != model->collective || bytes < model->least_bytes
               || bytes > model->bytes)) {
        model = model->next;
    }
    torus_flat_plan_t *plan =
        NULL == model || torus_flat_plans_are_full(plans) ? NULL : shrink(model, (uint32_t) bytes);

    if (NULL != plan) {
        torus_flat_plans_add(plans, plan);
    }
    return plan;
}

void torus_flat_models_clear(torus_flat_plans_t *plans)
{
    for (torus_flat_model_t *model = plans->models, *next; NULL != model; model = next) {
        next = model->next;
        free(model);
    }
    plans->models = NULL;
}
