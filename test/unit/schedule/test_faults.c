/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Each way of breaking a correct schedule is caught, and given the right name. */

#include <string.h>

#include "examples.h"

static torus_step_t *step_of(scenario_t *scenario, int32_t rank, int32_t step)
{
    return &scenario->schedules[rank]->steps[step];
}

static torus_edge_t *edge_of(scenario_t *scenario, int32_t rank, int32_t step)
{
    return &scenario->schedules[rank]->edges[step_of(scenario, rank, step)->edges.first];
}

static void wait_for_all(scenario_t *scenario, int32_t rank, int32_t step, int32_t earlier)
{
    uint32_t all = step_of(scenario, rank, earlier)->segments;
    torus_sketch_edge(scenario->schedules[rank], step, (torus_edge_t){earlier, 0, all, all, false});
    torus_sketch_wire(scenario);
}

/* Adds a copy of a step, to run after it. */
static torus_step_t *repeat(scenario_t *scenario, int32_t rank, int32_t step)
{
    torus_step_t copy = *step_of(scenario, rank, step);
    copy.edges.count = 0;
    int32_t index = torus_sketch_step(scenario->schedules[rank], copy);
    wait_for_all(scenario, rank, index, step);
    return step_of(scenario, rank, index);
}

static void expect_fault(scenario_t *scenario, torus_fault_t fault, const char *detail)
{
    torus_proof_t proof;
    torus_error_t error;
    torus_status_t status = torus_verify(&scenario->spec, scenario->schedules, &proof, &error);
    ck_assert_msg(TORUS_ERR_SCHEDULE == status && fault == proof.fault
                      && NULL != strstr(error.text, torus_fault_name(fault))
                      && NULL != strstr(error.text, detail),
                  "expected %s with \"%s\", got \"%s\"", torus_fault_name(fault), detail,
                  error.text);
    torus_sketch_destroy(scenario);
}

START_TEST(examples_are_proved)
{
    scenario_t s;
    torus_example_gather(&s);
    torus_proof_t proof = torus_scenario_prove(&s);
    ck_assert_int_eq(proof.phases, 2);
    ck_assert_int_eq(proof.paced_links, 1);
    ck_assert_uint_eq(proof.max_in_flight, 2 * EXAMPLE_SEGMENT);
    torus_sketch_destroy(&s);

    example_t *const others[] = {torus_example_bcast, torus_example_allreduce,
                                 torus_example_barrier};
    for (int32_t i = 0; i < COUNT_OF(others); ++i) {
        others[i](&s);
        proof = torus_scenario_prove(&s);
        ck_assert_int_eq(proof.phases, 0);
        ck_assert_int_eq(proof.paced_links, 0);
        torus_sketch_destroy(&s);
    }
}
END_TEST

START_TEST(malformed_steps)
{
    scenario_t s;
    torus_example_gather(&s);
    step_of(&s, 1, LEAF_SEND)->peer = 3;
    expect_fault(&s, TORUS_FAULT_MALFORMED, "rank 1 step 0 (send to 3) names a rank");

    torus_example_gather(&s);
    step_of(&s, 1, LEAF_SEND)->depth = 0;
    expect_fault(&s, TORUS_FAULT_MALFORMED, "depth");

    torus_example_gather(&s);
    step_of(&s, 0, ROOT_COPY)->segments = 3;
    expect_fault(&s, TORUS_FAULT_MALFORMED, "do not cover");

    torus_example_gather(&s);
    step_of(&s, 0, ROOT_COPY)->kind = TORUS_COMBINE;
    expect_fault(&s, TORUS_FAULT_MALFORMED, "not part of a reduction");
}
END_TEST

START_TEST(malformed_edges)
{
    scenario_t s;
    torus_example_gather(&s);
    edge_of(&s, 1, LEAF_SEND)->step = 3;
    expect_fault(&s, TORUS_FAULT_MALFORMED, "a step that does not exist");

    torus_example_gather(&s);
    *edge_of(&s, 1, LEAF_SEND) = (torus_edge_t){LEAF_AWAIT, 2, 2, 3, false};
    expect_fault(&s, TORUS_FAULT_MALFORMED, "more segments");

    torus_example_gather(&s);
    step_of(&s, 1, LEAF_AWAIT)->waiters.count = 0;
    expect_fault(&s, TORUS_FAULT_MALFORMED, "missing from the waiters");

    torus_example_gather(&s);
    wait_for_all(&s, 1, LEAF_AWAIT, LEAF_SEND);
    expect_fault(&s, TORUS_FAULT_MALFORMED, "has edges");
}
END_TEST

