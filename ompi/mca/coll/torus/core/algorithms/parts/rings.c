/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/rings.h"

#include "algorithms/parts/pair_pacing.h"
#include "model/cost.h"

#define MAX_LEVELS (TORUS_MAX_DEPTH + 3)

/* A host's share goes in this many segments, of at least this size. */
#define SEGMENTS_PER_SHARE 4
#define MIN_SEGMENT ((size_t) 16 << 10)

typedef enum {
    FORWARD = 1,
    MIRRORED = -1
} direction_t;

/* The closed subtrees round one position, innermost first, each larger than the one before. */
typedef struct {
    int32_t position;
    int32_t count;
    torus_range_t levels[MAX_LEVELS];
} nest_t;

typedef struct {
    torus_builder_t *builder;
    torus_closing_t closing;
    size_t segment;
    nest_t self;
    torus_partial_t *shares; /* by the position of their owner */
    int32_t *owners;         /* room for list_owners() */
} rings_t;

static bool is_closed(const torus_placement_t *placement, torus_closing_t closing,
                      const torus_node_t *node)
{
    if (node->is_host || TORUS_NONE == node->parent) {
        return true;
    }
    return TORUS_CLOSE_SLOW_SUBTREES == closing && node->hosts.count > 1
           && (node->rate < torus_host(placement, node->hosts.first)->rate
               || node->latency >= TORUS_SITE_LATENCY);
}

bool torus_has_slow_subtree(const torus_coll_spec_t *spec)
{
    for (int32_t i = 1; i < spec->placement->node_count; ++i) {
        const torus_node_t *node = &spec->placement->nodes[i];
        if (!node->is_host && is_closed(spec->placement, TORUS_CLOSE_SLOW_SUBTREES, node)) {
            return true;
        }
    }
    return false;
}

static nest_t nest_of(const rings_t *rings, int32_t position)
{
    const torus_placement_t *placement = rings->builder->placement;
    nest_t nest = {.position = position};
    int32_t inner = 1;

    for (int32_t i = placement->host_node[placement->host_at[position]]; TORUS_NONE != i;
         i = placement->nodes[i].parent) {
        const torus_node_t *node = &placement->nodes[i];
        if (node->ranks.count > inner && is_closed(placement, rings->closing, node)) {
            nest.levels[nest.count++] = node->ranks;
            inner = node->ranks.count;
        }
    }
    return nest;
}

static int32_t step_round(torus_range_t ring, int32_t position, int32_t places)
{
    return ring.first + (int32_t) torus_mod(position - ring.first + places, ring.count);
}

/* Who passes the owner's share to this position; TORUS_NONE for its own. */
static int32_t source_of(const nest_t *nest, int32_t owner, direction_t direction)
{
    for (int32_t i = 0; i < nest->count && owner != nest->position; ++i) {
        if (torus_range_has(nest->levels[i], owner)) {
            return step_round(nest->levels[i], nest->position, -direction);
        }
    }
    return TORUS_NONE;
}

/* All owners, in the order in which their shares reach this position and leave it again. */
static const int32_t *list_owners(const rings_t *rings, const nest_t *nest, direction_t direction)
{
    torus_range_t inner = {nest->position, 1};
    int32_t count = 0;

    rings->owners[count++] = nest->position;
    for (int32_t i = 0; i < nest->count; inner = nest->levels[i++]) {
        for (int32_t back = 1; back < nest->levels[i].count; ++back) {
            int32_t owner = step_round(nest->levels[i], nest->position, -direction * back);
            if (!torus_range_has(inner, owner)) {
                rings->owners[count++] = owner;
            }
        }
    }
    return rings->owners;
}

/* Finds this rank's next neighbour in one direction, from *level outwards. Each comes once. */
static bool next_neighbour(const rings_t *rings, int32_t places, int32_t *level, nest_t *neighbour)
{
    const nest_t *self = &rings->self;

    for (; *level < self->count; ++*level) {
        int32_t position = step_round(self->levels[*level], self->position, places);
        if (0 == *level
            || position != step_round(self->levels[*level - 1], self->position, places)) {
            *neighbour = nest_of(rings, position);
            ++*level;
            return true;
        }
    }
    return false;
}

