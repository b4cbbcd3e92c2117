/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/bin_packing.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "topology/identical_hosts.h"

#define MAX_LANES 64
#define MIN_LANE_WINDOW 4096

/* Time is cut into ticks: this many for each message on the busiest lane, on average. */
#define TICKS_A_MESSAGE 16

/* The ticks from start to below end. */
typedef struct {
    int64_t start;
    int64_t end;
} spell_t;

typedef struct {
    double load; /* seconds */
    int32_t users;
    torus_range_t turns; /* in the packing's turns */
    int32_t spell_count;
    spell_t *busy;  /* in order, with a gap between any two */
    int64_t slots;  /* segments so far */
    int64_t window; /* in segments, or 0 if nothing can queue */
} lane_t;

/* One message on one lane. */
typedef struct {
    int32_t lane;
    int32_t turn;
} hop_t;

/* The same, in the lane's order. */
typedef struct {
    int32_t transfer;
    uint32_t segments;
    int64_t slot; /* of its first segment */
} turn_t;

typedef struct {
    torus_range_t hops;
    uint32_t segments;
    double seconds;
    int64_t tick;
} entry_t;

typedef struct {
    int64_t key;
    int32_t transfer;
} ranking_t;

struct torus_packing {
    torus_builder_t *builder;
    const torus_transfer_t *transfers;
    int32_t count;
    entry_t *entries;
    ranking_t *ranking;
    hop_t *hops;
    turn_t *turns; /* lane by lane */
    lane_t *lanes;
    int32_t *first_lane; /* by link, with one more for the total */
};

static int32_t lanes_of(const torus_network_t *network, int32_t link)
{
    const torus_node_t *node = torus_link_node(network->spec->placement, link);
    int64_t by_rate = (int64_t) (node->rate / network->slowest_host_rate + 0.5);
    size_t by_window = torus_network_window(network, link) / MIN_LANE_WINDOW;
    int64_t most = (int64_t) TORUS_MIN(by_window, MAX_LANES);

    return (int32_t) torus_clamp(by_rate, 1, TORUS_MAX(most, 1));
}

static size_t lane_window(const torus_network_t *network, int32_t link, size_t divisor)
{
    size_t window =
        torus_network_window(network, link) / divisor / (size_t) lanes_of(network, link);
    return TORUS_MAX(window, 1);
}

size_t torus_packing_segment(const torus_network_t *network, size_t divisor)
{
    size_t least = SIZE_MAX;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(network->spec->placement);
         link = torus_next_unlike_link(network->spec->placement, link)) {
        size_t window = lane_window(network, link, divisor);
        least = TORUS_MIN(least, window);
    }
    return torus_network_segment(network, least, SIZE_MAX);
}

size_t torus_even_segment(size_t length, size_t largest_segment)
{
    return 0 == length ? 1 : torus_divide_up(length, torus_divide_up(length, largest_segment));
}

static int compare_rankings(const void *left, const void *right)
{
    const ranking_t *a = left;
    const ranking_t *b = right;

    return a->key != b->key ? torus_compare(a->key, b->key) : a->transfer - b->transfer;
}

static void sort_ranking(torus_packing_t *packing)
{
    qsort(packing->ranking, (size_t) packing->count, sizeof(ranking_t), compare_rankings);
}

static int32_t lane_count(const torus_packing_t *packing)
{
    return packing->first_lane[torus_link_count(packing->builder->placement)];
}

static bool make_lanes(torus_packing_t *packing, size_t slot_bytes, size_t divisor)
{
    torus_builder_t *builder = packing->builder;
    const int32_t links = torus_link_count(builder->placement);

    for (int32_t link = TORUS_FIRST_LINK; link < links; ++link) {
        packing->first_lane[link + 1] =
            packing->first_lane[link] + lanes_of(&builder->network, link);
    }
    packing->lanes = torus_borrow(builder, (size_t) lane_count(packing), sizeof(lane_t));
    for (int32_t link = TORUS_FIRST_LINK; NULL != packing->lanes && link < links; ++link) {
        int64_t window = torus_network_slots(
            &builder->network, lane_window(&builder->network, link, divisor), slot_bytes);

        for (int32_t i = packing->first_lane[link]; i < packing->first_lane[link + 1]; ++i) {
            packing->lanes[i].window = torus_link_queues(builder->placement, link) ? window : 0;
        }
    }
    return NULL != packing->lanes;
}