START_TEST(steps_outside_their_memory)
{
    scenario_t s;
    torus_example_gather(&s);
    step_of(&s, 0, ROOT_RECV_2)->data->to.offset = 1;
    expect_fault(&s, TORUS_FAULT_BOUNDS, "rank 0 step 2");

    torus_example_gather(&s);
    step_of(&s, 1, LEAF_SEND)->data->from.offset = SIZE_MAX;
    expect_fault(&s, TORUS_FAULT_BOUNDS, "rank 1 step 0");

    torus_example_gather(&s);
    step_of(&s, 1, LEAF_SEND)->data->from.buffer = TORUS_OUTPUT;
    expect_fault(&s, TORUS_FAULT_BOUNDS, "which has 0");

    torus_example_allreduce(&s);
    s.schedules[1]->scratch = EXAMPLE_BLOCK - 1;
    expect_fault(&s, TORUS_FAULT_BOUNDS, "rank 1 step 1");

    torus_example_allreduce(&s);
    step_of(&s, 1, SWAP_RECV)->data->to.buffer = TORUS_INPUT;
    expect_fault(&s, TORUS_FAULT_INPUT_WRITTEN, "rank 1 step 1");
}
END_TEST

START_TEST(unmatched_data)
{
    scenario_t s;
    torus_example_bcast(&s);
    torus_sketch_drop(step_of(&s, 2, CHAIN_RECV));
    expect_fault(&s, TORUS_FAULT_UNMATCHED_DATA, "4 are sent and 0 expected");

    torus_example_bcast(&s);
    --step_of(&s, 1, CHAIN_SEND)->data->length;
    expect_fault(&s, TORUS_FAULT_UNMATCHED_DATA, "segment 3 has 4095 bytes");

    torus_example_bcast(&s);
    step_of(&s, 2, CHAIN_RECV)->peer = 0;
    expect_fault(&s, TORUS_FAULT_UNMATCHED_DATA, "0 are sent and 4 expected");
}
END_TEST

START_TEST(unordered_data)
{
    scenario_t s;
    torus_example_bcast(&s);
    step_of(&s, 0, HEAD_SECOND_HALF)->edges.count = 0;
    expect_fault(&s, TORUS_FAULT_UNORDERED_DATA, "rank 0");

    torus_example_bcast(&s);
    edge_of(&s, 0, HEAD_SECOND_HALF)->need = 1;
    expect_fault(&s, TORUS_FAULT_UNORDERED_DATA, "rank 0");

    torus_example_bcast(&s);
    torus_step_t *half = step_of(&s, 2, CHAIN_RECV);
    half->data->length /= 2;
    half->segments /= 2;
    half = repeat(&s, 2, CHAIN_RECV);
    half->data->to.offset = half->data->length;
    torus_scenario_prove(&s);
    half->edges.count = 0;
    expect_fault(&s, TORUS_FAULT_UNORDERED_DATA, "rank 2");
}
END_TEST

START_TEST(broken_credits)
{
    scenario_t s;
    torus_example_gather(&s);
    ++step_of(&s, 0, ROOT_RELEASE_1)->label;
    expect_fault(&s, TORUS_FAULT_UNMATCHED_CREDIT, "rank 1 step 1");

    torus_example_gather(&s);
    step_of(&s, 0, ROOT_RELEASE_2)->segments = 1;
    expect_fault(&s, TORUS_FAULT_UNMATCHED_CREDIT, "3 are sent and 4 expected");

    torus_example_gather(&s);
    step_of(&s, 0, ROOT_RELEASE_1)->segments = 4;
    torus_sketch_step(s.schedules[1], *step_of(&s, 1, LEAF_AWAIT));
    expect_fault(&s, TORUS_FAULT_UNMATCHED_CREDIT, "shares its label");

    torus_example_gather(&s);
    --step_of(&s, 0, ROOT_RELEASE_2)->edges.count;
    expect_fault(&s, TORUS_FAULT_UNORDERED_CREDIT, "release to 2");
}
END_TEST

