/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/parts/bin_packing.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "topology/identical_hosts.h"

#define MAX_SUBLINKS 64
#define MIN_SUBLINK_WINDOW 4096

/* Time is cut into ticks: this many for each message on the busiest sublink, on average. */
#define TICKS_PER_MESSAGE 16

/* The ticks from start to below end. */
typedef struct {
    int64_t start;
    int64_t end;
} interval_t;

typedef struct {
    double load; /* seconds */
    int32_t users;
    torus_range_t turns; /* in the packing's turns */
    int32_t interval_count;
    interval_t *busy; /* in order, with a gap between any two */
    int64_t slots;    /* segments so far */
    int64_t window;   /* in segments, or 0 if nothing can queue */
} sublink_t;

/* One message on one sublink. */
typedef struct {
    int32_t sublink;
    int32_t turn;
} hop_t;

/* The same, in the sublink's order. */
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
    turn_t *turns; /* sublink by sublink */
    sublink_t *sublinks;
    int32_t *first_sublink; /* by link, with one more for the total */
};

static int32_t sublinks_of(const torus_network_t *network, int32_t link)
{
    const torus_node_t *node = torus_link_node(network->spec->placement, link);
    int64_t by_rate = (int64_t) (node->rate / network->slowest_host_rate + 0.5);
    size_t by_window = torus_network_window(network, link) / MIN_SUBLINK_WINDOW;
    int64_t maximum = (int64_t) TORUS_MIN(by_window, MAX_SUBLINKS);

    return (int32_t) torus_clamp(by_rate, 1, TORUS_MAX(maximum, 1));
}

static size_t sublink_window(const torus_network_t *network, int32_t link, size_t divisor)
{
    size_t window =
        torus_network_window(network, link) / divisor / (size_t) sublinks_of(network, link);
    return TORUS_MAX(window, 1);
}

size_t torus_packing_segment(const torus_network_t *network, size_t divisor)
{
    size_t minimum = SIZE_MAX;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(network->spec->placement);
         link = torus_next_unlike_link(network->spec->placement, link)) {
        size_t window = sublink_window(network, link, divisor);
        minimum = TORUS_MIN(minimum, window);
    }
    return torus_network_segment(network, minimum, SIZE_MAX);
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

static int32_t sublink_count(const torus_packing_t *packing)
{
    return packing->first_sublink[torus_link_count(packing->builder->placement)];
}

static bool make_sublinks(torus_packing_t *packing, size_t slot_bytes, size_t divisor)
{
    torus_builder_t *builder = packing->builder;
    const int32_t links = torus_link_count(builder->placement);

    for (int32_t link = TORUS_FIRST_LINK; link < links; ++link) {
        packing->first_sublink[link + 1] =
            packing->first_sublink[link] + sublinks_of(&builder->network, link);
    }
    packing->sublinks = torus_borrow(builder, (size_t) sublink_count(packing), sizeof(sublink_t));
    for (int32_t link = TORUS_FIRST_LINK; NULL != packing->sublinks && link < links; ++link) {
        int64_t window = torus_network_slots(
            &builder->network, sublink_window(&builder->network, link, divisor), slot_bytes);

        for (int32_t i = packing->first_sublink[link]; i < packing->first_sublink[link + 1]; ++i) {
            packing->sublinks[i].window = torus_link_queues(builder->placement, link) ? window : 0;
        }
    }
    return NULL != packing->sublinks;
}

/* Gives the message the least loaded sublink of each of its links. */
static void choose_sublinks(torus_packing_t *packing, int32_t index, int32_t *hop_count)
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
        int32_t best = packing->first_sublink[links[i]];

        for (int32_t sublink = best + 1; sublink < packing->first_sublink[links[i] + 1];
             ++sublink) {
            best = packing->sublinks[sublink].load < packing->sublinks[best].load ? sublink : best;
        }
        packing->sublinks[best].load += entry->seconds;
        ++packing->sublinks[best].users;
        packing->hops[(*hop_count)++] = (hop_t){best, TORUS_NONE};
    }
}