typedef void (*pass_fn_t)(torus_builder_t *builder, torus_partial_t *partial, int32_t peer);

/*
 * Calls `pass` for each share that travels between this rank and its neighbours on one side, in an
 * order that both ends agree on. In the mirrored direction, a share's source is the receiver.
 */
static void for_each_pass(const rings_t *rings, direction_t direction, bool self_is_source,
                          pass_fn_t pass)
{
    const torus_placement_t *placement = rings->builder->placement;
    nest_t neighbour;

    for (int32_t level = 0;
         next_neighbour(rings, self_is_source ? direction : -direction, &level, &neighbour);) {
        const nest_t *source = self_is_source ? &rings->self : &neighbour;
        const nest_t *target = self_is_source ? &neighbour : &rings->self;
        const int32_t *owners = list_owners(rings, source, direction);

        for (int32_t i = 0; i < placement->size; ++i) {
            int32_t owner = owners[FORWARD == direction ? i : placement->size - 1 - i];
            if (source->position == source_of(target, owner, direction)) {
                pass(rings->builder, &rings->shares[owner], placement->rank_at[neighbour.position]);
            }
        }
    }
}

static void merge_from(torus_builder_t *builder, torus_partial_t *partial, int32_t peer)
{
    torus_partial_merge(builder, partial, peer, TORUS_EITHER_SIDE);
}

static void reduce_shares(const rings_t *rings)
{
    for_each_pass(rings, MIRRORED, true, merge_from);
    for_each_pass(rings, MIRRORED, false, torus_partial_send);
    torus_partial_store(rings->builder, &rings->shares[rings->self.position]);
}

static void spread_shares(const rings_t *rings)
{
    for_each_pass(rings, FORWARD, false, torus_partial_replace);
    for_each_pass(rings, FORWARD, true, torus_partial_send);
}

/* The next closed subtree from node i on, skipping over open switches. */
static int32_t next_closed(const torus_placement_t *placement, torus_closing_t closing, int32_t i,
                           int32_t end)
{
    while (i < end && !is_closed(placement, closing, &placement->nodes[i])) {
        ++i;
    }
    return i;
}

/* The ranks, or the closed subtrees, that form a closed subtree's ring. */
static int32_t members_of(const torus_placement_t *placement, torus_closing_t closing,
                          int32_t index)
{
    const torus_node_t *node = &placement->nodes[index];
    int32_t members = node->is_host ? node->ranks.count : 0;

    for (int32_t i = index + 1; (i = next_closed(placement, closing, i, node->end)) < node->end;
         i = placement->nodes[i].end) {
        ++members;
    }
    return members;
}

static size_t part_start(size_t elements, int32_t parts, int32_t part)
{
    size_t rest = elements % (size_t) parts;
    return elements / (size_t) parts * (size_t) part + TORUS_MIN(rest, (size_t) part);
}

/* The members of a ring own equal parts, whatever their ranks, so that its links carry as much. */
static void divide_vector(const rings_t *rings, int32_t index, size_t first, size_t elements)
{
    const torus_node_t *nodes = rings->builder->placement->nodes;
    const torus_node_t *node = &nodes[index];
    const size_t element = rings->builder->spec->element;
    const int32_t parts = members_of(rings->builder->placement, rings->closing, index);

    for (int32_t part = 0, i = index + 1; part < parts; ++part) {
        size_t start = part_start(elements, parts, part);
        size_t count = part_start(elements, parts, part + 1) - start;

        if (node->is_host) {
            size_t offset = (first + start) * element;
            torus_place_t home = torus_offset(torus_output(0), offset);

            rings->shares[node->ranks.first + part] = torus_partial_of(
                torus_offset(torus_input(0), offset), &home, count * element, rings->segment);
        } else {
            i = next_closed(rings->builder->placement, rings->closing, i, node->end);
            divide_vector(rings, i, first + start, count);
            i = nodes[i].end;
        }
    }
}

static void take_blocks(const rings_t *rings)
{
    const torus_builder_t *builder = rings->builder;

    for (int32_t position = 0; position < builder->placement->size; ++position) {
        const int32_t rank = builder->placement->rank_at[position];
        const bool gathers = TORUS_ALLGATHER == builder->spec->pattern;
        const torus_place_t home = torus_output(gathers ? rank : 0);

        rings->shares[position] = torus_partial_of(
            torus_input(gathers ? 0 : rank), gathers || rank == builder->rank ? &home : NULL,
            torus_spec_share(builder->spec, rank), rings->segment);
    }
}

