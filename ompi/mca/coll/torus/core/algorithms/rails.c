/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * `rails`, for long messages where one connection cannot fill a link. The data is cut into pieces,
 * and each goes round the ring of hosts on one of up to 32 rails. A rail has a rank on every host,
 * its holder, and any two rails use different connections, which are hashed apart.
 *
 *     host 0      host 1      host 2      host 3
 *     rank a ---> rank b ---> rank a ---> rank b        R ranks a host make R x R rails
 *
 * Within a host, a piece takes a tree below its holder, so the ranks share the work. Over parallel
 * cables, as many rails again go the other way round, since more flows hash more evenly.
 */

#include "algorithms/algorithms.h"
#include "algorithms/parts/pair_pacing.h"
#include "algorithms/parts/rank_tree.h"
#include "algorithms/parts/rings.h"
#include "model/cost.h"

#include <float.h>

/* A chain's first segments take a part of its time that is about one in this many. */
#define FILLS 16
/* One rank passes its pieces to another in turn, so a chain's vector goes in several laps. */
#define MAX_LAPS 8
#define MAX_RAILS_A_WAY (TORUS_MAX_RAILS / 2)

/* Where one flow fills the links, many take this much longer, for their credits and segments. */
#define MANY_FLOWS 1.1

typedef struct {
    torus_partial_t partial;
    int32_t rail;
    int32_t owner; /* the rank that has it first, or is to have it in the end; or TORUS_NONE */
} piece_t;

typedef struct {
    torus_builder_t *builder;
    int32_t lanes; /* the ranks of each host that hold rails */
    int32_t ways;  /* rails are dealt to them in turn */
    int32_t count;
    size_t segment;
    piece_t *pieces;
    torus_range_t *pieces_of; /* by the host on which they start or end */
} rails_t;

static int32_t lanes_of(const torus_placement_t *placement)
{
    int32_t lanes = MAX_RAILS_A_WAY;

    for (int32_t host = 0; host < placement->host_count; ++host) {
        lanes = TORUS_MIN(lanes, torus_host(placement, host)->ranks.count);
    }
    return lanes;
}

static int32_t rails_of(const torus_placement_t *placement)
{
    const int32_t lanes = lanes_of(placement);

    return torus_rail_ways(placement) * TORUS_MIN(lanes * lanes, MAX_RAILS_A_WAY);
}

/* An odd ring's last host has a lane of a third kind, since both others lie beside it. */
static int32_t holder_of(const rails_t *rails, int32_t host, int32_t rail)
{
    const torus_placement_t *placement = rails->builder->placement;
    const int32_t number = (int32_t) torus_mod(host, placement->host_count);
    const torus_range_t ranks = torus_host(placement, number)->ranks;
    const int32_t kind = 0 == number % 2 && number + 1 == placement->host_count ? 2 : number % 2;
    const int32_t even = rail / rails->ways % rails->lanes;
    const int32_t odd = even + rail / rails->ways / rails->lanes;
    const int32_t lane = (0 == kind ? even : 1 == kind ? odd : even + odd) % rails->lanes;

    return placement->rank_at[ranks.first + lane * ranks.count / rails->lanes];
}

/* From one host's number to that of the rail's next. */
static int32_t stride_of(const rails_t *rails, int32_t rail)
{
    return 0 == rail % rails->ways ? 1 : -1;
}

/* The holder so many hops further along the rail than this host. */
static int32_t holder_at(const rails_t *rails, int32_t rail, int32_t hops)
{
    return holder_of(rails, torus_own_host_number(rails->builder) + hops * stride_of(rails, rail),
                     rail);
}

static size_t segment_of(const torus_network_t *network)
{
    const torus_coll_spec_t *spec = network->spec;
    const size_t rails = (size_t) rails_of(spec->placement);
    const size_t hops = (size_t) TORUS_MAX(spec->placement->host_count - 1, 1);
    const size_t wanted = torus_runs_in_rings(spec) ? SIZE_MAX : spec->bytes / rails / hops / FILLS;

    return torus_network_segment(network, TORUS_MAX(network->min_window / rails, 1),
                                 TORUS_MAX(wanted, 2 * network->transport->packet_bytes));
}

/* elements x part / parts, with no overflow. */
static size_t scaled(size_t elements, size_t part, size_t parts)
{
    return elements / parts * part + elements % parts * part / parts;
}

/*
 * Cuts one of a way's equal chunks among its rails, by their weights. The way shows in a sum's
 * bits, so each has a fixed part of the vector, however many chunks there are.
 */
