/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "examples.h"

static const torus_place_t input = {TORUS_INPUT, 0, 0};
static const torus_place_t output = {TORUS_OUTPUT, 0, 0};
static const torus_place_t scratch = {TORUS_SCRATCH, 0, 0};

static void begin(scenario_t *scenario, torus_pattern_t pattern, int32_t size)
{
    *scenario = (scenario_t){
        .cluster = {.file = "SwitchName=s Nodes=n[0-2] HostLink=100Mbps Buffer=64KiB\n",
                    .hosts = {"n0", "n1", "n2"},
                    .size = size},
    };
    torus_cluster_place(&scenario->cluster);
    scenario->spec = (torus_coll_spec_t){
        .placement = scenario->cluster.placement,
        .pattern = pattern,
        .bytes = TORUS_BARRIER == pattern ? 0 : EXAMPLE_BLOCK,
        .element = 1,
    };
    torus_sketch_begin(scenario);
}

static void add_data(torus_schedule_t *schedule, torus_step_kind_t kind, int32_t peer,
                     torus_place_t from, torus_place_t to, size_t length)
{
    uint32_t segments = 0 == length ? 1 : (uint32_t) (length / EXAMPLE_SEGMENT);
    torus_data_t data = {from, to, length, EXAMPLE_SEGMENT, TORUS_NO_PHASE, 0};
    torus_step_t step = {
        .kind = kind, .peer = peer, .segments = segments, .depth = segments, .data = &data};
    torus_sketch_step(schedule, step);
}

static void add_send(torus_schedule_t *schedule, int32_t peer, torus_place_t from, size_t length)
{
    add_data(schedule, TORUS_SEND, peer, from, scratch, length);
}

static void add_recv(torus_schedule_t *schedule, int32_t peer, torus_place_t to, size_t length)
{
    add_data(schedule, TORUS_RECV, peer, scratch, to, length);
}

static void add_local(torus_schedule_t *schedule, torus_step_kind_t kind, torus_place_t from)
{
    add_data(schedule, kind, TORUS_NONE, from, output, EXAMPLE_BLOCK);
}

static void add_control(torus_schedule_t *schedule, torus_step_kind_t kind, int32_t peer,
                        uint32_t segments)
{
    torus_step_t step = {.kind = kind, .peer = peer, .segments = segments, .depth = 2, .label = 7};
    torus_sketch_step(schedule, step);
}

/* Each segment waits for the one of the same number. */
static torus_edge_t behind(int32_t step, uint32_t segments)
{
    return (torus_edge_t){.step = step, .need = 1, .limit = segments};
}

static void add_gather_leaf(torus_schedule_t *leaf, int64_t phase, uint32_t unreleased)
{
    add_send(leaf, 0, input, EXAMPLE_BLOCK);
    add_control(leaf, TORUS_CREDIT_WAIT, 0, 4 - unreleased);
    add_control(leaf, TORUS_CREDIT_RECV, 0, 4 - unreleased);
    torus_sketch_edge(leaf, LEAF_SEND,
                      (torus_edge_t){LEAF_AWAIT, unreleased, 1, 4 - unreleased, false});
    leaf->steps[LEAF_SEND].data->phase = phase;
    leaf->paced = true;
}

void torus_example_gather(scenario_t *scenario)
{
    begin(scenario, TORUS_GATHER, 3);
    scenario->spec.window = 2 * EXAMPLE_SEGMENT;
    torus_schedule_t *root = scenario->schedules[0];
    add_local(root, TORUS_COPY, input);
    add_recv(root, 1, (torus_place_t){TORUS_OUTPUT, 1, 0}, EXAMPLE_BLOCK);
    add_recv(root, 2, (torus_place_t){TORUS_OUTPUT, 2, 0}, EXAMPLE_BLOCK);
    add_control(root, TORUS_CREDIT_SEND, 1, 2);
    add_control(root, TORUS_CREDIT_SEND, 2, 2);
    add_control(root, TORUS_CREDIT_SEND, 2, 2);
    torus_sketch_edge(root, ROOT_RELEASE_1, behind(ROOT_RECV_1, 2));
    torus_sketch_edge(root, ROOT_HAND_OVER, (torus_edge_t){ROOT_RECV_1, 0, 3, 4, false});
    torus_sketch_edge(root, ROOT_RELEASE_2, behind(ROOT_RECV_2, 2));
    torus_sketch_edge(root, ROOT_RELEASE_2, (torus_edge_t){ROOT_HAND_OVER, 0, 2, 2, true});
    add_gather_leaf(scenario->schedules[1], 0, 2);
    add_gather_leaf(scenario->schedules[2], 1, 0);
    torus_sketch_wire(scenario);
}

void torus_example_bcast(scenario_t *scenario)
{
    begin(scenario, TORUS_BCAST, 3);
    torus_schedule_t **ranks = scenario->schedules;
    add_send(ranks[0], 1, output, EXAMPLE_BLOCK / 2);
    add_send(ranks[0], 1, (torus_place_t){TORUS_OUTPUT, 0, EXAMPLE_BLOCK / 2}, EXAMPLE_BLOCK / 2);
    torus_sketch_edge(ranks[0], HEAD_SECOND_HALF, (torus_edge_t){HEAD_FIRST_HALF, 0, 2, 2, true});
    add_recv(ranks[1], 0, output, EXAMPLE_BLOCK);
    add_send(ranks[1], 2, output, EXAMPLE_BLOCK);
    torus_sketch_edge(ranks[1], CHAIN_SEND, behind(CHAIN_RECV, 4));
    add_recv(ranks[2], 1, output, EXAMPLE_BLOCK);
    torus_sketch_wire(scenario);
}

void torus_example_allreduce(scenario_t *scenario)
{
    begin(scenario, TORUS_ALLREDUCE, 2);
    scenario->spec.element = 8;
    scenario->spec.ordered = true;
    for (int32_t rank = 0; rank < 2; ++rank) {
        torus_schedule_t *schedule = scenario->schedules[rank];
        schedule->scratch = 2 * EXAMPLE_BLOCK;
        add_send(schedule, 1 - rank, input, EXAMPLE_BLOCK);
        add_recv(schedule, 1 - rank, 0 == rank ? output : scratch, EXAMPLE_BLOCK);
        add_local(schedule, TORUS_COMBINE, 0 == rank ? input : scratch);
        torus_sketch_edge(schedule, SWAP_COMBINE, behind(SWAP_RECV, 4));
    }
    add_local(scenario->schedules[1], TORUS_COPY, input);
    torus_sketch_edge(scenario->schedules[1], SWAP_COMBINE, behind(SWAP_COPY, 4));
    torus_sketch_wire(scenario);
}

void torus_example_barrier(scenario_t *scenario)
{
    begin(scenario, TORUS_BARRIER, 3);
    torus_schedule_t *hub = scenario->schedules[0];
    for (int32_t rank = 1; rank < 3; ++rank) {
        add_send(scenario->schedules[rank], 0, scratch, 0);
        add_recv(scenario->schedules[rank], 0, scratch, 0);
        add_recv(hub, rank, scratch, 0);
    }
    add_send(hub, 1, scratch, 0);
    add_send(hub, 2, scratch, 0);
    torus_sketch_edge(hub, HUB_SEND_1, behind(HUB_RECV_2, 1));
    torus_sketch_edge(hub, HUB_SEND_2, behind(HUB_RECV_1, 1));
    torus_sketch_wire(scenario);
}
