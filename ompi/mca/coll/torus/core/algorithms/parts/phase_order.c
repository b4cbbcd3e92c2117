/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * After the construction of Faraj, Yuan and Patarasuk; docs/algorithms.md has an example.
 *
 * The tree is cut at its centre into groups 0, 1, ..., largest first. Group i sends to group j for
 * one stretch of n(i) n(j) phases, so that in any phase a group has at most one sender and one
 * receiver. Group 0 always has both, which is why no order is shorter. A message within a group
 * goes from the phase's receiver to its sender, the one way that is in nobody's way.
 *
 * Every link lies within one group, and all patterns are rotations, so the flows that have crossed
 * a link by some phase can be counted without listing them.
 */

#include "algorithms/parts/phase_order.h"

#include <stdlib.h>

#include "algorithms/parts/arcs.h"

typedef struct {
    torus_order_t order;
    int64_t phases;
    int32_t group_count;
    torus_range_t *groups; /* arcs of positions */
    int64_t *ranks_before; /* by group, with one more for the total */
    int32_t *group_at;     /* by position */
    int32_t *group_of_nth; /* by a rank's number when they are counted group by group */
    int64_t *periods; /* by group: the phases after which its pairs with group 0 would repeat */
} timetable_t;

/* The phases in which one group sends to another. */
typedef struct {
    int32_t from;
    int32_t to;
    int64_t start;
    int64_t length;
    int64_t earlier_partners; /* ranks in the groups that came before */
} stretch_t;

/* One link, as the part of a group that lies behind it. */
typedef struct {
    int32_t group;
    int32_t group_size;
    torus_range_t part; /* counted from the group's first rank */
    bool outward;
} side_t;

static int32_t size_of(const timetable_t *table, int32_t group)
{
    return table->groups[group].count;
}

static inline stretch_t stretch_of(const timetable_t *table, int32_t from, int32_t to)
{
    const int64_t *before = table->ranks_before;
    int64_t start = to > from
                        ? size_of(table, from) * (before[to] - before[from + 1])
                        : table->phases - size_of(table, to) * (before[from + 1] - before[to + 1]);

    return (stretch_t){from, to, start, (int64_t) size_of(table, from) * size_of(table, to),
                       torus_mod(before[to] - before[from + 1], table->order.members)};
}

/* A group sends to the groups after it in turn, and hears from those before it in turn. */
static inline stretch_t nth_stretch(const timetable_t *table, int32_t group, bool outward,
                                    int32_t n)
{
    int32_t partner = (int32_t) torus_mod(outward ? group + n : group - n, table->group_count);
    return outward ? stretch_of(table, group, partner) : stretch_of(table, partner, group);
}

