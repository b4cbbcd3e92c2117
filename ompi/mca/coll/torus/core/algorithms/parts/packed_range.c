/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/packed_range.h"

torus_place_t torus_packed_range_place(const torus_coll_spec_t *spec,
                                       const torus_packed_range_t *bundle, int32_t position)
{
    const torus_range_t before = {bundle->span.first, position - bundle->span.first};
    return torus_offset(bundle->place, torus_spec_span(spec, before));
}

torus_packed_range_t torus_packed_range_pack(torus_builder_t *builder, torus_range_t span)
{
    torus_packed_range_t bundle = {torus_scratch(builder, torus_spec_span(builder->spec, span)),
                                   span, TORUS_NONE};
    torus_place_t place = bundle.place;

    for (int32_t i = 0; i < span.count; ++i) {
        int32_t rank = builder->placement->rank_at[span.first + i];
        size_t length = torus_spec_share(builder->spec, rank);

        torus_append(builder, &bundle.last,
                     torus_copy(builder, torus_input(rank), place, length, TORUS_WHOLE));
        place.offset += length;
    }
    return bundle;
}

void torus_packed_range_unpack(torus_builder_t *builder, const torus_packed_range_t *bundle)
{
    torus_place_t place = bundle->place;

    for (int32_t i = 0; i < bundle->span.count; ++i) {
        int32_t rank = builder->placement->rank_at[bundle->span.first + i];
        size_t length = torus_spec_share(builder->spec, rank);

        if (rank != builder->rank) {
            torus_after(builder,
                        torus_copy(builder, place, torus_output(rank), length, TORUS_WHOLE),
                        bundle->last);
        }
        place.offset += length;
    }
}

/* A bundle of eager blocks can pass the limit, and its sender would then wait for the receiver. */
static size_t segment_of(const torus_coll_spec_t *spec)
{
    return torus_spec_is_eager(spec, 1) ? spec->eager_limit : TORUS_WHOLE;
}

torus_packed_range_t torus_packed_range_gather(torus_builder_t *builder,
                                               const torus_rank_tree_t *family, torus_place_t place)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_packed_range_t bundle = {place, family->span, TORUS_NONE};

    bundle.last = torus_copy(builder, torus_input(0),
                             torus_packed_range_place(spec, &bundle, builder->position),
                             torus_spec_share(spec, builder->rank), TORUS_WHOLE);
    for (int32_t i = family->child_count - 1; i >= 0; --i) {
        const torus_tree_child_t *child = &family->children[i];

        torus_append(builder, &bundle.last,
                     torus_recv(builder, child->rank,
                                torus_packed_range_place(spec, &bundle, child->span.first),
                                torus_spec_span(spec, child->span), segment_of(spec)));
    }
    if (TORUS_NONE != family->parent) {
        torus_append(builder, &bundle.last,
                     torus_send(builder, family->parent, place, torus_spec_span(spec, bundle.span),
                                segment_of(spec)));
    }
    return bundle;
}

void torus_packed_range_scatter(torus_builder_t *builder, const torus_rank_tree_t *family,
                                const torus_packed_range_t *at_root)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_packed_range_t bundle = {.span = family->span};

    if (TORUS_NONE == family->parent) {
        bundle = *at_root;
    } else {
        size_t length = torus_spec_span(spec, family->span);

        bundle.place = 0 == family->child_count ? torus_output(0) : torus_scratch(builder, length);
        bundle.last = torus_recv(builder, family->parent, bundle.place, length, segment_of(spec));
    }
    for (int32_t i = 0; i < family->child_count; ++i) {
        const torus_tree_child_t *child = &family->children[i];
        int32_t send = torus_send(builder, child->rank,
                                  torus_packed_range_place(spec, &bundle, child->span.first),
                                  torus_spec_span(spec, child->span), segment_of(spec));
        torus_after(builder, send, bundle.last);
    }
    if (TORUS_NONE != family->parent && 0 != family->child_count) {
        int32_t copy = torus_copy(builder, bundle.place, torus_output(0),
                                  torus_spec_share(spec, builder->rank), TORUS_WHOLE);
        torus_after(builder, copy, bundle.last);
    }
}
