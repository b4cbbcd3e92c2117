/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/packed_range.h"

torus_place_t torus_packed_range_place(const torus_coll_spec_t *spec,
                                       const torus_packed_range_t *packed, int32_t position)
{
    const torus_range_t before = {packed->span.first, position - packed->span.first};
    return torus_offset(packed->place, torus_spec_span(spec, before));
}

torus_packed_range_t torus_packed_range_pack(torus_builder_t *builder, torus_range_t span)
{
    torus_packed_range_t packed = {torus_scratch(builder, torus_spec_span(builder->spec, span)),
                                   span, TORUS_NONE};
    torus_place_t place = packed.place;

    for (int32_t i = 0; i < span.count; ++i) {
        int32_t rank = builder->placement->rank_at[span.first + i];
        size_t length = torus_spec_share(builder->spec, rank);

        torus_append(builder, &packed.last,
                     torus_copy(builder, torus_input(rank), place, length, TORUS_WHOLE));
        place.offset += length;
    }
    return packed;
}

void torus_packed_range_unpack(torus_builder_t *builder, const torus_packed_range_t *packed)
{
    torus_place_t place = packed->place;

    for (int32_t i = 0; i < packed->span.count; ++i) {
        int32_t rank = builder->placement->rank_at[packed->span.first + i];
        size_t length = torus_spec_share(builder->spec, rank);

        if (rank != builder->rank) {
            torus_after(builder,
                        torus_copy(builder, place, torus_output(rank), length, TORUS_WHOLE),
                        packed->last);
        }
        place.offset += length;
    }
}

/* Packed eager blocks can exceed the eager limit. Cutting them keeps the sender from waiting. */
static size_t segment_of(const torus_coll_spec_t *spec)
{
    return torus_spec_is_eager(spec, 1) ? spec->eager_limit : TORUS_WHOLE;
}

torus_packed_range_t torus_packed_range_gather(torus_builder_t *builder,
                                               const torus_rank_tree_t *tree, torus_place_t place)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_packed_range_t packed = {place, tree->span, TORUS_NONE};

    packed.last = torus_copy(builder, torus_input(0),
                             torus_packed_range_place(spec, &packed, builder->position),
                             torus_spec_share(spec, builder->rank), TORUS_WHOLE);
    for (int32_t i = tree->child_count - 1; i >= 0; --i) {
        const torus_tree_child_t *child = &tree->children[i];

        torus_append(builder, &packed.last,
                     torus_recv(builder, child->rank,
                                torus_packed_range_place(spec, &packed, child->span.first),
                                torus_spec_span(spec, child->span), segment_of(spec)));
    }
    if (TORUS_NONE != tree->parent) {
        torus_append(builder, &packed.last,
                     torus_send(builder, tree->parent, place, torus_spec_span(spec, packed.span),
                                segment_of(spec)));
    }
    return packed;
}

void torus_packed_range_scatter(torus_builder_t *builder, const torus_rank_tree_t *tree,
                                const torus_packed_range_t *at_root)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_packed_range_t packed = {.span = tree->span};

    if (TORUS_NONE == tree->parent) {
        packed = *at_root;
    } else {
        size_t length = torus_spec_span(spec, tree->span);

        packed.place = 0 == tree->child_count ? torus_output(0) : torus_scratch(builder, length);
        packed.last = torus_recv(builder, tree->parent, packed.place, length, segment_of(spec));
    }
    for (int32_t i = 0; i < tree->child_count; ++i) {
        const torus_tree_child_t *child = &tree->children[i];
        int32_t send = torus_send(builder, child->rank,
                                  torus_packed_range_place(spec, &packed, child->span.first),
                                  torus_spec_span(spec, child->span), segment_of(spec));
        torus_after(builder, send, packed.last);
    }
    if (TORUS_NONE != tree->parent && 0 != tree->child_count) {
        int32_t copy = torus_copy(builder, packed.place, torus_output(0),
                                  torus_spec_share(spec, builder->rank), TORUS_WHOLE);
        torus_after(builder, copy, packed.last);
    }
}