static void cut_chunk(const rails_t *rails, int32_t chunk, int32_t chunks, int32_t way,
                      int32_t owner)
{
    const torus_coll_spec_t *spec = rails->builder->spec;
    const size_t all = spec->bytes / spec->element;
    const size_t parts = (size_t) chunks * (size_t) rails->ways;
    const size_t part = (size_t) way * (size_t) chunks + (size_t) chunk;
    const size_t first = scaled(all, part, parts);
    const size_t elements = scaled(all, part + 1, parts) - first;
    const bool has_output = 0 != torus_spec_blocks(spec, rails->builder->rank, TORUS_OUTPUT);
    size_t total = 0;
    size_t before = 0;

    for (int32_t rail = way; rail < rails->count; rail += rails->ways) {
        total += torus_rail_weight(spec->rail_weights, rail);
    }
    for (int32_t rail = way; rail < rails->count; rail += rails->ways) {
        const size_t start = scaled(elements, before, total);
        const size_t through = before + torus_rail_weight(spec->rail_weights, rail);
        const size_t end = scaled(elements, through, total);
        const size_t offset = (first + start) * spec->element;
        const torus_place_t home = torus_offset(torus_output(0), offset);
        const torus_place_t own =
            TORUS_BCAST == spec->pattern ? home : torus_offset(torus_input(0), offset);

        rails->pieces[chunk * rails->count + rail] =
            (piece_t){torus_partial_of(own, has_output ? &home : NULL,
                                       (end - start) * spec->element, rails->segment),
                      rail, owner};
        before = through;
    }
}

static int32_t chunks_of(const rails_t *rails)
{
    const torus_coll_spec_t *spec = rails->builder->spec;
    const size_t laps = spec->bytes / (size_t) rails->count / rails->segment / MAX_LAPS;

    return TORUS_ALLREDUCE == spec->pattern ? spec->placement->host_count
                                            : (int32_t) torus_clamp((int64_t) laps, 1, MAX_LAPS);
}

static void cut_vector(rails_t *rails)
{
    torus_builder_t *builder = rails->builder;
    const torus_coll_spec_t *spec = builder->spec;
    const bool has_root = TORUS_ALLREDUCE != spec->pattern;
    const int32_t chunks = chunks_of(rails);

    rails->pieces = torus_borrow(builder, (size_t) chunks, (size_t) rails->count * sizeof(piece_t));
    for (int32_t chunk = 0; NULL != rails->pieces && chunk < chunks; ++chunk) {
        torus_range_t *range =
            &rails->pieces_of[has_root ? torus_host_of(spec->placement, spec->root) : chunk];

        for (int32_t way = 0; way < rails->ways; ++way) {
            cut_chunk(rails, chunk, chunks, way, has_root ? spec->root : TORUS_NONE);
        }
        range->first = has_root ? 0 : chunk * rails->count;
        range->count += rails->count;
    }
}

/* Each rank's block is one piece. */
static void take_blocks(rails_t *rails)
{
    torus_builder_t *builder = rails->builder;
    const torus_placement_t *placement = builder->placement;
    const bool gathers = TORUS_ALLGATHER == builder->spec->pattern;

    rails->pieces = torus_borrow(builder, (size_t) placement->size, sizeof(piece_t));
    for (int32_t position = 0; NULL != rails->pieces && position < placement->size; ++position) {
        const int32_t rank = placement->rank_at[position];
        const torus_place_t home = torus_output(gathers ? rank : 0);

        rails->pieces[position] =
            (piece_t){torus_partial_of(torus_input(gathers ? 0 : rank),
                                       gathers || rank == builder->rank ? &home : NULL,
                                       torus_spec_share(builder->spec, rank), rails->segment),
                      position % rails->count, rank};
    }
    for (int32_t host = 0; host < placement->host_count; ++host) {
        rails->pieces_of[host] = torus_host(placement, host)->ranks;
    }
}

/*
 * A host's operands meet in one order whoever holds the rail, and then what has come over the wire.
 * So the bits do not depend on the rails' weights.
 */
static void reduce_piece(const rails_t *rails, piece_t *piece, int32_t hops)
{
    torus_builder_t *builder = rails->builder;
    const torus_placement_t *placement = builder->placement;
    torus_rank_tree_t tree;

    torus_rank_tree_binary_of_host(builder, holder_at(rails, piece->rail, 0), &tree);
    for (int32_t i = tree.child_count - 1; i >= 0; --i) {
        const int32_t child = tree.children[i].rank;

        torus_partial_merge(builder, &piece->partial, child,
                            placement->position_of[child] < builder->position ? TORUS_ON_THE_LEFT
                                                                              : TORUS_ON_THE_RIGHT);
    }
    if (TORUS_NONE != tree.parent) {
        torus_partial_send(builder, &piece->partial, tree.parent);
        return;
    }
    if (hops > 0) {
        torus_partial_merge(builder, &piece->partial, holder_at(rails, piece->rail, -1),
                            TORUS_ON_THE_LEFT);
    }
    if (hops + 1 < placement->host_count) {
        torus_partial_send(builder, &piece->partial, holder_at(rails, piece->rail, 1));
    }
}

