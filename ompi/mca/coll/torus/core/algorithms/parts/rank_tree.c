/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/rank_tree.h"

#include "algorithms/parts/butterfly.h"
#include "model/cost.h"

/* The boundary nearest the middle between the subtrees that a range of positions consists of. */
static int32_t wired_middle(const torus_placement_t *placement, torus_range_t range)
{
    const int32_t end = range.first + range.count;
    const int32_t middle = range.first + range.count / 2;
    const torus_node_t *node = torus_host(placement, placement->host_at[middle]);

    if (node->ranks.first <= range.first && end <= node->ranks.first + node->ranks.count) {
        return middle;
    }
    while (placement->nodes[node->parent].ranks.count < range.count) {
        node = &placement->nodes[node->parent];
    }
    const int32_t before = node->ranks.first;
    const int32_t after = before + node->ranks.count;
    return after == end || (before != range.first && middle - before <= after - middle) ? before
                                                                                        : after;
}

/* Where the tree of an ordered reduction divides a range of ranks that is one of its subtrees. */
static int32_t ordered_middle(const torus_placement_t *placement, torus_range_t range)
{
    const torus_butterfly_t butterfly = torus_butterfly(placement->size, 0);
    const int32_t first = torus_player_of(&butterfly, range.first);
    const int32_t end = torus_player_of(&butterfly, range.first + range.count);

    return 2 == range.count ? range.first + 1 : torus_first_member(&butterfly, (first + end) / 2);
}

/* Whoever answers for a range hands the half that it is not in to that half's first rank. */
static void halve(const torus_builder_t *builder, torus_range_t range, int32_t root,
                  torus_rank_tree_t *family)
{
    const torus_placement_t *placement = builder->placement;
    const int32_t self = family->by_rank ? builder->rank : builder->position;
    int32_t owner = family->by_rank ? root : placement->position_of[root];

    family->span = range;
    while (range.count > 1) {
        int32_t cut = (family->by_rank ? ordered_middle : wired_middle)(placement, range);
        torus_range_t low = {range.first, cut - range.first};
        torus_range_t high = {cut, range.count - low.count};
        torus_range_t given = owner < cut ? high : low;

        if (self == owner) {
            family->children[family->child_count++] = (torus_tree_child_t){
                family->by_rank ? given.first : placement->rank_at[given.first], given};
        } else if (self == given.first) {
            family->parent = family->by_rank ? owner : placement->rank_at[owner];
            family->span = given;
        }
        range = self < cut ? low : high;
        owner = torus_range_has(given, self) ? given.first : owner;
    }
}

static void start_family(torus_rank_tree_t *family, bool by_rank)
{
    family->parent = TORUS_NONE;
    family->by_rank = by_rank;
    family->child_count = 0;
}

void torus_rank_tree_halving(const torus_builder_t *builder, int32_t root, bool by_rank,
                             torus_rank_tree_t *family)
{
    start_family(family, by_rank);
    halve(builder, builder->placement->nodes[0].ranks, root, family);
}

void torus_rank_tree_add_host(const torus_builder_t *builder, int32_t leader,
                              torus_rank_tree_t *family)
{
    halve(builder, torus_own_host(builder)->ranks, leader, family);
}

void torus_rank_tree_of_host(const torus_builder_t *builder, torus_rank_tree_t *family)
{
    start_family(family, false);
    torus_rank_tree_add_host(
        builder, torus_leader(builder->placement, torus_own_host_number(builder)), family);
}

int32_t torus_rank_tree_bcast(torus_builder_t *builder, const torus_rank_tree_t *family,
                              torus_place_t place, size_t length, size_t segment,
                              int32_t root_writer)
{
    int32_t writer = TORUS_NONE == family->parent
                         ? root_writer
                         : torus_recv(builder, family->parent, place, length, segment);

    for (int32_t i = 0; i < family->child_count; ++i) {
        int32_t send = torus_send(builder, family->children[i].rank, place, length, segment);
        (TORUS_NONE == family->parent ? torus_after : torus_follow)(builder, send, writer);
    }
    return writer;
}

