/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Random datatypes, each with a map of where its units lie that owes nothing to MPI. */

#ifndef TORUS_TEST_LAYOUT_H
#define TORUS_TEST_LAYOUT_H

#include "support/random.h"
#include "support/values.h"

/* Open MPI's own components get some legal calls wrong, so calls that may reach them are tamer. */
typedef enum {
    TYPES_ALIKE, /* every rank's datatype holds one unit */
    TYPES_MIXED, /* ranks cut one signature into different counts */
    TYPES_ANY    /* also negative extents and bounds, interleaving, no size, and MPI_BOTTOM */
} variety_t;

typedef struct {
    unit_t unit;
    int units; /* in one element */
    const char *shape;
    ptrdiff_t *offsets; /* of an element's units, from the element */
    ptrdiff_t extent;
    MPI_Datatype type; /* still the same handle after layout_free_type */
    bool owns_type;
    uintptr_t origin; /* what the datatype adds to the offsets */
} layout_t;

/* Any run of this many elements is free of overlaps. */
layout_t layout_draw(random_t *random, variety_t variety, unit_t unit, int units, int elements);

/* The unit's own datatype. */
layout_t layout_predefined(unit_t unit);

/* Makes the datatype's displacements absolute, for use with MPI_BOTTOM. */
void layout_anchor(layout_t *layout, const void *origin);

/* Where a unit lies, counting through consecutive elements. */
static inline ptrdiff_t layout_place(const layout_t *layout, int index)
{
    return index / layout->units * layout->extent + layout->offsets[index % layout->units];
}

void layout_free_type(layout_t *layout);
void layout_free(layout_t *layout);

#endif
