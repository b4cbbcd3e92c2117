/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A model is the flat plan of an Alltoall or Allgather, whose places and lengths are all whole
 * blocks. Shrinking it gives the plan of a smaller size far sooner than planning does.
 */

#ifndef TORUS_FLAT_MODELS_H
#define TORUS_FLAT_MODELS_H

#include "runtime/flat_plans.h"

typedef struct torus_flat_model {
    const torus_flat_plan_t *plan;
    torus_collective_t collective;
    size_t least_bytes; /* of a block at which the table makes the same choice */
    size_t bytes;
    struct torus_flat_model *next;
} torus_flat_model_t;

/* Its plan must have been added. Returns false if that cannot be shrunk, or memory ran out. */
bool torus_flat_models_add(torus_flat_plans_t *plans, torus_flat_model_t model);

/* Adds and returns a plan for blocks of this size, or NULL. The caller holds the host's lock. */
const torus_flat_plan_t *torus_flat_models_shrink(torus_flat_plans_t *plans,
                                                  torus_collective_t collective, size_t bytes);

void torus_flat_models_clear(torus_flat_plans_t *plans);

#endif
