/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/flatten.h"

#include "base/arithmetic.h"
#include "runtime/alltoallv.h"
#include "runtime/combining.h"
#include "runtime/dispatch.h"
#include "runtime/flat_list.h"
#include "runtime/flat_models.h"
#include "runtime/handover.h"
#include "runtime/slots.h"

/* Of a tree's slots and scratch. Past this, copying them costs more than an operation does. */
#define MAX_COPIED ((size_t) 20 << 10)

/* Of the data in any other workspace, since a team keeps one. */
#define MAX_WORKSPACE ((size_t) 256 << 10)

static int32_t count_messages(const torus_schedule_t *schedule)
{
    return torus_count_steps(schedule, TORUS_SEND) + torus_count_steps(schedule, TORUS_RECV);
}

static size_t aligned(size_t bytes)
{
    return torus_divide_up(bytes, _Alignof(max_align_t)) * _Alignof(max_align_t);
}

static void size_workspace(torus_flat_plan_t *plan, size_t messages, size_t data_bytes)
{
    plan->record_bytes = aligned(messages * sizeof(torus_flat_message_t));
    plan->workspace_bytes = plan->record_bytes + plan->landing_bytes + data_bytes;
}

/* The most bytes in a unit at which every message is eager. */
static size_t eager_unit(const torus_flat_plan_t *plan, const torus_comm_t *comm)
{
    size_t unit = SIZE_MAX;

    for (const torus_flat_step_t *step = plan->steps; TORUS_FLAT_END != step->kind; ++step) {
        if (TORUS_FLAT_POST == step->kind || TORUS_FLAT_SEND == step->kind
            || TORUS_FLAT_LAST_SEND == step->kind) {
            unit = TORUS_MIN(unit, (torus_comm_eager_limit(comm, step->peer) - 1) / step->length);
        }
    }
    return unit;
}

/* A landing has all the room that an operation's receive would have. */
static void lay_out_landings(torus_flat_plan_t *plan, size_t unit)
{
    for (torus_flat_step_t *step = plan->steps; TORUS_FLAT_POST == step->kind; ++step) {
        step->landing.offset = (uint32_t) plan->landing_bytes;
        step->landing.room = (uint32_t) (step->length * unit);
        plan->landing_bytes += aligned(step->landing.room);
    }
}

static void fill_plan(torus_flat_plan_t *plan, const torus_operation_t *operation,
                      const torus_schedule_t *schedule)
{
    const torus_coll_spec_t *spec = &operation->main.key.spec;
    const bool has_slots = torus_flat_has_slots(operation->collective);
    const size_t planned_unit = has_slots ? spec->bytes : 1;

    if (!torus_flat_list(plan, schedule, spec, planned_unit)) {
        return;
    }
    const size_t messages = (size_t) count_messages(schedule);
    size_t unit = eager_unit(plan, operation->comm);

    lay_out_landings(plan, planned_unit);
    if (has_slots) {
        plan->scratch = torus_divide_up(schedule->scratch, planned_unit);
        const size_t slots =
            plan->scratch + (size_t) plan->blocks[TORUS_INPUT] + plan->blocks[TORUS_OUTPUT];

        unit = TORUS_MIN(TORUS_MIN(unit, planned_unit), MAX_COPIED / slots);
        plan->max_bytes = TORUS_MAX(unit, TORUS_SLOT_HEADER) - TORUS_SLOT_HEADER;
        size_workspace(plan, messages, slots * unit);
    } else if (0 != unit) {
        plan->scratch = aligned(schedule->scratch);
        size_workspace(plan, messages,
                       plan->scratch + (size_t) plan->blocks[TORUS_INPUT] * spec->bytes);
        plan->max_bytes = plan->workspace_bytes <= MAX_WORKSPACE ? TORUS_MAX_FLAT_BYTES : 0;
    }
}

static bool is_alone_on_host(const torus_comm_t *comm)
{
    const torus_placement_t *placement = torus_comm_placement(comm);

    return 1 == torus_host(placement, torus_host_of(placement, torus_comm_rank(comm)))->ranks.count;
}

