/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Copies portions between the buffers and the wire, and writes pad values. */

#include "arrays/portions.h"

#include <string.h>

#include "arrays/tiles.h"
#include "base/arithmetic.h"

/* A loop over one dimension's indices, of which it takes [low, high) as counted on the wire. */
typedef struct {
    torus_strip_t strip;
    int64_t low;
    int64_t high;
    ptrdiff_t from_stride; /* bytes */
    ptrdiff_t to_stride;
} loop_t;

/* The last loop reads adjacent elements. In a transpose, the one before it writes adjacent ones. */
typedef struct {
    const torus_move_t *move;
    loop_t loops[TORUS_MAX_DIMS];
    const loop_t *innermost; /* where copy_line() or transpose_plane() takes over */
    bool transposes;
} loop_nest_t;

typedef struct {
    ptrdiff_t from;
    ptrdiff_t to;
    int64_t length;
} copy_range_t;

static inline copy_range_t range_of(const torus_move_t *move, const loop_t *loop,
                                    const torus_span_t *span)
{
    const int64_t start = span->at[TORUS_ON_WIRE];
    const int64_t skipped = TORUS_MAX(loop->low - start, 0);

    return (copy_range_t){(span->at[move->from_location] + skipped) * loop->from_stride,
                          (span->at[move->to_location] + skipped) * loop->to_stride,
                          TORUS_MIN(span->length, loop->high - start) - skipped};
}

static void copy_line(const torus_move_t *move, const loop_t *loop, const char *from, char *to)
{
    const size_t size = move->portions->element_size;

    for (const torus_span_t *span = loop->strip.first; span < loop->strip.end; ++span) {
        const copy_range_t range = range_of(move, loop, span);
        memcpy(to + range.to, from + range.from, (size_t) range.length * size);
    }
}

static void transpose_plane(const torus_move_t *move, const loop_t loops[2], const char *from,
                            char *to)
{
    for (const torus_span_t *down = loops[0].strip.first; down < loops[0].strip.end; ++down) {
        const copy_range_t rows = range_of(move, &loops[0], down);

        for (const torus_span_t *along = loops[1].strip.first; along < loops[1].strip.end;
             ++along) {
            const copy_range_t columns = range_of(move, &loops[1], along);

            torus_local_transpose(&(torus_tile_t){from + rows.from + columns.from,
                                                  loops[0].from_stride, to + rows.to + columns.to,
                                                  loops[1].to_stride, rows.length, columns.length},
                                  move->portions->element_size);
        }
    }
}

static void run_loop(const loop_nest_t *nest, const loop_t *loop, const char *from, char *to)
{
    if (loop == nest->innermost) {
        (nest->transposes ? transpose_plane : copy_line)(nest->move, loop, from, to);
        return;
    }
    for (const torus_span_t *span = loop->strip.first; span < loop->strip.end; ++span) {
        const copy_range_t range = range_of(nest->move, loop, span);

        for (int64_t i = 0; i < range.length; ++i) {
            run_loop(nest, loop + 1, from + range.from + i * loop->from_stride,
                     to + range.to + i * loop->to_stride);
        }
    }
}

/* The span that holds an index on the wire. */
static const torus_span_t *span_at(torus_strip_t strip, int64_t index)
{
    while (strip.end - strip.first > 1) {
        const torus_span_t *middle = strip.first + (strip.end - strip.first) / 2;
        *(middle->at[TORUS_ON_WIRE] <= index ? &strip.first : &strip.end) = middle;
    }
    return strip.first;
}

static ptrdiff_t stride_in(const torus_portions_t *portions, torus_location_t location, int dim,
                           int64_t wire_stride)
{
    const int64_t stride =
        TORUS_ON_WIRE == location ? wire_stride : portions->parts[location].stride[dim];
    return stride * (int64_t) portions->element_size;
}

void torus_move_slabs(const torus_move_t *move, int64_t first, int64_t end)
{
    const torus_portions_t *portions = move->portions;
    const int last = portions->ndims - 1;
    const int *order = portions->order[TORUS_SOURCE];
    const int written =
        portions->order[TORUS_IN_TARGET == move->to_location ? TORUS_TARGET : TORUS_SOURCE][last];
    loop_nest_t nest = {.move = move, .transposes = written != order[last]};
    int64_t wire_stride = 1;

    for (int i = last, slot = last; i >= 0 && first < end; --i) {
        const int dim = order[i];
        const torus_strip_t strip = move->portion->strips[dim];
        loop_t loop = {strip, 0, INT64_MAX,
                       stride_in(portions, move->from_location, dim, wire_stride),
                       stride_in(portions, move->to_location, dim, wire_stride)};

        if (0 == i) {
            loop.strip = (torus_strip_t){span_at(strip, first), span_at(strip, end - 1) + 1};
            loop.low = first;
            loop.high = end;
        }
        wire_stride *= torus_strip_length(strip);
        if (nest.transposes && dim == written) {
            nest.loops[last - 1] = loop;
        } else {
            nest.loops[slot] = loop;
            slot -= 1 + (nest.transposes && slot == last);
        }
    }
    nest.innermost = &nest.loops[last - nest.transposes];
    if (first < end) {
        run_loop(&nest, nest.loops, move->from, move->to);
    }
}

/* Pads the indices of `span` along dimension `dim`, and all along the others. */
static void pad_box(const torus_portions_t *portions, int dim, const torus_span_t *span, int level,
                    char *to)
{
    if (level == portions->ndims) {
        memcpy(to, portions->pad, portions->element_size);
        return;
    }
    const int along = portions->order[TORUS_TARGET][level];
    const int64_t first = along == dim ? span->at[TORUS_IN_TARGET] : 0;
    const int64_t count = along == dim ? span->length : portions->parts[TORUS_TARGET].extent[along];

    for (int64_t i = first; i < first + count; ++i) {
        pad_box(portions, dim, span, level + 1,
                to + i * stride_in(portions, TORUS_IN_TARGET, along, 0));
    }
}

void torus_portions_pad(const torus_portions_t *portions, char *target)
{
    for (int dim = 0; dim < portions->ndims; ++dim) {
        const torus_spans_t *spans = &portions->spans[TORUS_TARGET][dim];

        for (size_t i = 0; i < spans->count && TORUS_PADDING == spans->items[i].peer; ++i) {
            pad_box(portions, dim, &spans->items[i], 0, target);
        }
    }
}
