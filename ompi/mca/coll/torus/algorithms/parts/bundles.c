/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/bundles.h"

torus_place_t torus_bundle_place(const torus_task_t *task, const torus_bundle_t *bundle,
                                 int32_t position)
{
    const torus_range_t before = {bundle->span.first, position - bundle->span.first};
    return torus_offset(bundle->place, torus_task_span(task, before));
}

torus_bundle_t torus_bundle_pack(torus_builder_t *builder, torus_range_t span)
{
    torus_bundle_t bundle = {torus_scratch(builder, torus_task_span(builder->task, span)), span,
                             TORUS_NONE};
    torus_place_t place = bundle.place;

    for (int32_t i = 0; i < span.count; ++i) {
        int32_t rank = builder->placement->rank_at[span.first + i];
        size_t length = torus_task_share(builder->task, rank);

        torus_append(builder, &bundle.last,
                     torus_copy(builder, torus_input(rank), place, length, TORUS_WHOLE));
        place.offset += length;
    }
    return bundle;
}

void torus_bundle_unpack(torus_builder_t *builder, const torus_bundle_t *bundle)
{
    torus_place_t place = bundle->place;

    for (int32_t i = 0; i < bundle->span.count; ++i) {
        int32_t rank = builder->placement->rank_at[bundle->span.first + i];
        size_t length = torus_task_share(builder->task, rank);

        if (rank != builder->rank) {
            torus_after(builder,
                        torus_copy(builder, place, torus_output(rank), length, TORUS_WHOLE),
                        bundle->last);
        }
        place.offset += length;
    }
}

/* A bundle of eager blocks can pass the limit, and its sender would then wait for the receiver. */
static size_t segment_of(const torus_task_t *task)
{
    return torus_task_is_eager(task, 1) ? task->eager_limit : TORUS_WHOLE;
}

torus_bundle_t torus_bundle_gather(torus_builder_t *builder, const torus_family_t *family,
                                   torus_place_t place)
{
    const torus_task_t *task = builder->task;
    torus_bundle_t bundle = {place, family->span, TORUS_NONE};

    bundle.last =
        torus_copy(builder, torus_input(0), torus_bundle_place(task, &bundle, builder->position),
                   torus_task_share(task, builder->rank), TORUS_WHOLE);
    for (int32_t i = family->child_count - 1; i >= 0; --i) {
        const torus_relative_t *child = &family->children[i];

        torus_append(builder, &bundle.last,
                     torus_recv(builder, child->rank,
                                torus_bundle_place(task, &bundle, child->span.first),
                                torus_task_span(task, child->span), segment_of(task)));
    }
    if (TORUS_NONE != family->parent) {
        torus_append(builder, &bundle.last,
                     torus_send(builder, family->parent, place, torus_task_span(task, bundle.span),
                                segment_of(task)));
    }
    return bundle;
}

void torus_bundle_scatter(torus_builder_t *builder, const torus_family_t *family,
                          const torus_bundle_t *at_root)
{
    const torus_task_t *task = builder->task;
    torus_bundle_t bundle = {.span = family->span};

    if (TORUS_NONE == family->parent) {
        bundle = *at_root;
    } else {
        size_t length = torus_task_span(task, family->span);

        bundle.place = 0 == family->child_count ? torus_output(0) : torus_scratch(builder, length);
        bundle.last = torus_recv(builder, family->parent, bundle.place, length, segment_of(task));
    }
    for (int32_t i = 0; i < family->child_count; ++i) {
        const torus_relative_t *child = &family->children[i];
        int32_t send =
            torus_send(builder, child->rank, torus_bundle_place(task, &bundle, child->span.first),
                       torus_task_span(task, child->span), segment_of(task));
        torus_after(builder, send, bundle.last);
    }
    if (TORUS_NONE != family->parent && 0 != family->child_count) {
        int32_t copy = torus_copy(builder, bundle.place, torus_output(0),
                                  torus_task_share(task, builder->rank), TORUS_WHOLE);
        torus_after(builder, copy, bundle.last);
    }
}