/* Every ring that starts or ends with a subtree passes over that subtree's link. */
static int32_t pairs_on_link(const torus_builder_t *builder, const void *closing, int32_t link)
{
    const torus_node_t *nodes = builder->placement->nodes;
    const torus_node_t *node = torus_link_node(builder->placement, link);
    const bool up = TORUS_UP == torus_link_direction(link);
    int32_t rings = 1;

    for (const torus_node_t *outer = &nodes[node->parent]; TORUS_NONE != outer->parent;
         outer = &nodes[outer->parent]) {
        int32_t spare = outer->ranks.count - node->ranks.count;
        rings += spare > 0 && outer->ranks.first + (up ? spare : 0) == node->ranks.first
                 && is_closed(builder->placement, *(const torus_closing_t *) closing, outer);
    }
    return rings;
}

/* An Allgather of two ranks passes nothing on, so only a queue could make it cut its shares. */
static bool keeps_shares_whole(const torus_network_t *network)
{
    const torus_coll_spec_t *spec = network->spec;

    return TORUS_ALLGATHER == spec->pattern && 2 == spec->placement->size && !network->has_queues
           && !network->has_siblings && !torus_network_is_far(network) && 0 == spec->window
           && 0 == spec->segment;
}

static size_t all_shares(const torus_coll_spec_t *spec)
{
    return TORUS_ALLREDUCE == spec->pattern ? spec->bytes : torus_spec_total(spec);
}

/* A host can pass on a share's first segment while the others arrive, which hides a hop's latency.
 */
static size_t segment_for(const torus_network_t *network, size_t window)
{
    const int32_t hosts = network->spec->placement->host_count;
    const size_t part = all_shares(network->spec) / (size_t) hosts / SEGMENTS_PER_SHARE;
    const bool is_cut = hosts > 2 && part < torus_eager_segment(network->transport);

    return torus_network_segment(
        network, window,
        is_cut ? TORUS_MAX(part, MIN_SEGMENT) + network->transport->packet_bytes : SIZE_MAX);
}

/* Without memory, owners is NULL. */
static rings_t start_rings(torus_builder_t *builder, torus_closing_t closing,
                           torus_partial_t *shares)
{
    const size_t window = torus_pair_window(builder, pairs_on_link, &closing);
    rings_t rings = {
        .builder = builder,
        .closing = closing,
        .segment = keeps_shares_whole(&builder->network) ? TORUS_WHOLE
                                                         : segment_for(&builder->network, window),
        .shares = shares,
        .owners = torus_borrow(builder, (size_t) builder->placement->size, sizeof(int32_t))};

    rings.self = nest_of(&rings, builder->position);
    return rings;
}

void torus_rings_spread(torus_builder_t *builder, torus_closing_t closing, torus_partial_t *shares)
{
    const rings_t rings = start_rings(builder, closing, shares);

    if (NULL == rings.owners) {
        return;
    }
    for (int32_t position = 0; position < builder->placement->size; ++position) {
        shares[position].segment = rings.segment;
    }
    spread_shares(&rings);
    torus_pace_pairs(builder, pairs_on_link, &closing);
}

void torus_rings_build(torus_builder_t *builder, torus_closing_t closing)
{
    const torus_coll_spec_t *spec = builder->spec;
    const size_t size = (size_t) builder->placement->size;
    const rings_t rings =
        start_rings(builder, closing, torus_borrow(builder, size, sizeof(torus_partial_t)));

    if (NULL == rings.shares || NULL == rings.owners) {
        return;
    }
    if (TORUS_ALLREDUCE == spec->pattern) {
        divide_vector(&rings, 0, 0, spec->bytes / spec->element);
    } else {
        take_blocks(&rings);
    }
    if (TORUS_ALLGATHER != spec->pattern) {
        reduce_shares(&rings);
    }
    if (TORUS_REDUCE_SCATTER != spec->pattern) {
        spread_shares(&rings);
    }
    /* A long copy would keep the peer waiting for this rank's answer to its rendezvous. */
    if (keeps_shares_whole(&builder->network)) {
        rings.shares[builder->position].writer = rings.shares[1 - builder->position].writer;
    }
    if (TORUS_ALLGATHER == spec->pattern) {
        torus_partial_store(builder, &rings.shares[builder->position]);
    }
    if (TORUS_CLOSE_HOSTS == closing) {
        /* The one ring is contention-free as a whole. */
        torus_number_phases(builder, 0);
    }
    torus_pace_pairs(builder, pairs_on_link, &closing);
}