/* Allocates one interval and one turn for each hop, and divides them among the sublinks. */
static bool make_room(torus_packing_t *packing, int32_t hop_count)
{
    interval_t *intervals = torus_borrow(packing->builder, (size_t) hop_count, sizeof(interval_t));

    packing->turns = torus_borrow(packing->builder, (size_t) hop_count, sizeof(turn_t));
    if (NULL == packing->turns) {
        return false;
    }
    for (int32_t i = 0, first = 0; i < sublink_count(packing);
         first += packing->sublinks[i++].users) {
        packing->sublinks[i].busy = &intervals[first];
        packing->sublinks[i].turns.first = first;
    }
    return true;
}

/* The first interval from `low` on that ends after this tick. It is mostly one of the next few. */
static int32_t interval_after(const sublink_t *sublink, int32_t low, int64_t tick)
{
    int32_t high = low;

    for (int32_t stride = 1; high < sublink->interval_count && sublink->busy[high].end <= tick;
         stride *= 2) {
        low = high + 1;
        high += stride;
    }
    for (high = TORUS_MIN(high, sublink->interval_count); low < high;) {
        const int32_t middle = low + (high - low) / 2;

        if (sublink->busy[middle].end <= tick) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/*
 * The first run of `ticks` in which all of the message's sublinks are free, and their next
 * intervals.
 */
static int64_t first_gap(const torus_packing_t *packing, const entry_t *entry, int64_t ticks,
                         int32_t next[TORUS_MAX_ROUTE])
{
    const hop_t *hops = &packing->hops[entry->hops.first];
    const int32_t count = entry->hops.count;
    int64_t start = 0;

    memset(next, 0, (size_t) count * sizeof(*next));
    for (int32_t i = 0, free_sublinks = 0; free_sublinks < count; i = i + 1 < count ? i + 1 : 0) {
        const sublink_t *sublink = &packing->sublinks[hops[i].sublink];
        int32_t interval = interval_after(sublink, next[i], start);

        for (; interval < sublink->interval_count && sublink->busy[interval].start < start + ticks;
             ++interval) {
            start = sublink->busy[interval].end;
            free_sublinks = 0;
        }
        next[i] = interval;
        ++free_sublinks;
    }
    return start;
}

/* Adds an interval before the one numbered `next`, and merges it with any that it touches. */
static void occupy(sublink_t *sublink, int32_t next, interval_t interval)
{
    int32_t first = next;

    if (first > 0 && sublink->busy[first - 1].end == interval.start) {
        interval.start = sublink->busy[--first].start;
    }
    if (next < sublink->interval_count && sublink->busy[next].start == interval.end) {
        interval.end = sublink->busy[next++].end;
    }
    if (first + 1 != next) {
        memmove(&sublink->busy[first + 1], &sublink->busy[next],
                (size_t) (sublink->interval_count - next) * sizeof(interval));
    }
    sublink->busy[first] = interval;
    sublink->interval_count += first + 1 - next;
}

/* First fit. A message that does not fit in twice the busiest sublink's time goes at the end. */
static void choose_ticks(torus_packing_t *packing)
{
    double load = 0;
    int64_t users = 1;

    for (int32_t i = 0; i < sublink_count(packing); ++i) {
        load = TORUS_MAX(load, packing->sublinks[i].load);
        users = TORUS_MAX(users, packing->sublinks[i].users);
    }
    const int64_t horizon = (users * 2 * (TICKS_PER_MESSAGE + 1) / 64 + 1) * 64;
    const double tick = load / (double) (TICKS_PER_MESSAGE * users);
    int64_t overflow = horizon;

    for (int32_t i = 0; i < packing->count; ++i) {
        entry_t *entry = &packing->entries[packing->ranking[i].transfer];
        int64_t ticks = (int64_t) (entry->seconds / tick + 0.5);
        int32_t next[TORUS_MAX_ROUTE];

        ticks = TORUS_MAX(ticks, 1);
        entry->tick = first_gap(packing, entry, ticks, next);
        if (entry->tick + ticks <= horizon) {
            for (int32_t hop = 0; hop < entry->hops.count; ++hop) {
                occupy(&packing->sublinks[packing->hops[entry->hops.first + hop].sublink],
                       next[hop], (interval_t){entry->tick, entry->tick + ticks});
            }
        } else {
            entry->tick = overflow++;
        }
        packing->ranking[i].key = entry->tick;
    }
}

static void join_sublinks(torus_packing_t *packing, int32_t transfer)
{
    const entry_t *entry = &packing->entries[transfer];

    for (int32_t i = entry->hops.first; i < entry->hops.first + entry->hops.count; ++i) {
        hop_t *hop = &packing->hops[i];
        sublink_t *sublink = &packing->sublinks[hop->sublink];

        hop->turn = sublink->turns.first + sublink->turns.count++;
        packing->turns[hop->turn] = (turn_t){transfer, entry->segments, sublink->slots};
        sublink->slots += entry->segments;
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
    const size_t max_hops = (size_t) count * 2 * (size_t) builder->network.depth;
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
                          .hops = torus_borrow(builder, max_hops, sizeof(hop_t)),
                          .first_sublink = torus_borrow(builder, links + 1, sizeof(int32_t))};
    if (TORUS_OK != builder->status) {
        return NULL;
    }
    rank_by_size(packing, largest_segment, &slot_bytes);
    if (!make_sublinks(packing, slot_bytes, divisor)) {
        return NULL;
    }
    for (int32_t i = 0; i < count; ++i) {
        choose_sublinks(packing, packing->ranking[i].transfer, &hop_count);
    }
    if (!make_room(packing, hop_count)) {
        return NULL;
    }
    choose_ticks(packing);
    sort_ranking(packing);
    for (int32_t i = 0; i < count; ++i) {
        join_sublinks(packing, packing->ranking[i].transfer);
    }
    return packing;
}

int64_t torus_packing_phase(const torus_packing_t *packing, int32_t transfer)
{
    int32_t links = torus_link_count(packing->builder->placement) - TORUS_FIRST_LINK;
    return sublink_count(packing) == links ? packing->entries[transfer].tick : TORUS_NO_PHASE;
}

int32_t torus_packing_previous_send(const torus_packing_t *packing, int32_t transfer)
{
    const hop_t *hop = &packing->hops[packing->entries[transfer].hops.first];

    for (int32_t turn = hop->turn - 1; turn >= packing->sublinks[hop->sublink].turns.first;
         --turn) {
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

/* The sublink's turn that has this slot, or the nearest to it. */
static const turn_t *turn_at(const torus_packing_t *packing, const sublink_t *sublink, int64_t slot)
{
    const turn_t *turn = &packing->turns[sublink->turns.first];

    for (int32_t count = sublink->turns.count; count > 1; count -= count / 2) {
        turn += turn[count / 2].slot <= slot ? count / 2 : 0;
    }
    return turn;
}

/* Visits the messages whose segments are one window away from this one's, the nearest first. */
static void visit_sublink(const torus_packing_t *packing, const hop_t *hop, bool as_later,
                          torus_dependency_fn_t visit, void *context)
{
    const sublink_t *sublink = &packing->sublinks[hop->sublink];
    const turn_t *own = &packing->turns[hop->turn];
    const int64_t first = own->slot + (as_later ? -sublink->window : sublink->window);
    const int64_t last = first + own->segments - 1;

    if (0 == sublink->window || last < 0 || first >= sublink->slots) {
        return;
    }
    for (const turn_t *other = turn_at(packing, sublink, as_later ? last : first);;
         other += as_later ? -1 : 1) {
        const turn_t *earlier = as_later ? other : own;
        const turn_t *later = as_later ? own : other;
        const torus_link_dependency_t dependency = {
            message_of(packing, earlier), message_of(packing, later),
            sublink->window - (later->slot - earlier->slot)};

        visit(context, &dependency, other->transfer);
        if (as_later ? other->slot <= TORUS_MAX(first, 0)
                     : other->slot + other->segments > TORUS_MIN(last, sublink->slots - 1)) {
            return;
        }
    }
}

void torus_packing_dependencies(const torus_packing_t *packing, int32_t transfer, bool as_later,
                                torus_dependency_fn_t visit, void *context)
{
    const torus_range_t hops = packing->entries[transfer].hops;

    for (int32_t i = 0; i < hops.count; ++i) {
        visit_sublink(packing, &packing->hops[hops.first + i], as_later, visit, context);
    }
}
