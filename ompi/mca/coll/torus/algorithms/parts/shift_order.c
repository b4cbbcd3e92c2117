/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Within one shift, senders take turns in bit-reversed order: 0, 4, 2, 6, 1, 5, 3, 7. The users of
 * any link are an arc of senders, and that order spreads every arc evenly over the shift. In plain
 * order, each switch would wait for the last sender of the switch before it.
 *
 * A flow's turn is just its shift.
 */

#include "algorithms/parts/shift_order.h"

#include "algorithms/parts/arcs.h"

/* How many numbers below `end` end in these `bits` bits. */
static int64_t matches_below(int64_t end, int64_t ending, int32_t bits)
{
    return (end - ending + (INT64_C(1) << bits) - 1) >> bits;
}

static int64_t matches(int32_t members, torus_range_t arc, int64_t ending, int32_t bits)
{
    int64_t end = arc.first + arc.count;

    return matches_below(TORUS_MIN(end, members), ending, bits)
           - matches_below(arc.first, ending, bits)
           + (end > members ? matches_below(end - members, ending, bits) : 0);
}

static int64_t index_of(const torus_order_t *order, torus_range_t senders, torus_flow_t flow)
{
    const torus_range_t users = torus_arc_leavers(order->members, senders, flow.turn);
    int64_t index = torus_arc_leavers_up_to(order->members, senders, flow.turn - 1);

    for (int32_t bit = 0; users.count > 1 && 0 != flow.from >> bit; ++bit) {
        if (flow.from >> bit & 1) {
            index += matches(order->members, users, flow.from & ((1 << bit) - 1), bit + 1);
        }
    }
    return index;
}

static torus_flow_t flow_at(const torus_order_t *order, torus_range_t senders, int64_t index)
{
    const int32_t members = order->members;
    int64_t shift = 1;

    for (int64_t high = members - 1; shift < high;) {
        int64_t middle = (shift + high) / 2;
        if (torus_arc_leavers_up_to(members, senders, middle) > index) {
            high = middle;
        } else {
            shift = middle + 1;
        }
    }
    index -= torus_arc_leavers_up_to(members, senders, shift - 1);

    const torus_range_t users = torus_arc_leavers(members, senders, shift);
    int32_t from = 1 == users.count ? users.first : 0;
    for (int32_t bit = 0; users.count > 1 && bit < torus_log2_up(members); ++bit) {
        int64_t with_zero = matches(members, users, from, bit + 1);
        if (index >= with_zero) {
            index -= with_zero;
            from |= 1 << bit;
        }
    }
    return (torus_flow_t){from, (int32_t) ((from + shift) % members), shift};
}

torus_order_t torus_shift_order(int32_t members)
{
    return (torus_order_t){.members = members, .index_of = index_of, .flow_at = flow_at};
}
