/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/rank_tree.h"

#include "algorithms/parts/butterfly.h"
#include "model/cost.h"

/* The most parts that a host's ranks split into at once. */
#define WIDE 8

static size_t vector_bytes(const torus_coll_spec_t *spec)
{
    return TORUS_REDUCE_SCATTER == spec->pattern ? torus_spec_total(spec) : spec->bytes;
}

/*
 * A short message costs far less than waking the next rank does, so its tree is wide. A long one is
 * copied or combined once for each child. The root of a Reduce may name more than the others do, so
 * that tree cannot depend on the size.
 */
static int32_t radix_of(const torus_coll_spec_t *spec)
{
    const bool is_whole = torus_pattern_reduces(spec->pattern) || TORUS_BCAST == spec->pattern;
    const bool is_long = vector_bytes(spec) > torus_spec_transport(spec)->letter_limit;

    return TORUS_REDUCE == spec->pattern || (is_whole && is_long) ? 2 : WIDE;
}

/* The boundary nearest the middle between the subtrees that a range of positions consists of. */
static int32_t topology_middle(const torus_placement_t *placement, torus_range_t range)
{
    const int32_t end = range.first + range.count;
    const int32_t middle = range.first + range.count / 2;
    const torus_node_t *node = torus_host(placement, placement->host_at[middle]);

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
    const int32_t first = torus_participant_of(&butterfly, range.first);
    const int32_t end = torus_participant_of(&butterfly, range.first + range.count);

    return 2 == range.count ? range.first + 1 : torus_first_member(&butterfly, (first + end) / 2);
}

static bool is_on_one_host(const torus_placement_t *placement, torus_range_t range)
{
    return placement->host_at[range.first] == placement->host_at[range.first + range.count - 1];
}

static torus_range_t part_of(torus_range_t range, int32_t parts, int32_t part)
{
    const int32_t start = range.count * part / parts;

    return (torus_range_t){range.first + start, range.count * (part + 1) / parts - start};
}

/* Within a host, a range's owner splits it, and the other parts' first ranks are its children. */
static void fan_out(const torus_builder_t *builder, torus_range_t range, int32_t owner,
                    torus_rank_tree_t *tree)
{
    const int32_t *rank_at = builder->placement->rank_at;
    const int32_t self = builder->position;
    const int32_t radix = tree->is_binary ? 2 : radix_of(builder->spec);

    while (range.count > 1) {
        const int32_t parts = TORUS_MIN(range.count, radix);
        torus_range_t own = range;

        for (int32_t i = 0; i < parts; ++i) {
            const torus_range_t part = part_of(range, parts, i);

            own = torus_range_has(part, self) ? part : own;
            if (self == owner && !torus_range_has(part, owner)) {
                tree->children[tree->child_count++] =
                    (torus_tree_child_t){rank_at[part.first], part};
            }
        }
        if (self == own.first && !torus_range_has(own, owner)) {
            tree->parent = rank_at[owner];
            tree->span = own;
        }
        owner = torus_range_has(own, owner) ? owner : own.first;
        range = own;
    }
}

/* The root of a range splits it, and makes the first rank of the other half its child. */
static void halve(const torus_builder_t *builder, torus_range_t range, int32_t root,
                  torus_rank_tree_t *tree)
{
    const torus_placement_t *placement = builder->placement;
    const int32_t self = tree->by_rank ? builder->rank : builder->position;
    int32_t owner = tree->by_rank ? root : placement->position_of[root];

    tree->span = range;
    while (range.count > 1) {
        if (!tree->by_rank && is_on_one_host(placement, range)) {
            fan_out(builder, range, owner, tree);
            return;
        }
        int32_t cut = (tree->by_rank ? ordered_middle : topology_middle)(placement, range);
        torus_range_t low = {range.first, cut - range.first};
        torus_range_t high = {cut, range.count - low.count};
        torus_range_t given = owner < cut ? high : low;

        if (self == owner) {
            tree->children[tree->child_count++] = (torus_tree_child_t){
                tree->by_rank ? given.first : placement->rank_at[given.first], given};
        } else if (self == given.first) {
            tree->parent = tree->by_rank ? owner : placement->rank_at[owner];
            tree->span = given;
        }
        range = self < cut ? low : high;
        owner = torus_range_has(given, self) ? given.first : owner;
    }
}

static void start_tree(torus_rank_tree_t *tree, bool by_rank)
{
    tree->parent = TORUS_NONE;
    tree->by_rank = by_rank;
    tree->is_binary = false;
    tree->child_count = 0;
}