START_TEST(broken_listens)
{
    scenario_t s;
    torus_example_gather(&s);
    ++step_of(&s, 2, LEAF_LISTEN)->segments;
    expect_fault(&s, TORUS_FAULT_CREDIT_RECV, "must take 4");

    torus_example_gather(&s);
    step_of(&s, 2, LEAF_LISTEN)->waiters.count = 0;
    expect_fault(&s, TORUS_FAULT_CREDIT_RECV, "rank 2 step 2");

    torus_example_gather(&s);
    torus_sketch_drop(step_of(&s, 2, LEAF_LISTEN));
    expect_fault(&s, TORUS_FAULT_CREDIT_RECV, "rank 2 does not listen to 0");
}
END_TEST

START_TEST(deadlocks)
{
    scenario_t s;
    torus_example_bcast(&s);
    wait_for_all(&s, 1, CHAIN_RECV, CHAIN_SEND);
    expect_fault(&s, TORUS_FAULT_DEADLOCK, "rank 1");

    /* A segment waits for the credit that its own arrival sends. */
    torus_example_gather(&s);
    edge_of(&s, 1, LEAF_SEND)->first = 0;
    expect_fault(&s, TORUS_FAULT_DEADLOCK, "segment 0");

    /* Both send before they receive, which works only with buffering. */
    torus_example_allreduce(&s);
    wait_for_all(&s, 0, SWAP_RECV, SWAP_SEND);
    torus_scenario_prove(&s);
    wait_for_all(&s, 1, SWAP_RECV, SWAP_SEND);
    expect_fault(&s, TORUS_FAULT_DEADLOCK, "waits for");

    /* All sends must start before the peer can receive one, which their depth forbids. */
    torus_example_allreduce(&s);
    for (int32_t rank = 0; rank < 2; ++rank) {
        wait_for_all(&s, rank, SWAP_RECV, SWAP_SEND);
        edge_of(&s, rank, SWAP_RECV)->on_start = true;
        step_of(&s, rank, SWAP_SEND)->depth = 3 + rank;
    }
    torus_scenario_prove(&s);
    step_of(&s, 1, SWAP_SEND)->depth = 3;
    expect_fault(&s, TORUS_FAULT_DEADLOCK, "waits for");
}
END_TEST

START_TEST(races)
{
    scenario_t s;
    torus_example_bcast(&s);
    step_of(&s, 1, CHAIN_SEND)->edges.count = 0;
    expect_fault(&s, TORUS_FAULT_RACE, "rank 1");

    torus_example_bcast(&s);
    edge_of(&s, 1, CHAIN_SEND)->on_start = true;
    expect_fault(&s, TORUS_FAULT_RACE, "rank 1");

    torus_example_bcast(&s);
    edge_of(&s, 1, CHAIN_SEND)->limit = 3;
    expect_fault(&s, TORUS_FAULT_RACE, "segment 3");

    torus_example_gather(&s);
    step_of(&s, 0, ROOT_RECV_2)->data->to.block = 1;
    expect_fault(&s, TORUS_FAULT_RACE, "receive from 2");

    /* The combine overwrites what a send may still be reading. */
    torus_example_allreduce(&s);
    step_of(&s, 1, SWAP_SEND)->data->from.buffer = TORUS_OUTPUT;
    wait_for_all(&s, 1, SWAP_SEND, SWAP_COPY);
    expect_fault(&s, TORUS_FAULT_RACE, "(combine)");

    torus_example_allreduce(&s);
    step_of(&s, 0, SWAP_COMBINE)->data->from.buffer = TORUS_OUTPUT;
    expect_fault(&s, TORUS_FAULT_RACE, "its own source");
}
END_TEST

