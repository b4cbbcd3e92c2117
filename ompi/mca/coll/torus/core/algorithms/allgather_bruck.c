/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An allgather in log2 H rounds among the hosts' leaders, for small blocks. A leader doubles what
 * it holds in each round, and its farthest partners come first, so uplinks carry the shortest
 * messages.
 *
 * The hosts form an odd number of groups, each of a power of two. Bruck's rounds run between the
 * groups. Within one, leaders then swap in pairs, so that data carries TCP's acknowledgements.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/packed_range.h"
#include "model/cost.h"

static int32_t group_size(const torus_placement_t *placement)
{
    return placement->host_count & -placement->host_count;
}

static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const int32_t width = group_size(spec->placement);
    const int32_t groups = spec->placement->host_count / width;
    const double total = (double) torus_spec_total(spec);
    const double share = total / spec->placement->host_count;
    torus_rounds_t round = {.by_host = true, .drifts = true};
    /* Only a host's own blocks go up its tree. */
    double time = torus_cost_local_tree(&network, share / network.max_ranks);

    for (int32_t have = 1; have < groups; have *= 2) {
        const int32_t count = TORUS_MIN(have, groups - have);

        round.bytes = count * share;
        time += torus_cost_round(&network, round, count * width);
    }
    round.swaps = true;
    for (int32_t distance = width / 2; distance > 0; distance /= 2) {
        round.bytes = total / 2 / distance;
        time += torus_cost_round(&network, round, distance);
    }
    return time + torus_cost_local_tree(&network, total) + torus_cost_copy(total);
}

/*
 * The hosts' shares as this host keeps them, so that every message is one piece. A column has the
 * like member of each group, from this host's group onwards. Columns go by that member's number
 * with its bits reversed.
 */
typedef struct {
    int32_t width;
    int32_t groups;
    int32_t own_group;
    int32_t own_column;
    torus_place_t place;
    size_t *offsets; /* by slot, column after column, with one more for the end */
} layout_t;

static int32_t reverse_bits(int32_t number, int32_t width)
{
    int32_t reversed = 0;

    for (int32_t bit = 1; bit < width; bit *= 2) {
        reversed = 2 * reversed + (0 != (number & bit));
    }
    return reversed;
}

static int32_t host_in(const layout_t *layout, int32_t slot)
{
    return (layout->own_group + slot) % layout->groups * layout->width
           + reverse_bits(slot / layout->groups, layout->width);
}

static bool lay_out(torus_builder_t *builder, layout_t *layout)
{
    const torus_placement_t *placement = builder->placement;
    const int32_t width = group_size(placement);
    const int32_t host = torus_own_host_number(builder);

    *layout = (layout_t){
        .width = width,
        .groups = placement->host_count / width,
        .own_group = host / width,
        .own_column = reverse_bits(host % width, width),
        .place = torus_scratch(builder, torus_spec_total(builder->spec)),
        .offsets = torus_borrow(builder, (size_t) placement->host_count + 1, sizeof(size_t))};
    for (int32_t slot = 0; NULL != layout->offsets && slot < placement->host_count; ++slot) {
        layout->offsets[slot + 1] =
            layout->offsets[slot]
            + torus_spec_span(builder->spec, torus_host(placement, host_in(layout, slot))->ranks);
    }
    return NULL != layout->offsets;
}

static torus_place_t place_of(const layout_t *layout, int32_t slot)
{
    return torus_offset(layout->place, layout->offsets[slot]);
}

static size_t length_of(const layout_t *layout, torus_range_t slots)
{
    return layout->offsets[slots.first + slots.count] - layout->offsets[slots.first];
}

/* The partners are the hosts in the slots `to` and `from`. */
static void add_round(torus_builder_t *builder, const layout_t *layout, int32_t to,
                      torus_range_t sent, int32_t from, torus_range_t received, int32_t *last)
{
    torus_after(builder,
                torus_send(builder, torus_leader(builder->placement, host_in(layout, to)),
                           place_of(layout, sent.first), length_of(layout, sent), TORUS_WHOLE),
                *last);
    torus_append(builder, last,
                 torus_recv(builder, torus_leader(builder->placement, host_in(layout, from)),
                            place_of(layout, received.first), length_of(layout, received),
                            TORUS_WHOLE));
}

static int32_t add_rounds(torus_builder_t *builder, const layout_t *layout, int32_t last)
{
    const int32_t groups = layout->groups;
    const int32_t own = layout->own_column * groups;

    for (int32_t have = 1; have < groups; have *= 2) {
        const int32_t count = TORUS_MIN(have, groups - have);

        add_round(builder, layout, own + groups - have, (torus_range_t){own, count}, own + have,
                  (torus_range_t){own + have, count}, &last);
    }
    for (int32_t have = 1; have < layout->width; have *= 2) {
        const int32_t other = layout->own_column ^ have;

        add_round(builder, layout, other * groups,
                  (torus_range_t){(layout->own_column & -have) * groups, have * groups},
                  other * groups, (torus_range_t){(other & -have) * groups, have * groups}, &last);
    }
    return last;
}

static void build(torus_builder_t *builder)
{
    const torus_coll_spec_t *spec = builder->spec;
    torus_rank_tree_t tree;
    layout_t layout;

    if (!lay_out(builder, &layout)) {
        return;
    }
    torus_rank_tree_of_host(builder, &tree);
    const bool leads = TORUS_NONE == tree.parent;
    const torus_place_t own = leads ? place_of(&layout, layout.own_column * layout.groups)
                                    : torus_scratch(builder, torus_spec_span(spec, tree.span));
    int32_t last = torus_packed_range_gather(builder, &tree, own).last;

    last = torus_rank_tree_bcast(builder, &tree, layout.place, torus_spec_total(spec), TORUS_WHOLE,
                                 leads ? add_rounds(builder, &layout, last) : TORUS_NONE);
    for (int32_t slot = 0; slot < builder->placement->host_count; ++slot) {
        const torus_range_t ranks = torus_host(builder->placement, host_in(&layout, slot))->ranks;

        torus_packed_range_unpack(builder,
                                  &(torus_packed_range_t){place_of(&layout, slot), ranks, last});
    }
    torus_copy(builder, torus_input(0), torus_output(builder->rank),
               torus_spec_share(spec, builder->rank), TORUS_WHOLE);
}

static size_t scratch(const torus_coll_spec_t *spec)
{
    return 2 * torus_spec_total(spec);
}

const torus_algorithm_t torus_allgather_bruck = {
    .name = "bruck",
    .pattern = TORUS_ALLGATHER,
    .scratch = scratch,
    .estimate = estimate,
    .build = build,
};
