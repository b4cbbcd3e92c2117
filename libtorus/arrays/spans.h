/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Along one dimension: which ranges of a source's indices go where in a target. */

#ifndef TORUS_SPANS_H
#define TORUS_SPANS_H

#include "arrays/axis.h"

/* The peer of a span that is filled with the pad value. */
#define TORUS_PADDING (-1)

/* Where elements lie. On the wire, those of one peer follow each other in the target's order. */
typedef enum {
    TORUS_IN_SOURCE,
    TORUS_IN_TARGET,
    TORUS_ON_WIRE,
    TORUS_LOCATION_COUNT
} torus_location_t;

typedef struct {
    int64_t at[TORUS_LOCATION_COUNT];
    int64_t length;
    int peer; /* the coordinate at the other end */
} torus_span_t;

/* Sorted by peer, and then in the target's order. The caller frees the items. */
typedef struct {
    torus_span_t *items;
    size_t count;
} torus_spans_t;

/* What the process at `coord` on one side sends or receives. Returns false if memory ran out. */
bool torus_spans_find(const torus_dim_t *source, const torus_dim_t *target, torus_side_t side,
                      int coord, torus_spans_t *spans);

#endif
