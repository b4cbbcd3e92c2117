/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The bcast and reduce algorithms `chain`, for long messages, and `binary_tree`, for middle sizes.
 * Segments stream through a tree of hosts in which no two senders share a link. Within a host, the
 * ranks form a tree below the one that uses the network.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/pair_pacing.h"
#include "algorithms/parts/rank_tree.h"
#include "model/cost.h"

/* The value is the most children that a host has. */
typedef enum {
    CHAIN = 1,
    BINARY_TREE = 2
} shape_t;

/* The hosts in pipeline order, from the root's. The hosts of each subtree are consecutive. */
typedef struct {
    const torus_placement_t *placement;
    int32_t root;
    int32_t *hosts;
    int32_t self; /* this rank's host, as an index into hosts */
} line_t;

static bool line_up(torus_builder_t *builder, line_t *line)
{
    const torus_placement_t *placement = builder->placement;
    const torus_node_t *inner =
        torus_host(placement, torus_host_of(placement, builder->spec->root));
    int32_t count = 1;

    *line = (line_t){placement, builder->spec->root,
                     torus_borrow(builder, (size_t) placement->host_count, sizeof(int32_t)), 0};
    if (NULL == line->hosts) {
        return false;
    }
    line->hosts[0] = inner->hosts.first;
    for (; TORUS_NONE != inner->parent; inner = &placement->nodes[inner->parent]) {
        const torus_range_t outer = placement->nodes[inner->parent].hosts;

        for (; count < outer.count; ++count) {
            line->hosts[count] =
                outer.first + (inner->hosts.first - outer.first + count) % outer.count;
            if (line->hosts[count] == torus_own_host_number(builder)) {
                line->self = count;
            }
        }
    }
    return true;
}

static int32_t leader_at(const line_t *line, int32_t index)
{
    return 0 == index ? line->root : torus_leader(line->placement, line->hosts[index]);
}

/* The hosts of the lowest switch over two neighbours in the line. */
static torus_range_t meeting(const line_t *line, int32_t index)
{
    const torus_node_t *node = torus_host(line->placement, line->hosts[index]);

    while (!torus_range_has(node->hosts, line->hosts[index + 1])) {
        node = &line->placement->nodes[node->parent];
    }
    return node->hosts;
}

/*
 *     top   top+1 ... k-1   k ... end-1
 *      |------^             ^
 *      +--------------------+
 *
 * The long arrow must pass the first child's part without sharing a link with it. So that part may
 * not leave a switch that top is under, nor enter one that k is under. Returns the k nearest the
 * middle for which that holds; top + 2 always does.
 */
static int32_t second_child(const line_t *line, int32_t top, int32_t end)
{
    const int32_t middle = top + 1 + (end - top) / 2;
    const torus_range_t near = meeting(line, top);
    int32_t best = top + 2;

    for (int32_t k = top + 3; k < end && best < middle && torus_range_has(near, line->hosts[k - 1]);
         ++k) {
        if (torus_range_has(meeting(line, k - 1), line->hosts[top + 1])) {
            if (k - middle >= middle - best) {
                break;
            }
            best = k;
        }
    }
    return best;
}

static void add_child(const line_t *line, int32_t index, int32_t end, torus_rank_tree_t *tree)
{
    if (index < end) {
        tree->children[tree->child_count++].rank = leader_at(line, index);
    }
}

static void join_chain(const line_t *line, torus_rank_tree_t *tree)
{
    if (line->self > 0) {
        tree->parent = leader_at(line, line->self - 1);
    }
    add_child(line, line->self + 1, line->placement->host_count, tree);
}

static void join_binary_tree(const line_t *line, torus_rank_tree_t *tree)
{
    int32_t end = line->placement->host_count;

    for (int32_t top = 0; top + 1 < end;) {
        const int32_t second = second_child(line, top, end);

        if (top == line->self) {
            add_child(line, second, end, tree);
            add_child(line, top + 1, end, tree);
            return;
        }
        tree->parent = leader_at(line, top);
        end = line->self < second ? second : end;
        top = line->self < second ? top + 1 : second;
    }
}

/* Exact for the chain. The binary tree passes from switch to switch, then fans out in the last. */
static int32_t longest_path(const torus_placement_t *placement, shape_t shape)
{
    int32_t leaves = 0;
    int32_t widest = 1;

    if (CHAIN == shape) {
        return placement->host_count - 1;
    }
    for (int32_t i = 0; i + 1 < placement->node_count; ++i) {
        if (!placement->nodes[i].is_host && placement->nodes[i + 1].is_host) {
            ++leaves;
            widest = TORUS_MAX(widest, placement->nodes[i].hosts.count);
        }
    }
    return leaves - 1 + torus_log2_up(widest + 1) - 1;
}

/*
 * Each segment costs a fixed overhead to receive, forward and acknowledge, and each hop delays the
 * end by one segment. The sum is smallest for a segment of sqrt(bytes x overhead / hops).
 */