/* The group's last stretch that starts by this phase. Its first starts at phase 0, or later. */
static inline stretch_t stretch_at(const timetable_t *table, int32_t group, bool outward,
                                   int64_t phase)
{
    /* This guess is right if the groups have equal sizes. */
    const int32_t guess =
        1 + (int32_t) torus_quotient(phase, (int64_t) size_of(table, 0) * size_of(table, 0));
    int32_t low = 1;

    if (guess < table->group_count) {
        const stretch_t stretch = nth_stretch(table, group, outward, guess);

        if (stretch.start <= phase && phase < stretch.start + stretch.length) {
            return stretch;
        }
    }
    for (int32_t high = table->group_count - 1; low < high;) {
        int32_t middle = (low + high + 1) / 2;
        if (nth_stretch(table, group, outward, middle).start <= phase) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return nth_stretch(table, group, outward, low);
}

static int64_t least_common_multiple(int64_t a, int64_t b)
{
    if (a <= 0 || b <= 0) {
        __builtin_unreachable();
    }
    int64_t divisor = a;

    for (int64_t rest = b; 0 != rest;) {
        int64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return a / divisor * b;
}

/* Group 0 rotates its senders, and slips by one whenever a pair would repeat. The other groups
 * let each sender serve all receivers. */
static inline int64_t sender_in(const timetable_t *table, stretch_t stretch, int64_t phase)
{
    const int64_t step = phase - stretch.start;
    const int64_t senders = size_of(table, stretch.from);
    const int64_t receivers = size_of(table, stretch.to);

    if (0 != stretch.from) {
        return torus_quotient(step, receivers);
    }
    return torus_remainder(step + torus_quotient(step, table->periods[stretch.to]), senders);
}

static int64_t first_group_sender(const timetable_t *table, int64_t phase)
{
    return sender_in(table, stretch_at(table, 0, true, phase), phase);
}

/* Group 0's receiver is ahead of its sender by one more in each rotation, which gives it each of
 * its own pairs once. */
static inline int64_t receiver_in(const timetable_t *table, int32_t group, int64_t phase)
{
    const int64_t size = size_of(table, group);

    if (0 != group) {
        return torus_mod(-torus_remainder(table->phases - phase, size), size);
    }
    return torus_remainder(first_group_sender(table, phase) + torus_quotient(phase, size) + 1,
                           size);
}

static inline bool is_within_group(const timetable_t *table, torus_range_t arc)
{
    const torus_range_t group = table->groups[table->group_at[arc.first]];
    return torus_mod(arc.first - group.first, table->order.members) + arc.count <= group.count;
}

/* Size does not tell the sides apart: a group may hold exactly half of the ranks. */
static inline side_t side_of(const timetable_t *table, torus_range_t senders)
{
    const int32_t members = table->order.members;
    const bool outward = is_within_group(table, senders);
    const torus_range_t arc = outward ? senders : torus_arc_rest(members, senders);
    const int32_t group = table->group_at[arc.first];

    return (side_t){group, size_of(table, group),
                    torus_arc(members, arc.first - table->groups[group].first, arc.count), outward};
}

/* The flows between the side and other groups before this phase. */
static int64_t far_flows_before(const timetable_t *table, side_t side, int64_t phase)
{
    const stretch_t stretch = stretch_at(table, side.group, side.outward, phase);
    const int64_t steps = torus_clamp(phase - stretch.start, 0, stretch.length);
    const int64_t size = side.group_size;
    int64_t flows = stretch.earlier_partners * side.part.count;

    if (side.outward && 0 != side.group) {
        int64_t hold = size_of(table, stretch.to);
        return flows + torus_clamp(steps - side.part.first * hold, 0, side.part.count * hold);
    }
    const int64_t rotations = torus_quotient(steps, size);
    const int64_t rest = steps - rotations * size;

    flows += rotations * side.part.count;
    if (0 != rest) {
        int64_t rotation = stretch.start + steps - rest;
        int64_t first = side.outward ? sender_in(table, stretch, rotation)
                                     : receiver_in(table, side.group, rotation);
        flows +=
            torus_arc_overlap(side.group_size, side.part, torus_arc(side.group_size, first, rest));
    }
    return flows;
}

static torus_range_t receiving_part(side_t side)
{
    return side.outward ? torus_arc_rest(side.group_size, side.part) : side.part;
}

/* Group 0's own flows fill its first rotations; in the k-th, each goes k places back. */
static int64_t first_group_flows_before(const timetable_t *table, side_t side, int64_t phase)
{
    const int32_t size = side.group_size;
    const int64_t steps = TORUS_MIN(phase, (int64_t) size * (size - 1));
    const int64_t rotations = torus_quotient(steps, size);
    const int64_t rest = steps - rotations * size;
    int64_t flows = torus_arc_leavers_up_to(size, side.part, rotations);

    if (0 != rest) {
        torus_range_t served = torus_arc(size, first_group_sender(table, rotations * size), rest);
        flows += torus_arc_overlap(size, served,
                                   torus_arc_leavers(size, receiving_part(side), rotations + 1));
    }
    return flows;
}

/*
 * The flows within any other group run while it sends to the group before it. Each sender first
 * receives from all other ranks of its group.
 */
static int64_t other_group_flows_before(const timetable_t *table, side_t side, int64_t phase)
{
    const int32_t size = side.group_size;
    const stretch_t stretch = stretch_of(table, side.group, side.group - 1);
    const int64_t steps = torus_clamp(phase - stretch.start, 0, stretch.length);
    const int64_t hold = size_of(table, stretch.to);
    const int64_t served = torus_quotient(steps, hold);
    const int64_t rest = steps - served * hold;
    const torus_range_t receivers = receiving_part(side);
    const torus_range_t senders = torus_arc_rest(size, receivers);
    int64_t flows = torus_arc_overlap(size, receivers, torus_arc(size, 0, served)) * senders.count;

    if (torus_arc_has(size, receivers, served)) {
        int64_t first = receiver_in(table, side.group, stretch.start + steps - rest);
        flows += torus_arc_overlap(size, senders, torus_arc(size, first, TORUS_MIN(rest, size)));
    }
    return flows;
}

/* A group's own flows mix with the others from this phase on, up to mixed_end(). */
static int64_t mixed_start(const timetable_t *table, int32_t group)
{
    return 0 == group ? 0
                      : table->phases - (int64_t) size_of(table, group) * size_of(table, group - 1);
}

static int64_t mixed_end(const timetable_t *table, int32_t group)
{
    return 0 == group ? (int64_t) size_of(table, 0) * (size_of(table, 0) - 1) : table->phases;
}

static int64_t flows_before(const timetable_t *table, side_t side, int64_t phase)
{
    int64_t flows = far_flows_before(table, side, phase);

    if (side.part.count == side.group_size || phase <= mixed_start(table, side.group)) {
        return flows;
    }
    return flows
           + (0 == side.group ? first_group_flows_before(table, side, phase)
                              : other_group_flows_before(table, side, phase));
}

static int64_t index_of(const torus_order_t *order, torus_range_t senders, torus_flow_t flow)
{
    const timetable_t *table = (const timetable_t *) order;
    return flows_before(table, side_of(table, senders), flow.turn);
}

static inline torus_flow_t flow_between(const timetable_t *table, int32_t from_group, int64_t from,
                                        int32_t to_group, int64_t to, int64_t phase)
{
    const int32_t members = table->order.members;

    return (torus_flow_t){(int32_t) torus_mod(table->groups[from_group].first + from, members),
                          (int32_t) torus_mod(table->groups[to_group].first + to, members), phase};
}

/* The flow that crosses the link in a phase in which one does. */
static torus_flow_t flow_in(const timetable_t *table, side_t side, int64_t phase)
{
    const stretch_t stretch = stretch_at(table, side.group, side.outward, phase);

    if (stretch.start <= phase && phase < stretch.start + stretch.length) {
        int64_t from = sender_in(table, stretch, phase);
        int64_t to = receiver_in(table, stretch.to, phase);
        if (torus_arc_has(side.group_size, side.part, side.outward ? from : to)) {
            return flow_between(table, stretch.from, from, stretch.to, to, phase);
        }
    }
    return flow_between(table, side.group, receiver_in(table, side.group, phase), side.group,
                        sender_in(table, stretch_at(table, side.group, true, phase), phase), phase);
}

/* The inverse of far_flows_before(). */
static int64_t far_phase(const timetable_t *table, side_t side, int64_t index, stretch_t *stretch)
{
    const int64_t *before = &table->ranks_before[side.group];
    const int64_t partners = torus_quotient(index, side.part.count);
    const int32_t partner = table->group_of_nth[torus_mod(
        side.outward ? before[1] + partners : before[0] - 1 - partners, table->order.members)];

    *stretch = side.outward ? stretch_of(table, side.group, partner)
                            : stretch_of(table, partner, side.group);
    if (side.outward && 0 != side.group) {
        return stretch->start + (int64_t) side.part.first * size_of(table, partner) + index
               - stretch->earlier_partners * side.part.count;
    }
    const int64_t rotation =
        stretch->start + (partners - stretch->earlier_partners) * side.group_size;
    const int64_t first = side.outward ? sender_in(table, *stretch, rotation)
                                       : receiver_in(table, side.group, rotation);
    const int64_t to_part = torus_mod(side.part.first - first, side.group_size);
    /* A rotation that starts within the part serves these first, and the others last. */
    const int64_t early = TORUS_MAX(to_part + side.part.count - side.group_size, 0);
    const int64_t nth = index - partners * side.part.count;

    return rotation + (nth < early ? nth : to_part + nth - early);
}

static torus_flow_t search_mixed(const timetable_t *table, side_t side, int64_t index)
{
    int64_t low = mixed_start(table, side.group);

    for (int64_t high = mixed_end(table, side.group) - 1; low < high;) {
        const int64_t middle = (low + high) / 2;
        const int64_t spare = flows_before(table, side, middle + 1) - 1 - index;

        /* A link carries at most one flow a phase. */
        if (spare >= 0) {
            high = middle - spare;
        } else {
            low = middle - spare;
        }
    }
    return flow_in(table, side, low);
}

/* Outside the mixed phases, either none of the group's own flows has crossed yet, or all have. */
static torus_flow_t flow_at(const torus_order_t *order, torus_range_t senders, int64_t index)
{
    const timetable_t *table = (const timetable_t *) order;
    const side_t side = side_of(table, senders);
    const int64_t own = (int64_t) side.part.count * (side.group_size - side.part.count);
    const int64_t far = 0 == side.group ? index - own : index;

    if (0 <= far && far < (int64_t) side.part.count * (order->members - side.group_size)) {
        stretch_t stretch;
        const int64_t phase = far_phase(table, side, far, &stretch);

        if (0 == own || phase < mixed_start(table, side.group)
            || phase >= mixed_end(table, side.group)) {
            return flow_between(table, stretch.from, sender_in(table, stretch, phase), stretch.to,
                                receiver_in(table, stretch.to, phase), phase);
        }
    }
    return search_mixed(table, side, index);
}

/* The deepest node that has more than half of the ranks. */
static const torus_node_t *find_centre(const torus_placement_t *placement)
{
    const torus_node_t *centre = placement->nodes;

    for (int32_t i = 1; i < placement->node_count; ++i) {
        if (2 * placement->nodes[i].ranks.count > placement->size) {
            centre = &placement->nodes[i];
        }
    }
    return centre;
}

static void cut_at_centre(timetable_t *table, const torus_placement_t *placement)
{
    const torus_node_t *centre = find_centre(placement);

    for (int32_t i = 0; centre->is_host && i < centre->ranks.count; ++i) {
        table->groups[table->group_count++] = (torus_range_t){centre->ranks.first + i, 1};
    }
    for (int32_t child = (int32_t) (centre - placement->nodes) + 1; child < centre->end;
         child = placement->nodes[child].end) {
        table->groups[table->group_count++] = placement->nodes[child].ranks;
    }
    if (centre->ranks.count < placement->size) {
        table->groups[table->group_count++] = torus_arc_rest(placement->size, centre->ranks);
    }
}

static int compare_groups(const void *left, const void *right)
{
    const torus_range_t *a = left;
    const torus_range_t *b = right;

    return a->count != b->count ? b->count - a->count : a->first - b->first;
}

const torus_order_t *torus_phase_order(torus_builder_t *builder)
{
    const int32_t size = builder->placement->size;
    timetable_t *table = torus_borrow(builder, 1, sizeof(*table));

    if (NULL == table) {
        return NULL;
    }
    table->order = (torus_order_t){size, true, index_of, flow_at, NULL};
    table->groups = torus_borrow(builder, (size_t) size, sizeof(*table->groups));
    table->ranks_before = torus_borrow(builder, (size_t) size + 1, sizeof(int64_t));
    table->group_at = torus_borrow(builder, (size_t) size, sizeof(int32_t));
    table->group_of_nth = torus_borrow(builder, (size_t) size, sizeof(int32_t));
    table->periods = torus_borrow(builder, (size_t) size, sizeof(int64_t));
    if (TORUS_OK != builder->status) {
        return NULL;
    }
    cut_at_centre(table, builder->placement);
    qsort(table->groups, (size_t) table->group_count, sizeof(*table->groups), compare_groups);
    for (int32_t group = 0; group < table->group_count; ++group) {
        table->ranks_before[group + 1] = table->ranks_before[group] + size_of(table, group);
        table->periods[group] = least_common_multiple(size_of(table, 0), size_of(table, group));
        for (int32_t i = 0; i < size_of(table, group); ++i) {
            table->group_of_nth[table->ranks_before[group] + i] = group;
            table->group_at[(table->groups[group].first + i) % size] = group;
        }
    }
    table->phases = (int64_t) size_of(table, 0) * (size - size_of(table, 0));
    return &table->order;
}
