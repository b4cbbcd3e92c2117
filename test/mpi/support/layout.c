/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "support/layout.h"

#include <stdlib.h>

#include "support/job.h"

/* A shape sets the offsets and the extent, in units, and returns a datatype with those offsets. */
typedef MPI_Datatype shape_t(layout_t *layout, random_t *random, int elements);

static MPI_Datatype spaced(layout_t *layout, int stride)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;

    for (int i = 0; i < layout->units; ++i) {
        layout->offsets[i] = (ptrdiff_t) i * stride;
    }
    layout->extent = (ptrdiff_t) layout->units * stride;
    if (1 == stride) {
        MPI_Type_contiguous(layout->units, unit_type(layout->unit), &type);
    } else {
        MPI_Type_vector(layout->units, 1, stride, unit_type(layout->unit), &type);
    }
    return type;
}

static MPI_Datatype contiguous(layout_t *layout, random_t *random, int elements)
{
    (void) random, (void) elements;
    return spaced(layout, 1);
}

static MPI_Datatype strided(layout_t *layout, random_t *random, int elements)
{
    (void) elements;
    return spaced(layout, random_in(random, 2, 3));
}

static MPI_Datatype padded(layout_t *layout, random_t *random, int elements)
{
    MPI_Datatype type = contiguous(layout, random, elements);
    layout->extent += random_in(random, 1, 3);
    return type;
}

static MPI_Datatype backwards(layout_t *layout, random_t *random, int elements)
{
    MPI_Datatype type = contiguous(layout, random, elements);
    layout->extent = -layout->extent - random_in(random, 0, 1);
    return type;
}

/* A column of a matrix: the next element starts before this one's second unit. */
static MPI_Datatype column(layout_t *layout, random_t *random, int elements)
{
    MPI_Datatype type = spaced(layout, elements + random_in(random, 1, 2));
    layout->extent = 1;
    return type;
}

/* Without a gap, but away from the buffer's address. */
static MPI_Datatype shifted(layout_t *layout, random_t *random, int elements)
{
    const int shift = random_in(random, -40, 40);
    MPI_Datatype type = MPI_DATATYPE_NULL;

    (void) elements;
    for (int i = 0; i < layout->units; ++i) {
        layout->offsets[i] = shift + i;
    }
    layout->extent = layout->units;
    MPI_Type_indexed(1, &layout->units, &shift, unit_type(layout->unit), &type);
    return type;
}

/* Without a gap, but out of order. */
static MPI_Datatype shuffled(layout_t *layout, random_t *random, int elements)
{
    int *order = allocate((size_t) layout->units, sizeof(*order));
    MPI_Datatype type = MPI_DATATYPE_NULL;

    (void) elements;
    random_order(random, order, layout->units);
    for (int i = 0; i < layout->units; ++i) {
        layout->offsets[i] = order[i];
    }
    layout->extent = layout->units;
    MPI_Type_create_indexed_block(layout->units, 1, order, unit_type(layout->unit), &type);
    free(order);
    return type;
}

/* Two runs of units, the second below the first, with an empty member between them. */
static MPI_Datatype structure(layout_t *layout, random_t *random, int elements)
{
    const int first = random_in(random, 0, layout->units);
    const int second = layout->units - first;
    const int lengths[] = {first, 0, second};
    const MPI_Aint places[] = {0, 0, -(second + 1) * unit_extent(layout->unit)};
    const MPI_Datatype members[] = {unit_type(layout->unit), MPI_FLOAT, unit_type(layout->unit)};
    MPI_Datatype type = MPI_DATATYPE_NULL;

    (void) elements;
    for (int i = 0; i < layout->units; ++i) {
        layout->offsets[i] = i < first ? i : i - layout->units - 1;
    }
    layout->extent = layout->units + 1;
    MPI_Type_create_struct(LENGTH(lengths), lengths, places, members, &type);
    return type;
}

#define TAME_SHAPES 3

static const struct {
    const char *name;
    shape_t *build;
} shapes[] = {
    {"contiguous", contiguous}, {"strided", strided},  {"padded", padded},
    {"backwards", backwards},   {"column", column},    {"shifted", shifted},
    {"shuffled", shuffled},     {"struct", structure},
};

/* Takes over the datatype, and gives it the layout's extent. */
static void adopt(layout_t *layout, MPI_Datatype type)
{
    MPI_Aint lower = 0;
    MPI_Aint extent = 0;

    MPI_Type_get_extent(type, &lower, &extent);
    layout->type = type;
    if (extent != layout->extent) {
        MPI_Type_create_resized(type, lower, layout->extent, &layout->type);
        MPI_Type_free(&type);
    }
    MPI_Type_commit(&layout->type);
    layout->owns_type = true;
}

layout_t layout_predefined(unit_t unit)
{
    return (layout_t){.unit = unit,
                      .units = 1,
                      .shape = "predefined",
                      .offsets = allocate(1, sizeof(ptrdiff_t)),
                      .extent = unit_extent(unit),
                      .type = unit_type(unit)};
}

layout_t layout_draw(random_t *random, variety_t variety, unit_t unit, int units, int elements)
{
    if (1 == units && one_in(random, 3)) {
        return layout_predefined(unit);
    }
    const int shape =
        random_in(random, 0, (TYPES_ANY == variety ? LENGTH(shapes) : TAME_SHAPES) - 1);
    layout_t layout = {.unit = unit,
                       .units = units,
                       .shape = shapes[shape].name,
                       .offsets = allocate((size_t) units, sizeof(ptrdiff_t))};
    MPI_Datatype type = shapes[shape].build(&layout, random, elements);

    for (int i = 0; i < units; ++i) {
        layout.offsets[i] *= unit_extent(unit);
    }
    layout.extent *= unit_extent(unit);
    adopt(&layout, type);
    return layout;
}

void layout_anchor(layout_t *layout, const void *origin)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Aint address = 0;

    MPI_Get_address(origin, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, layout->type, &type);
    layout_free_type(layout);
    adopt(layout, type);
    layout->origin = (uintptr_t) origin;
}

void layout_free_type(layout_t *layout)
{
    MPI_Datatype type = layout->type;

    if (layout->owns_type) {
        MPI_Type_free(&type);
    }
    layout->owns_type = false;
}

void layout_free(layout_t *layout)
{
    layout_free_type(layout);
    free(layout->offsets);
}