/* Returns NULL if memory ran out. With no schedule, calls cannot run by the plan. */
static torus_flat_plan_t *create_plan(const torus_operation_t *operation,
                                      const torus_schedule_t *schedule)
{
    const torus_row_t *row = operation->row;
    const int32_t *blocks = operation->blocks.count;
    const int32_t steps =
        NULL == schedule ? 0 : schedule->step_count + torus_count_steps(schedule, TORUS_RECV) + 1;
    const int32_t size_count =
        TORUS_COLL_reduce_scatter == operation->collective ? blocks[TORUS_INPUT] : 0;
    const uint32_t origin = torus_origin(operation->collective, operation->form, operation->root);
    const size_t head =
        aligned(sizeof(torus_flat_plan_t) + (size_t) steps * sizeof(torus_flat_step_t));
    torus_flat_plan_t *plan = malloc(head + (size_t) size_count * sizeof(size_t));

    if (NULL == plan) {
        return NULL;
    }
    size_t *sizes = (size_t *) ((char *) plan + head);

    *plan = (torus_flat_plan_t){
        .algorithm = NULL == row->first_round.algorithm || NULL != row->forced
                         ? operation->algorithm
                         : row->first_round.algorithm,
        .inline_limit = is_alone_on_host(operation->comm)
                            ? 0
                            : torus_comm_transport(operation->comm)->local_inline_limit,
        .senders = operation->main.port.senders,
        .empty_word = torus_slot_word((torus_slot_header_t){0, TORUS_SLOT_INLINE, origin}),
        .blocks = {blocks[TORUS_INPUT], blocks[TORUS_OUTPUT]},
        .sizes = sizes};
    for (int32_t i = 0; i < size_count; ++i) {
        sizes[i] = operation->blocks.of[TORUS_INPUT][i].bytes;
    }
    if (NULL != schedule) {
        fill_plan(plan, operation, schedule);
    }
    return plan;
}

/* Larger blocks of an Alltoallv may be paced, or observed. */
static size_t unlearnt_bytes(const torus_row_t *row)
{
    if (TORUS_ALLTOALLV != torus_collectives[row->collective].pattern || 0 == row->unit_load) {
        return row->first_round.inline_limit;
    }
    return TORUS_MAX((size_t) (TORUS_MIN_LEARNT_LOAD / row->unit_load), TORUS_MIN_PACED);
}

/* A forced algorithm changes the flags in an Alltoallv's slots, and may add a round elsewhere. */
static torus_flat_plan_t *create_exchange(const torus_operation_t *operation, int32_t peer)
{
    const torus_first_round_t *round = &operation->row->first_round;
    const size_t blocks = (size_t) torus_block_count(&operation->blocks);
    const size_t stride = TORUS_SLOT_HEADER + round->inline_limit;
    const torus_transport_t *transport = torus_comm_transport(operation->comm);
    const size_t eager = is_alone_on_host(operation->comm) ? torus_eager_fragment(transport)
                                                           : transport->local_eager_limit;
    const size_t slot = TORUS_MAX(TORUS_MIN(TORUS_MIN(MAX_WORKSPACE / blocks, stride), eager - 1),
                                  TORUS_SLOT_HEADER);
    torus_flat_plan_t *plan = create_plan(operation, NULL);

    if (NULL != plan && NULL == operation->row->forced) {
        plan->is_exchange = true;
        plan->peer = peer;
        plan->min_room = round->is_tree || 0 != transport->needs_room ? stride : 0;
        plan->max_loaded_bytes = slot - TORUS_SLOT_HEADER;
        plan->max_bytes = TORUS_MIN(plan->max_loaded_bytes, unlearnt_bytes(operation->row));
        plan->sent_load = torus_alltoallv_load(operation, 1);
        size_workspace(plan, blocks, blocks * TORUS_MAX(slot, plan->min_room));
    }
    return plan;
}

/*
 * At the leaves of a Gather's or Scatter's tree, and at a root that has only leaves, the messages
 * are those of an exchange. Returns the peer of one of them, or TORUS_NONE on any other rank.
 */
static int32_t exchange_peer(const torus_operation_t *operation, const torus_schedule_t *schedule)
{
    const torus_pattern_t pattern = torus_operation_pattern(operation);
    const int32_t messages = count_messages(schedule);
    const bool is_root = torus_comm_rank(operation->comm) == operation->root;

    if ((TORUS_GATHER != pattern && TORUS_SCATTER != pattern)
        || messages != (is_root ? torus_comm_size(operation->comm) - 1 : 1)) {
        return TORUS_NONE;
    }
    for (int32_t i = 0; i < schedule->step_count; ++i) {
        if (TORUS_SEND == schedule->steps[i].kind || TORUS_RECV == schedule->steps[i].kind) {
            return schedule->steps[i].peer;
        }
    }
    return TORUS_NONE;
}