START_TEST(wrong_bytes)
{
    scenario_t s;
    torus_example_gather(&s);
    --step_of(&s, 0, ROOT_COPY)->data->length;
    expect_fault(&s, TORUS_FAULT_WRONG_OUTPUT, "rank 0, output block 0, byte 16383: never");

    torus_example_gather(&s);
    step_of(&s, 0, ROOT_RECV_1)->data->to.block = 2;
    step_of(&s, 0, ROOT_RECV_2)->data->to.block = 1;
    expect_fault(&s, TORUS_FAULT_WRONG_OUTPUT, "block 1, byte 0: comes from the wrong rank");

    torus_example_bcast(&s);
    --step_of(&s, 0, HEAD_SECOND_HALF)->data->from.offset;
    expect_fault(&s, TORUS_FAULT_WRONG_OUTPUT, "rank 1, output block 0, byte 8192");

    torus_example_gather(&s);
    repeat(&s, 0, ROOT_COPY);
    expect_fault(&s, TORUS_FAULT_WRITTEN_TWICE, "rank 0 step 6");

    torus_example_allreduce(&s);
    torus_sketch_drop(step_of(&s, 1, SWAP_COPY));
    expect_fault(&s, TORUS_FAULT_UNINITIALISED, "byte 0 of output");

    torus_example_allreduce(&s);
    step_of(&s, 1, SWAP_COMBINE)->data->from.offset = EXAMPLE_BLOCK;
    expect_fault(&s, TORUS_FAULT_UNINITIALISED, "byte 16384 of scratch");
}
END_TEST

/* Rank 1 computes 1 (op) 0. */
static void swap_operands(scenario_t *scenario)
{
    torus_example_allreduce(scenario);
    step_of(scenario, 1, SWAP_RECV)->data->to.buffer = TORUS_OUTPUT;
    step_of(scenario, 1, SWAP_COMBINE)->data->from.buffer = TORUS_INPUT;
    torus_sketch_drop(step_of(scenario, 1, SWAP_COPY));
}

START_TEST(wrong_reductions)
{
    scenario_t s;
    torus_example_allreduce(&s);
    torus_sketch_drop(step_of(&s, 0, SWAP_COMBINE));
    expect_fault(&s, TORUS_FAULT_OPERANDS, "rank 0");

    torus_example_allreduce(&s);
    repeat(&s, 1, SWAP_COMBINE);
    expect_fault(&s, TORUS_FAULT_OPERANDS, "rank 1");

    /* The right number of operands, but its own twice. */
    torus_example_allreduce(&s);
    step_of(&s, 1, SWAP_COMBINE)->data->from.buffer = TORUS_INPUT;
    expect_fault(&s, TORUS_FAULT_OPERANDS, "rank 1");

    torus_example_allreduce(&s);
    step_of(&s, 0, SWAP_COMBINE)->data->from.offset = 8;
    step_of(&s, 0, SWAP_COMBINE)->data->length -= 8;
    expect_fault(&s, TORUS_FAULT_OPERANDS, "joins byte 8 of block 0 with byte 0");

    swap_operands(&s);
    expect_fault(&s, TORUS_FAULT_OPERAND_ORDER, "rank 1");

    swap_operands(&s);
    s.spec.ordered = false;
    expect_fault(&s, TORUS_FAULT_DIFFERENT_BITS, "rank 1");
}
END_TEST

START_TEST(split_elements)
{
    scenario_t s;
    torus_example_allreduce(&s);
    s.spec.element = 2 * EXAMPLE_SEGMENT;
    expect_fault(&s, TORUS_FAULT_SPLIT_ELEMENT, "segments of 4096");

    torus_example_allreduce(&s);
    torus_step_t *combine = step_of(&s, 0, SWAP_COMBINE);
    combine->data->from.offset = combine->data->to.offset = 4;
    combine->data->length -= 8;
    wait_for_all(&s, 0, SWAP_COMBINE, SWAP_RECV);
    expect_fault(&s, TORUS_FAULT_SPLIT_ELEMENT, "from offset 4");
}
END_TEST

START_TEST(leaky_barriers)
{
    scenario_t s;
    torus_example_barrier(&s);
    step_of(&s, 0, HUB_SEND_2)->edges.count = 0;
    expect_fault(&s, TORUS_FAULT_EARLY_EXIT, "rank 2 can leave before rank 1 enters");

    /* A send that has ended says nothing about its receiver. */
    torus_example_barrier(&s);
    step_of(&s, 0, HUB_SEND_2)->edges.count = 0;
    wait_for_all(&s, 0, HUB_SEND_2, HUB_SEND_1);
    expect_fault(&s, TORUS_FAULT_EARLY_EXIT, "rank 2 can leave before rank 1 enters");
}
END_TEST