/* The part of all shares that crosses a node's link in one trip round the rings. */
static double crossing_part(const torus_coll_spec_t *spec, torus_closing_t closing,
                            const torus_node_t *node, int32_t outermost_members)
{
    const torus_placement_t *placement = spec->placement;
    const torus_node_t *owner = node;
    double part = 0;

    if (!is_closed(placement, closing, node)) {
        owner = torus_host(placement, node->hosts.first);
    }
    for (const torus_node_t *outer = &placement->nodes[node->parent]; TORUS_NONE != outer->parent;
         outer = &placement->nodes[outer->parent]) {
        if (is_closed(placement, closing, outer)) {
            part += outer->ranks.count - owner->ranks.count;
        }
    }
    /* In an allreduce, a ring's members own equal parts, whatever their ranks. */
    if (TORUS_ALLREDUCE == spec->pattern && 0 == part && owner == node) {
        return 1 - 1.0 / outermost_members;
    }
    return 1 + (part - owner->ranks.count) / placement->size;
}

size_t torus_rings_segment(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const size_t segment = segment_for(&network, network.min_window);
    const size_t share = torus_divide_up(all_shares(spec), (size_t) spec->placement->size);

    return TORUS_MIN(segment, TORUS_MAX(share, spec->element));
}

double torus_rings_wariness(const torus_network_t *network)
{
    const torus_pattern_t pattern = network->spec->pattern;

    return TORUS_ALLGATHER == pattern || TORUS_REDUCE_SCATTER == pattern
               ? torus_cost_wariness(network)
               : 0;
}

double torus_rings_cost(const torus_coll_spec_t *spec, torus_closing_t closing)
{
    const torus_placement_t *placement = spec->placement;
    const torus_network_t network = torus_network_of(spec);
    const size_t segment = segment_for(&network, network.min_window);
    const double bytes = (double) all_shares(spec);
    const double share = bytes / placement->size + 1;
    const double message = TORUS_MIN(share, (double) segment);
    const int32_t members = members_of(placement, closing, 0);
    const double element = (double) TORUS_MIN(spec->element, spec->bytes);
    const int32_t hops = placement->host_count - 1;
    /* However few elements there are, each goes round the ring whole, one hop after another. */
    double wire = TORUS_MIN(hops, 1) * element / network.slowest_rate
                  + TORUS_MAX(hops - 1, 0) * element / network.slowest_host_rate
                  + (placement->size - placement->host_count) * torus_cost_copy(element);

    for (int32_t i = 1; i < placement->node_count; i = torus_next_unlike(placement, i)) {
        const torus_node_t *node = &placement->nodes[i];
        double time =
            torus_cost_stream(&network, bytes * crossing_part(spec, closing, node, members),
                              (size_t) message, torus_hashed_rate(node, 1));
        wire = TORUS_MAX(wire, time);
    }
    /* While a share's first segment is on its way, its others keep the link busy. */
    const double cover = (share - message) / network.slowest_rate;
    const double stall =
        TORUS_MAX(network.next_host_latency + torus_rings_wariness(&network) - cover, 0);
    /* Most shares come back to their first host, for its ranks before their own. */
    const int32_t stalls = placement->host_count - (network.max_ranks > 1 ? 1 : 2);
    double trip = wire + network.latency + stalls * stall + network.distance
                  + (placement->size - placement->host_count) * network.transport->local_latency
                  + torus_cost_unpaced(&network, element, 1);
    return TORUS_ALLREDUCE == spec->pattern ? 2 * trip : trip;
}

/* A share comes from at most one neighbour for each level. */
size_t torus_rings_scratch(const torus_coll_spec_t *spec)
{
    return (size_t) (torus_network_of(spec).depth + 1) * all_shares(spec);
}
