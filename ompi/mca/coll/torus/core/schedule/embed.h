/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Composition of schedules. An algorithm calls torus_embed() to run another collective, among some
 * of its ranks and on parts of its buffers, as one of its own stages.
 */

#ifndef TORUS_EMBED_H
#define TORUS_EMBED_H

#include "schedule/builder.h"

typedef struct {
    const int32_t *ranks; /* rank i of the stage is ranks[i] of the outer schedule */
    int32_t rank_count;
    torus_coll_spec_t spec; /* in the stage's own ranks; torus_embed() supplies the placement */
    void (*build)(torus_builder_t *builder); /* of an algorithm that applies to that spec */
    /* By block of this rank's input and output in the stage: its place in the outer schedule. */
    const torus_place_t *inputs;
    const torus_place_t *outputs;
} torus_stage_t;

/*
 * Adds this rank's part in the stage, which starts once the step `after` is done (TORUS_NONE is at
 * once). Returns a step that is done when both are. A rank outside the stage gets `after` back.
 *
 * - Two ranks must embed the stages that they share in the same order, since their messages match
 *   in order. Each stage gets credit labels and scratch memory of its own.
 * - The stage's inputs and outputs must not overlap.
 * - A stage paces itself as if it had the links to itself. Stages that run at once should divide
 *   the window among their specs. Only the caller can know that, so it sets builder->paced.
 */
int32_t torus_embed(torus_builder_t *builder, const torus_stage_t *stage, int32_t after);

#endif
