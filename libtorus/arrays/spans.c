/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "arrays/spans.h"

#include "base/arithmetic.h"
#include "base/array.h"

typedef struct {
    const torus_dim_t *source;
    const torus_dim_t *target;
    torus_side_t side;
    int coord;
    torus_spans_t *spans;
} span_search_t;

static bool continues(const torus_span_t *last, const torus_span_t *next)
{
    return last->peer == next->peer
           && last->at[TORUS_IN_SOURCE] + last->length == next->at[TORUS_IN_SOURCE]
           && last->at[TORUS_IN_TARGET] + last->length == next->at[TORUS_IN_TARGET];
}

static bool append(torus_spans_t *spans, torus_span_t span)
{
    if (0 != spans->count && continues(&spans->items[spans->count - 1], &span)) {
        spans->items[spans->count - 1].length += span.length;
        return true;
    }
    torus_span_t *items =
        INT32_MAX == spans->count
            ? NULL
            : torus_array_extend(spans->items, (int32_t) spans->count, sizeof(span));
    if (NULL == items) {
        return false;
    }
    spans->items = items;
    spans->items[spans->count++] = span;
    return true;
}

/* The longest contiguous span of the source that fills the target's indices from `global` on. */
static torus_span_t find_source_span(const span_search_t *search, int64_t global, int64_t end)
{
    const torus_dim_t *target = search->target;
    int64_t max_length = end - global;

    if (global < 0 || global >= target->length) {
        const torus_edge_policy_t policy = (global < 0 ? target->before : target->after).policy;

        if (TORUS_PAD_VALUE == policy) {
            return (torus_span_t){.length = global < 0 ? -global : max_length,
                                  .peer = TORUS_PADDING};
        }
        max_length = TORUS_PAD_REPEAT == policy ? 1 : max_length;
        global = TORUS_PAD_REPEAT == policy ? torus_clamp(global, 0, target->length - 1)
                                            : torus_mod(global, target->length);
    }
    const torus_owner_t owner = torus_axis_owner(search->source, global);
    const torus_dist_block_t block = torus_axis_block(search->source, owner.coord, owner.index);

    return (torus_span_t){.at[TORUS_IN_SOURCE] = block.local + global - block.first,
                          .length = TORUS_MIN(max_length, block.first + block.length - global),
                          .peer = owner.coord};
}

static bool add_block(const span_search_t *search, int coord, torus_dist_block_t block)
{
    const int64_t end = block.first + block.length + block.after;

    for (int64_t global = block.first - block.before; global < end;) {
        torus_span_t span = find_source_span(search, global, end);
        const bool is_own = TORUS_TARGET == search->side || span.peer == search->coord;

        span.at[TORUS_IN_TARGET] = block.local + global - block.first;
        span.peer = TORUS_TARGET == search->side ? span.peer : coord;
        if (is_own && !append(search->spans, span)) {
            return false;
        }
        global += span.length;
    }
    return true;
}

static int compare_spans(const void *left, const void *right)
{
    const torus_span_t *a = left;
    const torus_span_t *b = right;

    return a->peer != b->peer ? torus_compare(a->peer, b->peer)
                              : torus_compare(a->at[TORUS_IN_TARGET], b->at[TORUS_IN_TARGET]);
}

bool torus_spans_find(const torus_dim_t *source, const torus_dim_t *target, torus_side_t side,
                      int coord, torus_spans_t *spans)
{
    const span_search_t search = {source, target, side, coord, spans};
    const int end = TORUS_TARGET == side ? coord + 1 : target->processes;

    for (int receiver = TORUS_TARGET == side ? coord : 0; receiver < end; ++receiver) {
        const int64_t blocks = torus_axis_blocks(target, receiver);

        for (int64_t index = 0; index < blocks; ++index) {
            if (!add_block(&search, receiver, torus_axis_block(target, receiver, index))) {
                return false;
            }
        }
    }
    if (TORUS_TARGET == side && 0 != spans->count) {
        qsort(spans->items, spans->count, sizeof(*spans->items), compare_spans);
    }
    for (size_t i = 1; i < spans->count; ++i) {
        const torus_span_t *last = &spans->items[i - 1];

        if (last->peer == spans->items[i].peer) {
            spans->items[i].at[TORUS_ON_WIRE] = last->at[TORUS_ON_WIRE] + last->length;
        }
    }
    return true;
}
