/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A rank's partial result in a reduction. These functions add the steps that combine, send and
 * store it, with the edges between them, and choose the memory that needs the fewest copies.
 */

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
    torus_place_t home; /* where the final result belongs; working there saves a copy */
} torus_partial_t;

/* `own` is this rank's operand. `home` may be NULL. */
torus_partial_t torus_partial_of(torus_place_t own, const torus_place_t *home, size_t length,
                                 size_t segment);

/* Takes up to `length` bytes of scratch memory, and the first time twice that. */
void torus_partial_merge(torus_builder_t *builder, torus_partial_t *partial, int32_t peer,
                         torus_operand_side_t side);

void torus_partial_send(torus_builder_t *builder, torus_partial_t *partial, int32_t peer);

/* Copies the result to its home, unless it is there already. */
void torus_partial_store(torus_builder_t *builder, torus_partial_t *partial);

/* Replaces it with the final result, which is received from a peer into its home. */
void torus_partial_replace(torus_builder_t *builder, torus_partial_t *partial, int32_t peer);

#endif