static size_t segment_of(const torus_network_t *network, shape_t shape)
{
    const torus_transport_t *transport = network->transport;
    const size_t bytes = network->spec->bytes;
    const size_t packet = transport->packet_bytes;
    const int32_t hops = longest_path(network->spec->placement, shape) - 1;
    const double overhead =
        3 * (transport->header_bytes + transport->overhead * network->slowest_host_rate);
    size_t segment = packet;

    while (segment < bytes
           && (double) segment * (double) segment * hops < (double) bytes * overhead) {
        segment += (segment / 8 / packet + 1) * packet;
    }
    return torus_network_segment(network, TORUS_MAX(network->min_window / shape, 1), segment);
}

static int32_t pairs_on_link(const torus_builder_t *builder, const void *shape, int32_t link)
{
    (void) builder;
    (void) link;
    return (int32_t) * (const shape_t *) shape;
}

static void build(torus_builder_t *builder, shape_t shape)
{
    const torus_coll_spec_t *spec = builder->spec;
    const size_t segment = segment_of(&builder->network, shape);
    torus_rank_tree_t tree = {.parent = TORUS_NONE};
    line_t line;

    if (!line_up(builder, &line)) {
        return;
    }
    if (builder->rank == leader_at(&line, line.self)) {
        (CHAIN == shape ? join_chain : join_binary_tree)(&line, &tree);
    }
    torus_rank_tree_add_host(builder, leader_at(&line, line.self), &tree);
    if (TORUS_BCAST == spec->pattern) {
        torus_rank_tree_bcast(builder, &tree, torus_output(0), spec->bytes, segment, TORUS_NONE);
        torus_number_phases(builder, 1);
    } else {
        torus_rank_tree_reduce_to_root(builder, &tree, segment);
    }
    torus_pace_pairs(builder, pairs_on_link, &shape);
}

/*
 * In a series of calls, a chain fills while the call before it drains. A lone call has no such
 * help, so it is let off only as many hops as Open MPI's tree spends on rendezvous.
 */
static int32_t counted_hops(const torus_coll_spec_t *spec, shape_t shape)
{
    const int32_t hops = longest_path(spec->placement, shape);
    const int32_t rounds = torus_log2_up(spec->placement->host_count);

    return CHAIN == shape && spec->bytes > torus_spec_transport(spec)->eager_limit
               ? TORUS_MAX(hops - rounds, rounds)
               : hops;
}

static double estimate(const torus_coll_spec_t *spec, shape_t shape)
{
    const torus_network_t network = torus_network_of(spec);
    const size_t cut = segment_of(&network, shape);
    const double segment = (double) TORUS_MIN(cut, spec->bytes);
    const int32_t branches = spec->placement->host_count > 2 ? (int32_t) shape : 1;
    const double host_rate = network.slowest_host_rate / branches;
    /* The last host under a switch may send both its copies over the uplink. */
    const double rate = network.slowest_rate / branches;
    /* Most of a chain's hops stay under one switch. */
    const double shortcut = CHAIN == shape ? network.latency - network.next_host_latency : 0;
    const double hop = torus_cost_hop(&network, segment, host_rate) - shortcut
                       + torus_cost_handshake(&network, segment);
    const size_t unpaced = torus_spec_is_eager(spec, spec->bytes) ? spec->bytes : spec->element;
    /* Only in a reduce do two hosts send over one link. */
    const double risk = torus_cost_unpaced(&network, branches * (double) unpaced,
                                           TORUS_REDUCE == spec->pattern ? branches : 1);

    return counted_hops(spec, shape) * hop + network.distance
           + torus_cost_stream(&network, (double) spec->bytes, cut, rate) - segment / host_rate
           + torus_cost_local_tree(&network, segment) + risk;
}

static double estimate_chain(const torus_coll_spec_t *spec)
{
    return estimate(spec, CHAIN);
}

static size_t segment_chain(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return segment_of(&network, CHAIN);
}

static void build_chain(torus_builder_t *builder)
{
    build(builder, CHAIN);
}

static double estimate_binary_tree(const torus_coll_spec_t *spec)
{
    return estimate(spec, BINARY_TREE);
}

static size_t segment_binary_tree(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    return segment_of(&network, BINARY_TREE);
}

static void build_binary_tree(torus_builder_t *builder)
{
    build(builder, BINARY_TREE);
}

#define PIPELINE(shape, pattern_)                                                                  \
    .name = #shape, .pattern = (pattern_), .is_paced = true, .estimate = estimate_##shape,         \
    .segment = segment_##shape, .build = build_##shape
#define REDUCES .reorders = true, .scratch = torus_rank_tree_reduce_scratch

const torus_algorithm_t torus_bcast_chain = {PIPELINE(chain, TORUS_BCAST)};
const torus_algorithm_t torus_bcast_binary_tree = {PIPELINE(binary_tree, TORUS_BCAST)};
const torus_algorithm_t torus_reduce_chain = {PIPELINE(chain, TORUS_REDUCE), REDUCES};
const torus_algorithm_t torus_reduce_binary_tree = {PIPELINE(binary_tree, TORUS_REDUCE), REDUCES};