void torus_rank_tree_halving(const torus_builder_t *builder, int32_t root, bool by_rank,
                             torus_rank_tree_t *tree)
{
    start_tree(tree, by_rank);
    halve(builder, builder->placement->nodes[0].ranks, root, tree);
}

void torus_rank_tree_add_host(const torus_builder_t *builder, int32_t leader,
                              torus_rank_tree_t *tree)
{
    halve(builder, torus_own_host(builder)->ranks, leader, tree);
}

void torus_rank_tree_binary_of_host(const torus_builder_t *builder, int32_t top,
                                    torus_rank_tree_t *tree)
{
    start_tree(tree, false);
    tree->is_binary = true;
    torus_rank_tree_add_host(builder, top, tree);
}

void torus_rank_tree_of_host(const torus_builder_t *builder, torus_rank_tree_t *tree)
{
    start_tree(tree, false);
    torus_rank_tree_add_host(
        builder, torus_leader(builder->placement, torus_own_host_number(builder)), tree);
}

int32_t torus_rank_tree_bcast(torus_builder_t *builder, const torus_rank_tree_t *tree,
                              torus_place_t place, size_t length, size_t segment,
                              int32_t root_writer)
{
    int32_t writer = TORUS_NONE == tree->parent
                         ? root_writer
                         : torus_recv(builder, tree->parent, place, length, segment);

    for (int32_t i = 0; i < tree->child_count; ++i) {
        int32_t send = torus_send(builder, tree->children[i].rank, place, length, segment);
        (TORUS_NONE == tree->parent ? torus_after : torus_follow)(builder, send, writer);
    }
    return writer;
}

void torus_rank_tree_reduce(torus_builder_t *builder, const torus_rank_tree_t *tree,
                            torus_partial_t *partial)
{
    for (int32_t i = tree->child_count - 1; i >= 0; --i) {
        int32_t child = tree->children[i].rank;
        torus_operand_side_t side = child < builder->rank ? TORUS_ON_THE_LEFT : TORUS_ON_THE_RIGHT;

        torus_partial_merge(builder, partial, child, tree->by_rank ? side : TORUS_EITHER_SIDE);
    }
    if (TORUS_NONE != tree->parent) {
        torus_partial_send(builder, partial, tree->parent);
    }
}

void torus_rank_tree_allreduce(torus_builder_t *builder, const torus_rank_tree_t *tree,
                               void (*at_root)(torus_builder_t *, torus_partial_t *))
{
    const torus_place_t output = torus_output(0);
    torus_partial_t partial =
        torus_partial_of(torus_input(0), &output, builder->spec->bytes, TORUS_WHOLE);

    torus_rank_tree_reduce(builder, tree, &partial);
    if (TORUS_NONE != tree->parent) {
        torus_partial_replace(builder, &partial, tree->parent);
    } else {
        if (NULL != at_root) {
            at_root(builder, &partial);
        }
        torus_partial_store(builder, &partial);
    }
    for (int32_t i = 0; i < tree->child_count; ++i) {
        torus_partial_send(builder, &partial, tree->children[i].rank);
    }
}

void torus_rank_tree_reduce_to_root(torus_builder_t *builder, const torus_rank_tree_t *tree,
                                    size_t segment)
{
    const torus_place_t output = torus_output(0);
    const bool is_root = TORUS_NONE == tree->parent;
    torus_partial_t partial =
        torus_partial_of(torus_input(0), is_root ? &output : NULL, builder->spec->bytes, segment);

    torus_rank_tree_reduce(builder, tree, &partial);
    if (is_root) {
        torus_partial_store(builder, &partial);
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

        wire = TORUS_MAX(wire, load / torus_hashed_rate(node, 1));
        risk = TORUS_MAX(risk, burst);
    }
    /* No algorithm can pace one element, and here the messages cross a link one after another. */
    if (torus_spec_is_uncut(network->spec) && TORUS_REDUCE_SCATTER != network->spec->pattern) {
        risk = torus_cost_unpaced(network, bytes, 1);
    }
    return rounds * (network->latency + torus_cost_handshake(network, bytes)) + network->distance
           + wire + risk + torus_cost_local_tree(network, bytes);
}

double torus_rank_tree_cost(const torus_network_t *network, double bytes)
{
    return network->spec->ordered ? torus_butterfly_cost_whole(network, TORUS_FAN_IN, bytes)
                                  : halving_cost(network, bytes);
}

size_t torus_rank_tree_reduce_scratch(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const size_t children = (WIDE == radix_of(spec) ? 3 : 2)
                            * (size_t) (torus_log2_up(spec->placement->size) + network.depth);

    return (children + 2) * vector_bytes(spec);
}
