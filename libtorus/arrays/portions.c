/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "arrays/portions.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "errors.h"

/* Lists a dimension's strips, if `strips` is not NULL, and counts them. Padding has no strip. */
static int list_strips(const torus_spans_t *spans, torus_strip_t *strips)
{
    int count = 0;

    for (size_t first = 0, end = 0; first < spans->count; first = end) {
        const int peer = spans->items[first].peer;

        while (end < spans->count && peer == spans->items[end].peer) {
            ++end;
        }
        if (NULL != strips && TORUS_PADDING != peer) {
            strips[count] = (torus_strip_t){spans->items + first, spans->items + end};
        }
        count += TORUS_PADDING != peer;
    }
    return count;
}

static void describe(const torus_portions_t *portions, const torus_dist_t *peers,
                     torus_portion_t *portion)
{
    const int *order = portions->order[TORUS_SOURCE];
    int coords[TORUS_MAX_DIMS];

    portion->slab_bytes = portions->element_size;
    for (int i = 0; i < portions->ndims; ++i) {
        const torus_strip_t strip = portion->strips[order[i]];

        coords[order[i]] = strip.first->peer;
        if (0 == i) {
            portion->slabs = torus_strip_length(strip);
        } else {
            portion->slab_bytes *= (size_t) torus_strip_length(strip);
        }
    }
    portion->rank = torus_dist_rank_at(peers, coords);
}

static int compare_portions(const void *left, const void *right)
{
    return torus_compare(((const torus_portion_t *) left)->rank,
                         ((const torus_portion_t *) right)->rank);
}

/* There is a portion for each choice of one strip from every dimension. */
static bool multiply_strips(torus_portions_t *portions, torus_side_t side,
                            const torus_dist_t *peers)
{
    const int ndims = portions->ndims;
    int choices[TORUS_MAX_DIMS];
    int count = 1;

    for (int dim = 0; dim < ndims; ++dim) {
        choices[dim] = list_strips(&portions->spans[side][dim], NULL);
        if (0 == choices[dim]) {
            return true;
        }
        count *= choices[dim];
    }
    torus_portion_t *list = portions->portions[side] = calloc((size_t) count, sizeof(*list));
    torus_strip_t *strips = calloc((size_t) count, sizeof(*strips));
    const bool has_memory = NULL != list && NULL != strips;

    for (int dim = 0, period = 1; has_memory && dim < ndims; ++dim) {
        list_strips(&portions->spans[side][dim], strips);
        for (int i = 0; i < count; ++i) {
            list[i].strips[dim] = strips[i / period % choices[dim]];
        }
        period *= choices[dim];
    }
    free(strips);
    if (!has_memory) {
        return false;
    }
    for (int i = 0; i < count; ++i) {
        describe(portions, peers, &list[i]);
    }
    qsort(list, (size_t) count, sizeof(*list), compare_portions);
    portions->counts[side] = count;
    return true;
}

static bool find_side(torus_portions_t *portions, const torus_dist_t *const dists[2],
                      torus_side_t side, int rank)
{
    torus_part_t *part = &portions->parts[side];

    memcpy(portions->order[side], dists[side]->descriptor.order, sizeof(portions->order[side]));
    torus_dist_part(dists[side], rank, part);
    for (int dim = 0; dim < portions->ndims; ++dim) {
        if (0 == part->extent[dim]) {
            return true;
        }
    }
    for (int dim = 0; dim < portions->ndims; ++dim) {
        if (!torus_spans_find(&dists[TORUS_SOURCE]->descriptor.dims[dim],
                              &dists[TORUS_TARGET]->descriptor.dims[dim], side, part->coords[dim],
                              &portions->spans[side][dim])) {
            return false;
        }
    }
    return multiply_strips(portions, side, dists[TORUS_SOURCE == side]);
}

torus_code_t torus_portions_find(const torus_dist_t *source, const torus_dist_t *target, int rank,
                                 torus_portions_t *portions)
{
    const torus_dist_t *const dists[] = {[TORUS_SOURCE] = source, [TORUS_TARGET] = target};

    *portions = (torus_portions_t){.ndims = source->descriptor.ndims,
                                   .element_size = source->descriptor.element_size,
                                   .pad = malloc(source->descriptor.element_size)};
    if (NULL == portions->pad || !find_side(portions, dists, TORUS_SOURCE, rank)
        || !find_side(portions, dists, TORUS_TARGET, rank)) {
        return TORUS_NO_MEMORY();
    }
    memcpy(portions->pad, target->pad, portions->element_size);
    return TORUS_SUCCESS;
}

void torus_portions_free(torus_portions_t *portions)
{
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        for (int dim = 0; dim < portions->ndims; ++dim) {
            free(portions->spans[side][dim].items);
        }
        free(portions->portions[side]);
    }
    free(portions->pad);
}

/* Whether a strip is contiguous on this side. It need not be on the other. */
static bool is_one_range(torus_strip_t strip, torus_side_t side)
{
    for (const torus_span_t *span = strip.first; span < strip.end; ++span) {
        if (span->at[side] - span->at[TORUS_ON_WIRE] != strip.first->at[side]) {
            return false;
        }
    }
    return true;
}

ptrdiff_t torus_portion_offset(const torus_portions_t *portions, const torus_portion_t *portion,
                               torus_side_t side)
{
    int64_t offset = 0;
    int64_t wire_stride = 1;

    for (int i = portions->ndims - 1; i >= 0; --i) {
        const int dim = portions->order[TORUS_SOURCE][i];
        const torus_strip_t strip = portion->strips[dim];
        const int64_t stride = portions->parts[side].stride[dim];
        const int64_t length = torus_strip_length(strip);

        if (length > 1 && (stride != wire_stride || !is_one_range(strip, side))) {
            return -1;
        }
        offset += strip.first->at[side] * stride;
        wire_stride *= length;
    }
    return offset * (int64_t) portions->element_size;
}
