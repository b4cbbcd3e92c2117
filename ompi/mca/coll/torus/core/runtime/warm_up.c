/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/warm_up.h"

#include "base/arithmetic.h"
#include "runtime/dispatch.h"
#include "runtime/flat_models.h"
#include "runtime/flatten.h"
#include "runtime/handover.h"

/* Blocks of a multiple of this leave no gaps in a schedule's scratch memory. */
#define MODEL_GRAIN ((size_t) 64)

static torus_status_t refuse_send(void *context, int32_t peer, int tag, const void *bytes,
                                  size_t length, bool is_synchronous, void **request)
{
    (void) context, (void) peer, (void) tag, (void) bytes, (void) length, (void) is_synchronous;
    *request = NULL;
    return TORUS_ERR_TRANSPORT;
}

static torus_status_t refuse_recv(void *context, int32_t peer, int tag, void *bytes, size_t length,
                                  void **request)
{
    return refuse_send(context, peer, tag, bytes, length, false, request);
}

static int32_t find_no_message(void *context, int tag, void *bytes, size_t length)
{
    (void) context, (void) tag, (void) bytes, (void) length;
    return TORUS_NONE;
}

/* An operation without tags tells no peer of its failure. */
static int reserve_no_tags(void *context, torus_form_t form, int count)
{
    (void) context, (void) form, (void) count;
    return 0;
}

static torus_status_t refuse_reduce(void *op, void *type, const char *source, char *target,
                                    size_t length)
{
    (void) op, (void) type, (void) source, (void) target, (void) length;
    return TORUS_ERR_TRANSPORT;
}

static void do_nothing(void *context)
{
    (void) context;
}

static double stand_still(void *context)
{
    (void) context;
    return 0;
}

/* On this host, a call gets as far as its first message. */
static const torus_host_ops_t unplugged = {.send = refuse_send,
                                           .recv = refuse_recv,
                                           .poll = find_no_message,
                                           .reserve_tags = reserve_no_tags,
                                           .reduce = refuse_reduce,
                                           .lock = do_nothing,
                                           .unlock = do_nothing,
                                           .now = stand_still};

static bool lay_out(torus_operation_t *operation, char memory[2][TORUS_MAX_FLAT_BYTES],
                    size_t bytes)
{
    const torus_comm_t *comm = operation->comm;
    const torus_coll_spec_t spec = torus_comm_spec(comm, torus_operation_pattern(operation), 1);
    torus_blocks_t *blocks = &operation->blocks;

    if (!torus_blocks_create(blocks, &operation->arena,
                             torus_spec_blocks(&spec, torus_comm_rank(comm), TORUS_INPUT),
                             torus_spec_blocks(&spec, torus_comm_rank(comm), TORUS_OUTPUT))) {
        return false;
    }
    for (int buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
        for (int32_t i = 0; i < blocks->count[buffer]; ++i) {
            blocks->of[buffer][i] = torus_raw_block(memory[buffer], bytes);
        }
    }
    if (torus_pattern_reduces(spec.pattern)) {
        operation->reduction =
            (torus_reduction_t){.op = memory, .element = 1, .commutes = true, .is_builtin = true};
    }
    return true;
}

/* A call from rank 0, the usual root. Returns its row, or NULL if memory ran out. */
static torus_row_t *rehearse(torus_comm_t *comm, torus_collective_t collective, size_t bytes)
{
    torus_operation_t operation;
    char memory[2][TORUS_MAX_FLAT_BYTES] = {{0}};

    torus_operation_init(&operation, comm, collective, TORUS_BLOCKING);
    if (lay_out(&operation, memory, bytes) && torus_operation_prepare(&operation)) {
        torus_operation_start(&operation);
        while (!torus_operation_advance(&operation)) {
        }
        if (TORUS_ERR_TRANSPORT == torus_operation_status(&operation)) {
            torus_flatten_rehearsal(&operation);
        }
    }
    torus_operation_destroy(&operation);
    return operation.row;
}

static void fill_small_sizes(torus_table_t *table, torus_row_t *row)
{
    const size_t last = TORUS_COLL_barrier == row->collective ? 1 : TORUS_MAX_FLAT_BYTES;
    torus_action_t action;

    for (size_t bytes = 1; bytes <= last; bytes = torus_class_last(bytes) + 1) {
        torus_table_action(table, row, bytes, &action);
    }
}

/* Of the largest size in the range that runs flat. Returns where the next range starts. */
static size_t make_model(torus_comm_t *comm, const torus_row_t *row, size_t first)
{
    torus_flat_plans_t *plans = &comm->team->flat_plans;
    const size_t last =
        TORUS_MIN(torus_range_last(&row->ranges, torus_ranges_find(&row->ranges, first)),
                  TORUS_MAX_FLAT_BYTES);

    for (size_t bytes = last - last % MODEL_GRAIN; bytes >= TORUS_MAX(first, MODEL_GRAIN);
         bytes = ((size_t) 1 << torus_log2_up((int64_t) bytes)) / 2) {
        rehearse(comm, row->collective, bytes);
        const torus_flat_model_t model = {
            .plan =
                torus_flat_plans_find(plans, torus_flat_key(row->collective, 0, bytes, 0, false)),
            .collective = row->collective,
            .least_bytes = first,
            .bytes = bytes};

        if (torus_flat_models_add(plans, model)) {
            break;
        }
    }
    return last + 1;
}

/* Writing to it takes the page faults now. */
static void make_workspace(torus_team_t *team)
{
    torus_workspace_t *workspace =
        torus_workspace_borrow(team, torus_flat_plans_workspace(&team->flat_plans));

    if (NULL != workspace) {
        memset(workspace->messages, 0, workspace->size);
        torus_workspace_release(team, workspace);
    }
}

void torus_warm_up(torus_team_t *team)
{
    torus_comm_t comm = {.team = team, .host = &unplugged, .unvoted_calls = 1};

    for (int collective = 0; collective < TORUS_COLLECTIVE_COUNT; ++collective) {
        const bool is_served =
            !torus_falls_back_early(&team->table.fallback, collective, TORUS_BLOCKING, SIZE_MAX);

        if (is_served && (torus_may_run_flat(collective) || TORUS_COLL_barrier == collective)) {
            torus_row_t *row = rehearse(&comm, collective, 1);

            if (NULL != row) {
                fill_small_sizes(&team->table, row);
            }
            for (size_t bytes = 1; NULL != row && torus_flat_has_models(collective)
                                   && bytes <= TORUS_MAX_FLAT_BYTES;) {
                bytes = make_model(&comm, row, bytes);
            }
        }
    }
    torus_comm_destroy(&comm);
    make_workspace(team);
    /* Last, so that the first real plans find this memory free, and its pages mapped. */
    torus_plans_clear(&team->plans);
}