/* Gives the message the least loaded lane of each of its links. */
static void choose_lanes(torus_packing_t *packing, int32_t index, int32_t *hop_count)
{
    const torus_transfer_t *transfer = &packing->transfers[index];
    const torus_builder_t *builder = packing->builder;
    entry_t *entry = &packing->entries[index];
    int32_t links[TORUS_MAX_ROUTE];
    double rate = builder->network.slowest_host_rate;

    entry->hops = (torus_range_t){
        *hop_count, torus_route(builder->placement, transfer->from, transfer->to, links)};
    for (int32_t i = 0; i < entry->hops.count; ++i) {
        rate = TORUS_MIN(rate, torus_link_node(builder->placement, links[i])->rate);
    }
    entry->seconds = (double) transfer->bytes / rate;
    for (int32_t i = 0; i < entry->hops.count; ++i) {
        int32_t best = packing->first_lane[links[i]];

        for (int32_t lane = best + 1; lane < packing->first_lane[links[i] + 1]; ++lane) {
            best = packing->lanes[lane].load < packing->lanes[best].load ? lane : best;
        }
        packing->lanes[best].load += entry->seconds;
        ++packing->lanes[best].users;
        packing->hops[(*hop_count)++] = (hop_t){best, TORUS_NONE};
    }
}

/* Shares out room for one spell and one turn a hop. */
static bool make_room(torus_packing_t *packing, int32_t hop_count)
{
    spell_t *spells = torus_borrow(packing->builder, (size_t) hop_count, sizeof(spell_t));

    packing->turns = torus_borrow(packing->builder, (size_t) hop_count, sizeof(turn_t));
    if (NULL == packing->turns) {
        return false;
    }
    for (int32_t i = 0, first = 0; i < lane_count(packing); first += packing->lanes[i++].users) {
        packing->lanes[i].busy = &spells[first];
        packing->lanes[i].turns.first = first;
    }
    return true;
}

