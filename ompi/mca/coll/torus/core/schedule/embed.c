/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/embed.h"

#include <stdlib.h>

#include "base/hash.h"
#include "model/subset.h"

static torus_place_t outer_place(const torus_stage_t *stage, torus_place_t scratch,
                                 torus_place_t place)
{
    const torus_place_t *blocks = TORUS_INPUT == place.buffer ? stage->inputs : stage->outputs;
    return torus_offset(TORUS_SCRATCH == place.buffer ? scratch : blocks[place.block],
                        place.offset);
}

static int32_t add_step(torus_builder_t *builder, const torus_stage_t *stage, torus_place_t scratch,
                        const torus_step_t *inner)
{
    torus_step_t step = {.kind = inner->kind,
                         .peer = TORUS_NONE == inner->peer ? TORUS_NONE : stage->ranks[inner->peer],
                         .segments = inner->segments,
                         .depth = inner->depth};

    if (!torus_has_data(step.kind)) {
        /* Both ends have counted the same stages, so they derive the same label. */
        const uint64_t number =
            torus_hash_word(TORUS_HASH_START, builder->shared_stages[step.peer]);

        step.label = torus_hash_word(number, inner->label);
        return torus_add(builder, &step);
    }
    torus_data_t data = *inner->data;

    if (TORUS_RECV != step.kind) {
        data.from = outer_place(stage, scratch, data.from);
    }
    if (TORUS_SEND != step.kind) {
        data.to = outer_place(stage, scratch, data.to);
    } else {
        /* A phase is free of contention only within the stage. */
        data.phase = TORUS_NO_PHASE;
    }
    step.data = &data;
    return torus_add(builder, &step);
}

static int32_t splice(torus_builder_t *builder, const torus_stage_t *stage,
                      const torus_builder_t *inner, int32_t after)
{
    const torus_place_t scratch = torus_scratch(builder, inner->scratch);
    const int32_t first = builder->step_count;

    for (int32_t i = 0; i < inner->step_count; ++i) {
        const int32_t step = add_step(builder, stage, scratch, &inner->steps[i]);

        if (TORUS_CREDIT_WAIT != inner->steps[i].kind) {
            torus_after(builder, step, after);
        }
    }
    for (int32_t i = 0; i < inner->edge_count && TORUS_OK == builder->status; ++i) {
        torus_edge_t edge = inner->edges[i];

        edge.step += first;
        torus_depend(builder, first + inner->owners[i], edge);
    }

    /* An empty copy joins the steps, so that one edge can wait for the whole stage. */
    torus_data_t nothing = {.from = scratch, .to = scratch};
    const int32_t join = torus_add(
        builder,
        &(torus_step_t){.kind = TORUS_COPY, .peer = TORUS_NONE, .segments = 1, .data = &nothing});

    torus_after(builder, join, after);
    for (int32_t step = first; step < join; ++step) {
        torus_after(builder, join, step);
    }
    return join;
}

int32_t torus_embed(torus_builder_t *builder, const torus_stage_t *stage, int32_t after)
{
    int32_t self = 0;

    while (self < stage->rank_count && builder->rank != stage->ranks[self]) {
        ++self;
    }
    if (NULL == builder->shared_stages) {
        builder->shared_stages =
            torus_borrow(builder, (size_t) builder->placement->size, sizeof(uint32_t));
    }
    if (self == stage->rank_count || NULL == builder->shared_stages) {
        return after;
    }
    for (int32_t i = 0; i < stage->rank_count; ++i) {
        ++builder->shared_stages[stage->ranks[i]];
    }
    torus_placement_t *placement =
        torus_placement_subset(builder->placement, stage->ranks, stage->rank_count);
    torus_coll_spec_t spec = stage->spec;
    torus_builder_t inner;

    if (NULL == placement) {
        torus_builder_fail(builder, TORUS_ERR_MEMORY);
        return TORUS_NONE;
    }
    spec.placement = placement;
    torus_builder_init(&inner, &spec, self);
    stage->build(&inner);
    torus_builder_fail(builder, inner.status);
    const int32_t join =
        TORUS_OK == builder->status ? splice(builder, stage, &inner, after) : TORUS_NONE;

    torus_builder_destroy(&inner);
    free(placement);
    return join;
}