static void hand_to_owner(const rails_t *rails, piece_t *piece)
{
    torus_builder_t *builder = rails->builder;
    const int32_t holder = holder_at(rails, piece->rail, 0);
    const int32_t owner = TORUS_NONE == piece->owner ? holder : piece->owner;

    if (builder->rank == holder && builder->rank == owner) {
        torus_partial_store(builder, &piece->partial);
    } else if (builder->rank == holder) {
        torus_partial_send(builder, &piece->partial, owner);
    } else if (builder->rank == owner) {
        torus_partial_replace(builder, &piece->partial, holder);
    }
}

static void spread_piece(const rails_t *rails, piece_t *piece, int32_t hops)
{
    torus_builder_t *builder = rails->builder;
    const int32_t holder = holder_at(rails, piece->rail, 0);
    torus_rank_tree_t tree;

    torus_rank_tree_binary_of_host(
        builder, 0 == hops && TORUS_NONE != piece->owner ? piece->owner : holder, &tree);
    if (TORUS_NONE != tree.parent) {
        torus_partial_replace(builder, &piece->partial, tree.parent);
    } else if (hops > 0) {
        torus_partial_replace(builder, &piece->partial, holder_at(rails, piece->rail, -1));
        torus_end_rail(builder, piece->rail, piece->partial.writer);
    } else {
        torus_partial_store(builder, &piece->partial);
    }
    if (builder->rank == holder && hops + 1 < builder->placement->host_count) {
        torus_partial_send(builder, &piece->partial, holder_at(rails, piece->rail, 1));
    }
    for (int32_t i = 0; i < tree.child_count; ++i) {
        torus_partial_send(builder, &piece->partial, tree.children[i].rank);
    }
}

/* By the hops that they have made, which is the order in which they come at both ends of a hop. */
static void for_each_piece(const rails_t *rails, int32_t head_start,
                           void (*pass)(const rails_t *rails, piece_t *piece, int32_t hops))
{
    const int32_t hosts = rails->builder->placement->host_count;

    for (int32_t hops = 0; hops < hosts; ++hops) {
        for (int32_t way = 0; way < rails->ways; ++way) {
            const torus_range_t range = rails->pieces_of[torus_mod(
                torus_own_host_number(rails->builder) - (hops + head_start) * stride_of(rails, way),
                hosts)];

            for (int32_t i = range.first; i < range.first + range.count; ++i) {
                if (way == rails->pieces[i].rail % rails->ways) {
                    pass(rails, &rails->pieces[i], hops);
                }
            }
        }
    }
}

/* Its labels lie above those of the pacing. */
static void report_ends(const rails_t *rails)
{
    torus_builder_t *builder = rails->builder;
    const int32_t root = builder->spec->root;

    for (int32_t rail = 0; rail < rails->count; ++rail) {
        const int32_t last = holder_of(
            rails, torus_host_of(builder->placement, root) - stride_of(rails, rail), rail);
        const uint64_t label = (uint64_t) builder->pacing_count + (uint64_t) rail;

        if (builder->rank == last) {
            torus_after(builder, torus_credit_send(builder, root, label, 1),
                        builder->rail_ends[rail] - 1);
        } else if (builder->rank == root) {
            torus_end_rail(builder, rail, torus_credit_wait(builder, last, label, 1));
        }
    }
}

static int32_t pairs_on_link(const torus_builder_t *builder, const void *rails, int32_t link)
{
    (void) builder;
    (void) link;
    return ((const rails_t *) rails)->count;
}

