/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The builder and the shift order at sizes that the proofs of whole schedules do not reach. */

#include "algorithms/parts/arcs.h"
#include "algorithms/parts/shift_order.h"
#include "base/hash.h"
#include "scenario.h"

#define RANKS 5
#define STEPS 3000
#define LABELS 200
#define MAX_DISTANCE 40

static bool is_same_flow(torus_flow_t a, torus_flow_t b)
{
    return a.from == b.from && a.to == b.to && a.turn == b.turn;
}

static void check_neighbours(const torus_order_t *order, torus_range_t senders, torus_flow_t flow,
                             int64_t index)
{
    const int64_t flows = (int64_t) senders.count * (order->members - senders.count);

    for (int64_t distance = -MAX_DISTANCE; distance <= MAX_DISTANCE;
         distance += 1 + llabs(distance) / 2) {
        const bool exists = 0 <= index + distance && index + distance < flows;
        torus_flow_t other;
        const bool found = order->flow_near(order, senders, &flow, distance, &other);

        REQUIRE(found ? exists
                            && is_same_flow(other, order->flow_at(order, senders, index + distance))
                      : !exists || llabs(distance) > 1,
                "flow %" PRId64 "%+" PRId64 " from %d+%d", index, distance, senders.first,
                senders.count);
    }
}

/* Lists a link's flows as the order is defined: shift by shift, with senders bit-reversed. */
static void check_link(const torus_order_t *order, torus_range_t senders)
{
    const int32_t members = order->members;
    const int32_t bits = torus_log2_up(members);
    int64_t index = 0;

    for (int32_t shift = 1; shift < members; ++shift) {
        for (int32_t place = 0; place < 1 << bits; ++place) {
            int32_t from = 0;
            for (int32_t bit = 0; bit < bits; ++bit) {
                from = 2 * from + (place >> bit & 1);
            }
            const torus_flow_t flow = {from, (from + shift) % members, shift};

            if (from < members && torus_arc_has(members, senders, from)
                && !torus_arc_has(members, senders, flow.to)) {
                REQUIRE(index == order->index_of(order, senders, flow)
                            && is_same_flow(flow, order->flow_at(order, senders, index)),
                        "flow %" PRId64 " from %d+%d", index, senders.first, senders.count);
                check_neighbours(order, senders, flow, index++);
            }
        }
    }
}

START_TEST(the_shift_order_is_as_defined)
{
    static const int32_t sizes[] = {2, 3, 7, 16, 23, 37};
    const torus_order_t order = torus_shift_order(sizes[_i]);

    for (int32_t first = 0; first < order.members; ++first) {
        for (int32_t count = 1; count < order.members; ++count) {
            check_link(&order, (torus_range_t){first, count});
        }
    }
}
END_TEST

static bool is_same_stream(const torus_step_t *a, const torus_step_t *b)
{
    return a->kind == b->kind && a->peer == b->peer
           && (torus_has_data(a->kind) || a->label == b->label);
}

/* A step's edges are the one that it was given, and then one to the last step of its stream. */
static void check_step(const torus_schedule_t *schedule, int32_t index, int32_t given)
{
    const torus_step_t *step = &schedule->steps[index];
    const torus_edge_t *edges = &schedule->edges[step->edges.first];
    int32_t earlier = index - 1;

    while (earlier >= 0 && !is_same_stream(step, &schedule->steps[earlier])) {
        --earlier;
    }
    ck_assert_int_eq(step->edges.count, earlier < 0 ? 1 : 2);
    ck_assert(given == edges[0].step && !edges[0].on_start);
    ck_assert(earlier < 0 || (earlier == edges[1].step && edges[1].on_start));
    ck_assert(!torus_has_data(step->kind) || (size_t) index + 1 == step->data->length);
}

START_TEST(steps_keep_their_data_and_edges_as_they_move)
{
    const char *const hosts[RANKS] = {"a", "b", "c", "d", "e"};
    torus_placement_t *placement = NULL;
    torus_schedule_t *schedule = NULL;
    torus_builder_t builder;

    ck_assert_int_eq(torus_placement_create(NULL, hosts, RANKS, &placement), TORUS_OK);
    const torus_coll_spec_t spec = {
        .placement = placement, .pattern = TORUS_ALLTOALL, .element = 1};
    torus_builder_init(&builder, &spec, 0);
    for (int32_t i = 0; i < STEPS; ++i) {
        const uint64_t word = torus_hash_word(TORUS_HASH_START, (uint64_t) i);
        const int32_t peer = (int32_t) (word % RANKS);

        if (i % 4 < 2) {
            torus_credit_send(&builder, peer, word / RANKS % LABELS, 1);
        } else {
            (i % 2 ? torus_send : torus_recv)(&builder, peer, torus_output(0), (size_t) i + 1,
                                              TORUS_WHOLE);
        }
    }
    for (int32_t i = STEPS - 1; i >= 0; --i) {
        torus_after(&builder, i, i / 2);
    }
    ck_assert_int_eq(torus_builder_finish(&builder, &schedule), TORUS_OK);
    for (int32_t i = 0; i < STEPS; ++i) {
        check_step(schedule, i, i / 2);
    }
    torus_schedule_free(schedule);
    torus_placement_free(placement);
}
END_TEST

START_TEST(the_first_error_is_the_one_reported)
{
    const char *const hosts[] = {"a", "b"};
    torus_placement_t *placement = NULL;
    torus_schedule_t *schedule = NULL;
    torus_builder_t builder;

    ck_assert_int_eq(torus_placement_create(NULL, hosts, 2, &placement), TORUS_OK);
    const torus_coll_spec_t spec = {
        .placement = placement, .pattern = TORUS_ALLTOALL, .element = 1};
    torus_builder_init(&builder, &spec, 0);
    ck_assert_int_eq(torus_send(&builder, 1, torus_input(1), (size_t) UINT32_MAX + 2, 1),
                     TORUS_NONE);
    ck_assert_ptr_null(torus_borrow(&builder, 1, 1));
    ck_assert_ptr_null(torus_steps_by_peer(&builder, TORUS_SEND));
    ck_assert_int_eq(torus_builder_finish(&builder, &schedule), TORUS_ERR_INPUT);
    torus_placement_free(placement);
}
END_TEST

void torus_test_add_builder(TCase *tests)
{
    tcase_add_test(tests, the_first_error_is_the_one_reported);
    tcase_add_loop_test(tests, the_shift_order_is_as_defined, 0, 6);
    tcase_add_test(tests, steps_keep_their_data_and_edges_as_they_move);
}