/* The first spell from `low` on that ends after this tick. It is mostly one of the next few. */
static int32_t spell_after(const lane_t *lane, int32_t low, int64_t tick)
{
    int32_t high = low;

    for (int32_t stride = 1; high < lane->spell_count && lane->busy[high].end <= tick;
         stride *= 2) {
        low = high + 1;
        high += stride;
    }
    for (high = TORUS_MIN(high, lane->spell_count); low < high;) {
        const int32_t middle = low + (high - low) / 2;

        if (lane->busy[middle].end <= tick) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The first run of `ticks` in which all of the message's lanes are free, and their next spells. */
static int64_t first_gap(const torus_packing_t *packing, const entry_t *entry, int64_t ticks,
                         int32_t next[TORUS_MAX_ROUTE])
{
    const hop_t *hops = &packing->hops[entry->hops.first];
    const int32_t count = entry->hops.count;
    int64_t start = 0;

    memset(next, 0, (size_t) count * sizeof(*next));
    for (int32_t i = 0, free_lanes = 0; free_lanes < count; i = i + 1 < count ? i + 1 : 0) {
        const lane_t *lane = &packing->lanes[hops[i].lane];
        int32_t spell = spell_after(lane, next[i], start);

        for (; spell < lane->spell_count && lane->busy[spell].start < start + ticks; ++spell) {
            start = lane->busy[spell].end;
            free_lanes = 0;
        }
        next[i] = spell;
        ++free_lanes;
    }
    return start;
}

/* Adds a spell before the one numbered `next`, and merges it with any that it touches. */
static void occupy(lane_t *lane, int32_t next, spell_t spell)
{
    int32_t first = next;

    if (first > 0 && lane->busy[first - 1].end == spell.start) {
        spell.start = lane->busy[--first].start;
    }
    if (next < lane->spell_count && lane->busy[next].start == spell.end) {
        spell.end = lane->busy[next++].end;
    }
    if (first + 1 != next) {
        memmove(&lane->busy[first + 1], &lane->busy[next],
                (size_t) (lane->spell_count - next) * sizeof(spell));
    }
    lane->busy[first] = spell;
    lane->spell_count += first + 1 - next;
}

/* First fit. What finds no room in twice the busiest lane's time goes after all else, in turn. */
static void choose_ticks(torus_packing_t *packing)
{
    double load = 0;
    int64_t users = 1;

    for (int32_t i = 0; i < lane_count(packing); ++i) {
        load = TORUS_MAX(load, packing->lanes[i].load);
        users = TORUS_MAX(users, packing->lanes[i].users);
    }
    const int64_t horizon = (users * 2 * (TICKS_A_MESSAGE + 1) / 64 + 1) * 64;
    const double tick = load / (double) (TICKS_A_MESSAGE * users);
    int64_t overflow = horizon;

    for (int32_t i = 0; i < packing->count; ++i) {
        entry_t *entry = &packing->entries[packing->ranking[i].transfer];
        int64_t ticks = (int64_t) (entry->seconds / tick + 0.5);
        int32_t next[TORUS_MAX_ROUTE];

        ticks = TORUS_MAX(ticks, 1);
        entry->tick = first_gap(packing, entry, ticks, next);
        if (entry->tick + ticks <= horizon) {
            for (int32_t hop = 0; hop < entry->hops.count; ++hop) {
                occupy(&packing->lanes[packing->hops[entry->hops.first + hop].lane], next[hop],
                       (spell_t){entry->tick, entry->tick + ticks});
            }
        } else {
            entry->tick = overflow++;
        }
        packing->ranking[i].key = entry->tick;
    }
}

static void join_lanes(torus_packing_t *packing, int32_t transfer)
{
    const entry_t *entry = &packing->entries[transfer];

    for (int32_t i = entry->hops.first; i < entry->hops.first + entry->hops.count; ++i) {
        hop_t *hop = &packing->hops[i];
        lane_t *lane = &packing->lanes[hop->lane];

        hop->turn = lane->turns.first + lane->turns.count++;
        packing->turns[hop->turn] = (turn_t){transfer, entry->segments, lane->slots};
        lane->slots += entry->segments;
    }
}

static void rank_by_size(torus_packing_t *packing, size_t largest_segment, size_t *slot_bytes)
{
    for (int32_t i = 0; i < packing->count; ++i) {
        const size_t bytes = packing->transfers[i].bytes;
        const size_t segment = torus_even_segment(bytes, largest_segment);

        packing->entries[i].segments = (uint32_t) torus_divide_up(bytes, largest_segment);
        packing->ranking[i] = (ranking_t){-(int64_t) bytes, i};
        *slot_bytes = TORUS_MAX(*slot_bytes, segment);
    }
    sort_ranking(packing);
}

torus_packing_t *torus_pack(torus_builder_t *builder, const torus_transfer_t *transfers,
                            int32_t count, size_t largest_segment, size_t divisor)
{
    const size_t links = (size_t) torus_link_count(builder->placement);
    const size_t most_hops = (size_t) count * 2 * (size_t) builder->network.depth;
    torus_packing_t *packing = torus_borrow(builder, 1, sizeof(*packing));
    size_t slot_bytes = 1;
    int32_t hop_count = 0;

    if (NULL == packing) {
        return NULL;
    }
    *packing =
        (torus_packing_t){.builder = builder,
                          .transfers = transfers,
                          .count = count,
                          .entries = torus_borrow(builder, (size_t) count, sizeof(entry_t)),
                          .ranking = torus_borrow(builder, (size_t) count, sizeof(ranking_t)),
                          .hops = torus_borrow(builder, most_hops, sizeof(hop_t)),
                          .first_lane = torus_borrow(builder, links + 1, sizeof(int32_t))};
    if (TORUS_OK != builder->status) {
        return NULL;
    }
    rank_by_size(packing, largest_segment, &slot_bytes);
    if (!make_lanes(packing, slot_bytes, divisor)) {
        return NULL;
    }
    for (int32_t i = 0; i < count; ++i) {
        choose_lanes(packing, packing->ranking[i].transfer, &hop_count);
    }
    if (!make_room(packing, hop_count)) {
        return NULL;
    }
    choose_ticks(packing);
    sort_ranking(packing);
    for (int32_t i = 0; i < count; ++i) {
        join_lanes(packing, packing->ranking[i].transfer);
    }
    return packing;
}

int64_t torus_packing_phase(const torus_packing_t *packing, int32_t transfer)
{
    int32_t links = torus_link_count(packing->builder->placement) - TORUS_FIRST_LINK;
    return lane_count(packing) == links ? packing->entries[transfer].tick : TORUS_NO_PHASE;
}

int32_t torus_packing_previous_send(const torus_packing_t *packing, int32_t transfer)
{
    const hop_t *hop = &packing->hops[packing->entries[transfer].hops.first];

    for (int32_t turn = hop->turn - 1; turn >= packing->lanes[hop->lane].turns.first; --turn) {
        const int32_t other = packing->turns[turn].transfer;

        if (packing->transfers[other].from == packing->transfers[transfer].from) {
            return other;
        }
    }
    return TORUS_NONE;
}

static torus_message_t message_of(const torus_packing_t *packing, const turn_t *turn)
{
    const torus_transfer_t *transfer = &packing->transfers[turn->transfer];
    return (torus_message_t){transfer->from, transfer->to, turn->segments};
}

/* The lane's turn that has this slot, or the nearest to it. */
static const turn_t *turn_at(const torus_packing_t *packing, const lane_t *lane, int64_t slot)
{
    const turn_t *turn = &packing->turns[lane->turns.first];

    for (int32_t count = lane->turns.count; count > 1; count -= count / 2) {
        turn += turn[count / 2].slot <= slot ? count / 2 : 0;
    }
    return turn;
}

/* The message's segments are tied to those a window away. The nearest message comes first. */
static void visit_lane(const torus_packing_t *packing, const hop_t *hop, bool as_later,
                       torus_tie_fn_t visit, void *context)
{
    const lane_t *lane = &packing->lanes[hop->lane];
    const turn_t *own = &packing->turns[hop->turn];
    const int64_t first = own->slot + (as_later ? -lane->window : lane->window);
    const int64_t last = first + own->segments - 1;

    if (0 == lane->window || last < 0 || first >= lane->slots) {
        return;
    }
    for (const turn_t *other = turn_at(packing, lane, as_later ? last : first);;
         other += as_later ? -1 : 1) {
        const turn_t *earlier = as_later ? other : own;
        const turn_t *later = as_later ? own : other;
        const torus_link_dependency_t tie = {message_of(packing, earlier),
                                             message_of(packing, later),
                                             lane->window - (later->slot - earlier->slot)};

        visit(context, &tie, other->transfer);
        if (as_later ? other->slot <= TORUS_MAX(first, 0)
                     : other->slot + other->segments > TORUS_MIN(last, lane->slots - 1)) {
            return;
        }
    }
}

void torus_packing_dependencies(const torus_packing_t *packing, int32_t transfer, bool as_later,
                                torus_tie_fn_t visit, void *context)
{
    const torus_range_t hops = packing->entries[transfer].hops;

    for (int32_t i = 0; i < hops.count; ++i) {
        visit_lane(packing, &packing->hops[hops.first + i], as_later, visit, context);
    }
}
