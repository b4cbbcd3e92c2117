/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A partial result of a reduction, which takes in other ranks' partial results one by one. */

#ifndef TORUS_PARTIAL_RESULT_H
#define TORUS_PARTIAL_RESULT_H

#include "schedule/builder.h"

/* Where a peer's operand goes, seen from this rank's. */
typedef enum {
    TORUS_EITHER_SIDE,
    TORUS_ON_THE_LEFT,
    TORUS_ON_THE_RIGHT
} torus_operand_side_t;

typedef struct {
    torus_place_t place; /* where the partial result is */
    size_t length;
    size_t segment;
    int32_t writer; /* the last step to write it, segment by segment */
    int32_t reader; /* the last step to send it */
    bool has_home;
    torus_place_t home; /* the output, if the fold may work there, which saves a copy */
} torus_partial_t;

/* `own` is this rank's operand. `home` may be NULL. */
torus_partial_t torus_partial_of(torus_place_t own, const torus_place_t *home, size_t length,
                                 size_t segment);

/* Takes up to `length` bytes of scratch memory, and the first time twice that. */
void torus_partial_merge(torus_builder_t *builder, torus_partial_t *fold, int32_t peer,
                         torus_operand_side_t side);

void torus_partial_send(torus_builder_t *builder, torus_partial_t *fold, int32_t peer);

/* Brings the result home. */
void torus_partial_store(torus_builder_t *builder, torus_partial_t *fold);

/* Gives it up for the final result, which a peer sends to its home. */
void torus_partial_replace(torus_builder_t *builder, torus_partial_t *fold, int32_t peer);

#endif
