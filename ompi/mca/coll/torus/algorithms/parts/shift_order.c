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

/* Then every ending of so many bits occurs once, and a number's place is its ending reversed. */
static bool has_each_ending_once(numbers_t numbers)
{
    const int32_t count = count_of(numbers);
    return 0 == (count & (count - 1)) && (0 == numbers.wrapped || 1 == count);
}

/* The low bits of a value, backwards: as many as count, which is a power of two, has zeros. */
static int32_t reversed(int32_t value, int32_t count)
{
    uint32_t bits = __builtin_bswap32((uint32_t) value);

    bits = (bits & 0x0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0fU);
    bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
    bits = (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
    return (int32_t) ((uint64_t) bits * (uint32_t) count >> 32);
}

/* A link with one member on either side has one flow in each shift. */
static bool is_lone(int32_t members, torus_range_t senders)
{
    return 1 == senders.count || members - 1 == senders.count;
}

static int64_t index_of(const torus_order_t *order, torus_range_t senders, torus_flow_t flow)
{
    const int32_t members = order->members;

    if (is_lone(members, senders)) {
        return flow.turn - 1;
    }
    numbers_t users = numbers_of(members, torus_arc_leavers(members, senders, flow.turn));
    int64_t index = torus_arc_leavers_up_to(members, senders, flow.turn - 1);
    int32_t bits = flow.from;

    for (; !has_each_ending_once(users); bits >>= 1) {
        index += (int64_t) (bits & 1) * count_of(ending_in(users, 0));
        users = ending_in(users, bits & 1);
    }
    return index + reversed(bits, count_of(users));
}

/* The shift of a link's flow. The flows in a shift rise by one each time, stay level, and fall. */
static int64_t shift_at(int32_t members, int64_t level, int64_t index)
{
    const int64_t rising = level * (level - 1) / 2;
    const int64_t from_end = level * (members - level) - 1 - index;
    const int64_t nearer = TORUS_MIN(index, from_end);
    int64_t shift = 1;

    if (nearer >= rising) {
        return level + torus_quotient(index - rising, level);
    }
    for (int64_t step = INT64_C(1) << torus_log2_up(level); step > 0; step /= 2) {
        shift += (shift + step) * (shift + step - 1) / 2 <= nearer ? step : 0;
    }
    return nearer == index ? shift : members - shift;
}

static torus_flow_t flow_at(const torus_order_t *order, torus_range_t senders, int64_t index)
{
    const int32_t members = order->members;

    if (is_lone(members, senders)) {
        const int32_t from = (int32_t) torus_mod(
            1 == senders.count ? senders.first : senders.first - 2 - index, members);
        return (torus_flow_t){from, (int32_t) torus_mod(from + index + 1, members), index + 1};
    }
    const int64_t shift =
        shift_at(members, TORUS_MIN(senders.count, members - senders.count), index);
    numbers_t users = numbers_of(members, torus_arc_leavers(members, senders, shift));
    int32_t rest = (int32_t) (index - torus_arc_leavers_up_to(members, senders, shift - 1));
    int32_t from = 0;
    int32_t bits = 0;

    for (; !has_each_ending_once(users); ++bits) {
        const int32_t even = count_of(ending_in(users, 0));
        const int32_t bit = rest >= even;

        rest -= bit * even;
        from |= bit << bits;
        users = ending_in(users, bit);
    }
    const int32_t first = 0 == users.wrapped ? users.first : 0;
    const int32_t count = count_of(users);

    from |=
        (first + (int32_t) ((uint32_t) (reversed(rest, count) - first) & (uint32_t) (count - 1)))
        << bits;
    return (torus_flow_t){from, (int32_t) torus_mod(from + shift, members), shift};
}

torus_order_t torus_shift_order(int32_t members)
{
    return (torus_order_t){.members = members, .index_of = index_of, .flow_at = flow_at};
}
