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

/* The numbers from first to below end, and those below wrapped. */
typedef struct {
    int32_t first;
    int32_t end;
    int32_t wrapped;
} numbers_t;

static numbers_t numbers_of(int32_t members, torus_range_t arc)
{
    const int32_t end = arc.first + arc.count;
    return (numbers_t){arc.first, TORUS_MIN(end, members), TORUS_MAX(end - members, 0)};
}

static int32_t count_of(numbers_t numbers)
{
    return numbers.end - numbers.first + numbers.wrapped;
}

/* Those that end in this bit, without it. */
static numbers_t ending_in(numbers_t numbers, int32_t bit)
{
    return (numbers_t){(numbers.first + 1 - bit) >> 1, (numbers.end + 1 - bit) >> 1,
                       (numbers.wrapped + 1 - bit) >> 1};
}

static int64_t index_of(const torus_order_t *order, torus_range_t senders, torus_flow_t flow)
{
    const int32_t members = order->members;
    numbers_t users = numbers_of(members, torus_arc_leavers(members, senders, flow.turn));
    int64_t index = torus_arc_leavers_up_to(members, senders, flow.turn - 1);

    for (int32_t bits = flow.from; count_of(users) > 1; bits >>= 1) {
        index += (int64_t) (bits & 1) * count_of(ending_in(users, 0));
        users = ending_in(users, bits & 1);
    }
    return index;
}

/* The shift of a link's flow. The flows in a shift rise by one each time, stay level, and fall. */
static int64_t shift_at(int32_t members, int64_t level, int64_t index)
{
    const int64_t rising = level * (level - 1) / 2;
    const int64_t from_end = level * (members - level) - 1 - index;
    const int64_t nearer = TORUS_MIN(index, from_end);
    int64_t shift = 1;

    if (nearer >= rising) {
        return level + (index - rising) / level;
    }
    for (int64_t step = INT64_C(1) << torus_log2_up(level); step > 0; step /= 2) {
        shift += (shift + step) * (shift + step - 1) / 2 <= nearer ? step : 0;
    }
    return nearer == index ? shift : members - shift;
}

static torus_flow_t flow_at(const torus_order_t *order, torus_range_t senders, int64_t index)
{
    const int32_t members = order->members;
    const int64_t shift =
        shift_at(members, TORUS_MIN(senders.count, members - senders.count), index);
    numbers_t users = numbers_of(members, torus_arc_leavers(members, senders, shift));
    int32_t rest = (int32_t) (index - torus_arc_leavers_up_to(members, senders, shift - 1));
    int32_t from = 0;
    int32_t bits = 0;

    for (; count_of(users) > 1; ++bits) {
        const int32_t even = count_of(ending_in(users, 0));
        const int32_t bit = rest >= even;

        rest -= bit * even;
        from |= bit << bits;
        users = ending_in(users, bit);
    }
    from |= (0 == users.wrapped ? users.first : 0) << bits;
    return (torus_flow_t){from, (int32_t) torus_mod(from + shift, members), shift};
}

torus_order_t torus_shift_order(int32_t members)
{
    return (torus_order_t){.members = members, .index_of = index_of, .flow_at = flow_at};
}