void torus_rank_tree_reduce(torus_builder_t *builder, const torus_rank_tree_t *family,
                            torus_partial_t *fold)
{
    for (int32_t i = family->child_count - 1; i >= 0; --i) {
        int32_t child = family->children[i].rank;
        torus_operand_side_t side = child < builder->rank ? TORUS_ON_THE_LEFT : TORUS_ON_THE_RIGHT;

        torus_partial_merge(builder, fold, child, family->by_rank ? side : TORUS_EITHER_SIDE);
    }
    if (TORUS_NONE != family->parent) {
        torus_partial_send(builder, fold, family->parent);
    }
}

void torus_rank_tree_allreduce(torus_builder_t *builder, const torus_rank_tree_t *family,
                               void (*at_root)(torus_builder_t *, torus_partial_t *))
{
    const torus_place_t output = torus_output(0);
    torus_partial_t fold =
        torus_partial_of(torus_input(0), &output, builder->spec->bytes, TORUS_WHOLE);

    torus_rank_tree_reduce(builder, family, &fold);
    if (TORUS_NONE != family->parent) {
        torus_partial_replace(builder, &fold, family->parent);
    } else {
        if (NULL != at_root) {
            at_root(builder, &fold);
        }
        torus_partial_store(builder, &fold);
    }
    for (int32_t i = 0; i < family->child_count; ++i) {
        torus_partial_send(builder, &fold, family->children[i].rank);
    }
}

void torus_rank_tree_reduce_to_root(torus_builder_t *builder, const torus_rank_tree_t *family,
                                    size_t segment)
{
    const torus_place_t output = torus_output(0);
    const bool is_root = TORUS_NONE == family->parent;
    torus_partial_t fold =
        torus_partial_of(torus_input(0), is_root ? &output : NULL, builder->spec->bytes, segment);

    torus_rank_tree_reduce(builder, family, &fold);
    if (is_root) {
        torus_partial_store(builder, &fold);
    }
}

/* A message from the root to all, or the reverse, over the halving tree. */
static double halving_cost(const torus_network_t *network, double bytes)
{
    const torus_placement_t *placement = network->spec->placement;
    const int32_t rounds = torus_log2_up(placement->host_count);
    double wire = rounds * (bytes + network->transport->header_bytes) / network->slowest_host_rate;
    double risk = 0;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement);
         link = torus_next_unlike_link(placement, link)) {
        const torus_node_t *node = torus_link_node(placement, link);
        /* A subtree of more than half the hosts has its link crossed too. */
        const int32_t parts = TORUS_MAX(placement->host_count / node->hosts.count, 2);
        double load = node->hosts.count < placement->host_count ? bytes * torus_log2_up(parts) : 0;
        double burst = torus_cost_burst(network, link, load);

        wire = TORUS_MAX(wire, load / node->rate);
        risk = TORUS_MAX(risk, burst);
    }
    /* No algorithm can pace one element, and here the messages cross a link one after another. */
    if (torus_spec_is_uncut(network->spec) && TORUS_REDUCE_SCATTER != network->spec->pattern) {
        risk = torus_cost_unpaced(network, bytes, 1);
    }
    return rounds * network->latency + network->distance + wire + risk
           + torus_cost_local_tree(network, bytes);
}

double torus_rank_tree_cost(const torus_network_t *network, double bytes)
{
    return network->spec->ordered ? torus_butterfly_cost_whole(network, TORUS_FAN_IN, bytes)
                                  : halving_cost(network, bytes);
}

size_t torus_rank_tree_reduce_scratch(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const size_t children = 2 * (size_t) (torus_log2_up(spec->placement->size) + network.depth);

    return (children + 2)
           * (TORUS_REDUCE_SCATTER == spec->pattern ? torus_spec_total(spec) : spec->bytes);
}