START_TEST(overloaded_links)
{
    scenario_t s;
    torus_example_gather(&s);
    step_of(&s, 2, LEAF_SEND)->data->phase = 0;
    expect_fault(&s, TORUS_FAULT_CONTENTION, "down to n0 in phase 0");

    torus_example_gather(&s);
    edge_of(&s, 0, ROOT_HAND_OVER)->need = 2;
    expect_fault(&s, TORUS_FAULT_WINDOW, "12288 bytes under way, and is allowed 8192");

    torus_example_gather(&s);
    step_of(&s, 1, LEAF_SEND)->edges.count = 0;
    step_of(&s, 2, LEAF_SEND)->edges.count = 0;
    s.schedules[1]->paced = false;
    expect_fault(&s, TORUS_FAULT_WINDOW, "32768 bytes");

    /* A depth holds nothing back, since sends may end at once. */
    torus_example_gather(&s);
    step_of(&s, 1, LEAF_SEND)->edges.count = 0;
    step_of(&s, 1, LEAF_SEND)->depth = 1;
    expect_fault(&s, TORUS_FAULT_WINDOW, "16384 bytes");
}
END_TEST

/* Two pairs share the link, and the example has two segments under way. */
START_TEST(a_window_has_room_for_an_element_a_pair)
{
    scenario_t s;
    torus_example_gather(&s);
    s.spec.window = 1;
    s.spec.element = EXAMPLE_SEGMENT;
    ck_assert_uint_eq(torus_scenario_prove(&s).max_in_flight, 2 * EXAMPLE_SEGMENT);
    edge_of(&s, 0, ROOT_HAND_OVER)->need = 2;
    expect_fault(&s, TORUS_FAULT_WINDOW, "12288 bytes under way, and is allowed 8192");

    torus_example_gather(&s);
    s.spec.window = 1;
    expect_fault(&s, TORUS_FAULT_WINDOW, "8192 bytes under way, and is allowed 4096");
}
END_TEST

START_TEST(cost_follows_segments)
{
    scenario_t s;
    torus_example_bcast(&s);
    s.spec.bytes <<= 30U;
    for (int32_t rank = 0; rank < 3; ++rank) {
        for (int32_t i = 0; i < s.schedules[rank]->step_count; ++i) {
            step_of(&s, rank, i)->data->from.offset <<= 30U;
            step_of(&s, rank, i)->data->length <<= 30U;
            step_of(&s, rank, i)->data->segment <<= 30U;
        }
    }
    torus_scenario_prove(&s);

    torus_proof_t proof;
    torus_error_t error;
    step_of(&s, 2, CHAIN_RECV)->segments = TORUS_VERIFY_MAX_SEGMENTS;
    step_of(&s, 2, CHAIN_RECV)->data->segment = s.spec.bytes / TORUS_VERIFY_MAX_SEGMENTS;
    ck_assert_int_eq(torus_verify(&s.spec, s.schedules, &proof, &error), TORUS_ERR_INPUT);
    ck_assert_ptr_nonnull(strstr(error.text, "too many"));
    torus_sketch_destroy(&s);
}
END_TEST

void torus_test_add_faults(TCase *tests)
{
    tcase_add_test(tests, examples_are_proved);
    tcase_add_test(tests, malformed_steps);
    tcase_add_test(tests, malformed_edges);
    tcase_add_test(tests, steps_outside_their_memory);
    tcase_add_test(tests, unmatched_data);
    tcase_add_test(tests, unordered_data);
    tcase_add_test(tests, broken_credits);
    tcase_add_test(tests, broken_listens);
    tcase_add_test(tests, deadlocks);
    tcase_add_test(tests, races);
    tcase_add_test(tests, wrong_bytes);
    tcase_add_test(tests, wrong_reductions);
    tcase_add_test(tests, split_elements);
    tcase_add_test(tests, leaky_barriers);
    tcase_add_test(tests, overloaded_links);
    tcase_add_test(tests, a_window_has_room_for_an_element_a_pair);
    tcase_add_test(tests, cost_follows_segments);
}