static void build(torus_builder_t *builder)
{
    const torus_pattern_t pattern = builder->spec->pattern;
    const size_t hosts = (size_t) builder->placement->host_count;
    rails_t rails = {.builder = builder,
                     .lanes = lanes_of(builder->placement),
                     .ways = torus_rail_ways(builder->placement),
                     .count = rails_of(builder->placement),
                     .segment = segment_of(&builder->network),
                     .pieces_of = torus_borrow(builder, hosts, sizeof(torus_range_t))};

    if (NULL == rails.pieces_of) {
        return;
    }
    (TORUS_ALLGATHER == pattern || TORUS_REDUCE_SCATTER == pattern ? take_blocks
                                                                   : cut_vector)(&rails);
    if (NULL == rails.pieces) {
        return;
    }
    if (torus_pattern_reduces(pattern)) {
        const torus_range_t own = rails.pieces_of[torus_own_host_number(builder)];

        for_each_piece(&rails, 1, reduce_piece);
        for (int32_t i = own.first; i < own.first + own.count; ++i) {
            hand_to_owner(&rails, &rails.pieces[i]);
        }
    }
    if (TORUS_REDUCE != pattern && TORUS_REDUCE_SCATTER != pattern) {
        for_each_piece(&rails, 0, spread_piece);
    }
    torus_pace_pairs(builder, pairs_on_link, &rails);
    if (NULL != builder->spec->rail_weights && 0 != builder->spec->rail_weights->reports_ends) {
        report_ends(&rails);
    }
}

/* What so many equal flows get of the slowest link. They crowd one cable more than the others. */
static double rate_of(const torus_placement_t *placement, int32_t flows)
{
    double slowest = DBL_MAX;

    for (int32_t i = 1; i < placement->node_count; i = torus_next_unlike(placement, i)) {
        const torus_node_t *node = &placement->nodes[i];
        const double crowding = 1.25 + 2.0 * (node->cables - 1) / flows;

        slowest = TORUS_MIN(slowest, node->rate / TORUS_MIN(crowding, node->cables));
    }
    return slowest;
}

/* A call as one host's link sees it. */
typedef struct {
    double bytes;
    double pieces;
    int32_t hops; /* of one piece */
} passage_t;

static passage_t passage_of(const torus_coll_spec_t *spec)
{
    const torus_placement_t *placement = spec->placement;
    const int32_t hops = placement->host_count - 1;
    const double others = (double) hops / placement->host_count;

    if (TORUS_ALLREDUCE == spec->pattern) {
        return (passage_t){2 * others * (double) spec->bytes, 2.0 * hops * rails_of(placement),
                           2 * hops};
    }
    if (torus_runs_in_rings(spec)) {
        return (passage_t){others * (double) torus_spec_total(spec), others * placement->size,
                           hops};
    }
    return (passage_t){(double) spec->bytes, rails_of(placement), hops};
}

/* The holders share the work of the messages. A chain's rails all fill it at once. */
static double estimate(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);
    const torus_transport_t *transport = network.transport;
    const passage_t passage = passage_of(spec);
    const int32_t rails = rails_of(spec->placement);
    const double rate = rate_of(spec->placement, rails);
    const double piece = TORUS_MAX(passage.bytes / passage.pieces, (double) spec->element);
    const double segment = TORUS_MIN((double) segment_of(&network), piece);
    const double messages = TORUS_MAX(passage.bytes / segment, 1);
    const double stream = (passage.bytes + messages * transport->header_bytes) / rate
                          + messages * transport->overhead / lanes_of(spec->placement);
    const double hop = torus_cost_hop(&network, segment, network.slowest_rate)
                       + torus_rings_wariness(&network)
                       + (torus_runs_in_rings(spec) ? 0 : (rails - 1) * segment / rate);
    const size_t unpaced = torus_spec_is_eager(spec, spec->bytes) ? spec->bytes : spec->element;

    /* What one message can carry gains nothing from more connections, which take long to open. */
    const double opening =
        passage.bytes <= (double) transport->eager_limit ? transport->round_trip * rails : 0;

    return MANY_FLOWS * (stream + (passage.hops + 1) * hop) + network.distance + opening
           + passage.pieces * torus_cost_local_tree(&network, 0)
           + torus_cost_unpaced(&network, (double) unpaced, rails);
}

static size_t segment(const torus_coll_spec_t *spec)
{
    const torus_network_t network = torus_network_of(spec);

    return segment_of(&network);
}

#define RAILS(pattern_)                                                                            \
    .name = "rails", .pattern = (pattern_), .is_paced = true, .has_rails = true,                   \
    .applies = torus_has_shared_hosts, .estimate = estimate, .segment = segment, .build = build
#define REDUCES .reorders = true, .scratch = torus_rank_tree_reduce_scratch

const torus_algorithm_t torus_allgather_rails = {RAILS(TORUS_ALLGATHER)};
const torus_algorithm_t torus_bcast_rails = {RAILS(TORUS_BCAST)};
const torus_algorithm_t torus_allreduce_rails = {RAILS(TORUS_ALLREDUCE), REDUCES};
const torus_algorithm_t torus_reduce_rails = {RAILS(TORUS_REDUCE), REDUCES};
const torus_algorithm_t torus_reduce_scatter_rails = {RAILS(TORUS_REDUCE_SCATTER), REDUCES};
