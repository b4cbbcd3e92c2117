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

#include <stdlib.h>

#include "algorithms/parts/arcs.h"

/* Walking over this many shifts is still quicker than counting from the first. */
#define NEAR_SHIFTS 4

/* The numbers from first to below end, and those below wrapped. */
typedef struct {
    int32_t first;
    int32_t end;
    int32_t wrapped;
} numbers_t;

static int32_t count_of(numbers_t numbers)
{
    return numbers.end - numbers.first + numbers.wrapped;
}

/* The numbers whose lowest bit is `bit`, shifted right by one. */
static numbers_t ending_in(numbers_t numbers, int32_t bit)
{
    return (numbers_t){(numbers.first + 1 - bit) >> 1, (numbers.end + 1 - bit) >> 1,
                       (numbers.wrapped + 1 - bit) >> 1};
}

/* Among 2^k consecutive numbers, each has different low k bits. Reversed, they give its place. */
static bool is_power_of_two(int32_t count)
{
    return 0 == (count & (count - 1));
}

/* The low bits of a value, backwards: as many as count, which is a power of two, has zeros. */
static inline int32_t reversed(int32_t value, int32_t count)
{
    uint32_t bits = __builtin_bswap32((uint32_t) value);

    bits = (bits & 0x0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0fU);
    bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
    bits = (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
    return (int32_t) ((uint64_t) bits * (uint32_t) count >> 32);
}

/* A number's place among a row of them. The odd ones follow the even ones, and so on by bits. */
static inline int32_t place_in_row(torus_range_t row, int32_t number)
{
    int32_t below = number - row.first;
    int32_t above = row.count - 1 - below;
    int32_t count = row.count;
    int32_t place = 0;

    for (; !is_power_of_two(count); number >>= 1) {
        const int32_t alike = (below >>= 1) + (above >>= 1) + 1;

        place += (count - alike) & -(number & 1);
        count = alike;
    }
    return place + reversed(number, count);
}

/* The inverse. */
static inline int32_t number_in_row(torus_range_t row, int32_t place)
{
    int32_t ending = 0;
    int32_t bits = 0;

    for (; !is_power_of_two(row.count); ++bits) {
        const int32_t even = (row.count + 1 - (row.first & 1)) >> 1;
        const int32_t bit = place >= even;

        place -= even & -bit;
        ending |= bit << bits;
        row.count = even + ((row.count - 2 * even) & -bit);
        row.first = (row.first + 1 - bit) >> 1;
    }
    const uint32_t ahead = (uint32_t) (reversed(place, row.count) - row.first);
    return ending | (row.first + (int32_t) (ahead & (uint32_t) (row.count - 1))) << bits;
}

/* An arc that wraps is two rows, until so many bits are gone that one of them is empty. */
static bool is_two_rows(numbers_t numbers)
{
    return 0 != numbers.wrapped && numbers.first != numbers.end;
}

static torus_range_t row_of(numbers_t numbers)
{
    return (torus_range_t){0 == numbers.wrapped ? numbers.first : 0, count_of(numbers)};
}

static numbers_t numbers_of(int32_t members, torus_range_t arc)
{
    const int32_t end = arc.first + arc.count;
    return (numbers_t){arc.first, TORUS_MIN(end, members), TORUS_MAX(end - members, 0)};
}

static int32_t place_in_rows(int32_t members, torus_range_t users, int32_t user)
{
    numbers_t numbers = numbers_of(members, users);
    int32_t place = 0;

    for (; is_two_rows(numbers); user >>= 1) {
        place += (user & 1) * count_of(ending_in(numbers, 0));
        numbers = ending_in(numbers, user & 1);
    }
    return place + place_in_row(row_of(numbers), user);
}

static int32_t number_in_rows(int32_t members, torus_range_t users, int32_t place)
{
    numbers_t numbers = numbers_of(members, users);
    int32_t ending = 0;
    int32_t bits = 0;

    for (; is_two_rows(numbers); ++bits) {
        const int32_t even = count_of(ending_in(numbers, 0));
        const int32_t bit = place >= even;

        place -= bit * even;
        ending |= bit << bits;
        numbers = ending_in(numbers, bit);
    }
    return ending | number_in_row(row_of(numbers), place) << bits;
}

static inline int32_t place_of(int32_t members, torus_range_t users, int32_t user)
{
    return users.first + users.count <= members ? place_in_row(users, user)
                                                : place_in_rows(members, users, user);
}

static inline int32_t user_at(int32_t members, torus_range_t users, int32_t place)
{
    return users.first + users.count <= members ? number_in_row(users, place)
                                                : number_in_rows(members, users, place);
}

/* A link with one member on either side has one flow in each shift. */
static bool is_lone(int32_t members, torus_range_t senders)
{
    return 1 == senders.count || members - 1 == senders.count;
}

static inline torus_flow_t flow_from(int32_t members, int32_t from, int64_t shift)
{
    return (torus_flow_t){from, (int32_t) (from + shift - (from + shift < members ? 0 : members)),
                          shift};
}

static inline torus_flow_t lone_flow(int32_t members, torus_range_t senders, int64_t shift)
{
    const int64_t from = 1 == senders.count ? senders.first : senders.first - 1 - shift;
    return flow_from(members, (int32_t) (from < 0 ? from + members : from), shift);
}

static int64_t index_of(const torus_order_t *order, torus_range_t senders, torus_flow_t flow)
{
    const int32_t members = order->members;

    if (is_lone(members, senders)) {
        return flow.turn - 1;
    }
    return torus_arc_leavers_up_to(members, senders, flow.turn - 1)
           + place_of(members, torus_arc_leavers(members, senders, flow.turn), flow.from);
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
        return lone_flow(members, senders, index + 1);
    }
    const int64_t shift =
        shift_at(members, TORUS_MIN(senders.count, members - senders.count), index);
    const int64_t place = index - torus_arc_leavers_up_to(members, senders, shift - 1);

    return flow_from(members,
                     user_at(members, torus_arc_leavers(members, senders, shift), (int32_t) place),
                     shift);
}

static bool flow_near(const torus_order_t *order, torus_range_t senders, const torus_flow_t *flow,
                      int64_t distance, torus_flow_t *other)
{
    const int32_t members = order->members;
    int64_t shift = flow->turn;

    if (is_lone(members, senders)) {
        if (shift + distance < 1 || shift + distance >= members) {
            return false;
        }
        *other = lone_flow(members, senders, shift + distance);
        return true;
    }
    torus_range_t users = torus_arc_leavers(members, senders, shift);

    if (llabs(distance) > (int64_t) NEAR_SHIFTS * users.count) {
        return false;
    }
    int64_t place = place_of(members, users, flow->from) + distance;

    while (place < 0 && shift > 1) {
        users = torus_arc_leavers(members, senders, --shift);
        place += users.count;
    }
    while (place >= users.count && shift < members - 1) {
        place -= users.count;
        users = torus_arc_leavers(members, senders, ++shift);
    }
    if (place < 0 || place >= users.count) {
        return false;
    }
    *other = flow_from(members, user_at(members, users, (int32_t) place), shift);
    return true;
}

torus_order_t torus_shift_order(int32_t members)
{
    return (torus_order_t){
        .members = members, .index_of = index_of, .flow_at = flow_at, .flow_near = flow_near};
}