/* A list awaits what the next send needs, which must not depend on a later send to another peer. */
static bool has_sends_in_order(const torus_algorithm_t *algorithm, const torus_schedule_t *schedule)
{
    int32_t peer = TORUS_NONE;

    for (int32_t i = 0; algorithm->sends_peer_by_peer && i < schedule->step_count; ++i) {
        const torus_step_t *step = &schedule->steps[i];

        if (TORUS_SEND == step->kind && TORUS_NONE != peer && peer != step->peer) {
            return false;
        }
        peer = TORUS_SEND == step->kind ? step->peer : peer;
    }
    return true;
}

static torus_flat_plan_t *plan_from(const torus_operation_t *operation,
                                    const torus_schedule_t *schedule)
{
    if (!torus_flat_can_list(schedule, torus_flat_has_slots(operation->collective))
        || !has_sends_in_order(operation->main.key.algorithm, schedule)) {
        return create_plan(operation, NULL);
    }
    const int32_t peer = exchange_peer(operation, schedule);

    return TORUS_NONE == peer ? create_plan(operation, schedule) : create_exchange(operation, peer);
}

static torus_flat_plan_t *plan_like(const torus_operation_t *operation)
{
    const torus_first_round_t *round = &operation->row->first_round;
    torus_cached_plan_t *cached = NULL;
    torus_flat_plan_t *plan = NULL;

    if (NULL != round->algorithm && !round->is_tree) {
        return create_exchange(operation, operation->root);
    }
    if (NULL == round->algorithm && operation->action.learns) {
        return create_plan(operation, NULL);
    }
    if (TORUS_OK == torus_plans_get(&operation->comm->team->plans, &operation->main.key, &cached)) {
        plan = plan_from(operation, cached->schedule);
        torus_plan_release(cached, NULL);
    }
    return plan;
}

/* Whether the call did nothing but what any small call like it would do. */
static bool was_plain(const torus_operation_t *operation)
{
    if (!torus_may_run_flat(operation->collective) || NULL == operation->algorithm
        || TORUS_OK != torus_operation_status(operation)) {
        return false;
    }
    return NULL == operation->row->first_round.algorithm
               ? !operation->has_short_blocks
               : operation->main.port.mode >= TORUS_PORT_ONE_SLOT;
}

/* 0 if such a call is never looked up. */
static uint64_t key_of(const torus_operation_t *operation)
{
    const torus_reduction_t *reduction = &operation->reduction;
    size_t bytes = 0;

    if (torus_flat_has_slots(operation->collective)) {
        return torus_flat_key(operation->collective, operation->root, 0, 0, false);
    }
    if (NULL == reduction->op) {
        bytes = operation->key.spec.bytes;
    } else if (reduction->is_builtin && reduction->commutes) {
        for (int32_t i = 0; i < operation->blocks.count[TORUS_INPUT]; ++i) {
            bytes += operation->blocks.of[TORUS_INPUT][i].bytes;
        }
    }
    return bytes - 1 < TORUS_MAX_FLAT_BYTES
               ? torus_flat_key(operation->collective, operation->root, bytes, reduction->element,
                                reduction->is_exact)
               : 0;
}

static void add_plan(const torus_operation_t *operation)
{
    torus_flat_plans_t *plans = &operation->comm->team->flat_plans;
    const uint64_t key = torus_flat_plans_are_full(plans) ? 0 : key_of(operation);

    if (0 == key || 0 != (operation->row->variant & TORUS_VARIANT_LINEAR)
        || NULL != torus_flat_plans_find(plans, key)) {
        return;
    }
    const bool may_combine =
        TORUS_COLL_alltoallv == operation->collective && torus_combining_is_possible(operation);

    torus_comm_lock(operation->comm);
    torus_flat_plan_t *plan = plan_like(operation);

    if (NULL != plan) {
        plan->key = key;
        plan->may_combine = may_combine;
        torus_flat_plans_add(plans, plan);
    }
    torus_comm_unlock(operation->comm);
}

void torus_flatten(const torus_operation_t *operation)
{
    operation->comm->lacks_flat_plan = false;
    if (was_plain(operation)) {
        add_plan(operation);
    }
}

void torus_flatten_rehearsal(const torus_operation_t *operation)
{
    if (torus_flat_has_slots(operation->collective)
            ? operation->main.port.mode >= TORUS_PORT_ONE_SLOT
            : NULL != operation->algorithm && torus_flat_has_models(operation->collective)) {
        add_plan(operation);
    }
}

const torus_flat_plan_t *torus_flatten_by_model(torus_comm_t *comm, torus_collective_t collective,
                                                size_t bytes)
{
    torus_comm_lock(comm);
    const torus_flat_plan_t *plan =
        torus_flat_models_shrink(&comm->team->flat_plans, collective, bytes);
    torus_comm_unlock(comm);

    comm->lacks_flat_plan = NULL == plan;
    return plan;
}
