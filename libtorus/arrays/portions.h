/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One rank's side of a transfer, with no MPI in it: the portion of the array that it exchanges with
 * each peer, and how to copy one between the source, the wire and the target.
 *
 * A portion is the product of some spans in each dimension. On the wire it is dense, in the
 * source's order of dimensions. One index of the slowest of those is a slab, the unit in which it
 * is copied.
 */

#ifndef TORUS_PORTIONS_H
#define TORUS_PORTIONS_H

#include "arrays/dist.h"
#include "arrays/spans.h"

/* One peer's spans along a dimension. */
typedef struct {
    const torus_span_t *first;
    const torus_span_t *end;
} torus_strip_t;

typedef struct {
    int rank;
    torus_strip_t strips[TORUS_MAX_DIMS];
    int64_t slabs;
    size_t slab_bytes;
} torus_portion_t;

typedef struct {
    int ndims;
    size_t element_size;
    /* These are by torus_side_t, which has the values of TORUS_IN_SOURCE and TORUS_IN_TARGET. */
    int order[2][TORUS_MAX_DIMS];
    torus_part_t parts[2];
    torus_spans_t spans[2][TORUS_MAX_DIMS];
    torus_portion_t *portions[2]; /* sorted by rank */
    int counts[2];
    char *pad;
} torus_portions_t;

/* The arrays must have one shape. Free the portions even if this fails. */
torus_code_t torus_portions_find(const torus_dist_t *source, const torus_dist_t *target, int rank,
                                 torus_portions_t *portions);

void torus_portions_free(torus_portions_t *portions);

static inline int64_t torus_strip_length(torus_strip_t strip)
{
    return strip.end[-1].at[TORUS_ON_WIRE] + strip.end[-1].length;
}

/* Where a portion starts in a side's buffer if it lies there just as on the wire, or else -1. */
ptrdiff_t torus_portion_offset(const torus_portions_t *portions, const torus_portion_t *portion,
                               torus_side_t side);

typedef struct {
    const torus_portions_t *portions;
    const torus_portion_t *portion;
    torus_location_t from_location;
    const char *from; /* the whole buffer, or the whole portion on the wire */
    torus_location_t to_location;
    char *to;
} torus_move_t;

/* Copies slabs [first, end). Threads may copy different slabs at once. */
void torus_move_slabs(const torus_move_t *move, int64_t first, int64_t end);

/* Writes the pad value wherever the target has it. */
void torus_portions_pad(const torus_portions_t *portions, char *target);

#endif
