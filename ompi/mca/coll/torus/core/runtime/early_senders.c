/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/early_senders.h"

#include "runtime/chunks.h"
#include "runtime/learning.h"
#include "runtime/sizes.h"
#include "runtime/slots.h"

/* In seconds. Senders that are a little late are better paced together with the rest. */
#define PATIENCE 0.1

typedef struct {
    torus_runner_t runner;
    torus_blocks_t blocks; /* the operation's, with the lengths of one batch */
    size_t *sizes;
    bool *is_taken; /* by rank */
    double since;   /* 0 until this start has stalled */
} state_t;

static state_t *create_state(torus_operation_t *operation)
{
    const int32_t size = torus_comm_size(operation->comm);
    state_t *state = torus_operation_allocate(operation, sizeof(*state));
    size_t *sizes = torus_operation_allocate(operation, (size_t) size * sizeof(*sizes));
    bool *is_taken = torus_operation_allocate(operation, (size_t) size * sizeof(*is_taken));

    if (NULL == state || NULL == sizes || NULL == is_taken) {
        return NULL;
    }
    *state = (state_t){.sizes = sizes,
                       .is_taken = memset(is_taken, 0, (size_t) size * sizeof(*is_taken))};
    if (!torus_blocks_create(&state->blocks, &operation->arena, 1, size)) {
        torus_operation_check(operation, TORUS_ERR_MEMORY);
        return NULL;
    }
    torus_runner_init(&state->runner, &operation->notices);
    operation->side = &state->runner;
    return operation->state = state;
}

/* A slot whose message has not come looks like that of an empty block. */
static void list_batch(const torus_operation_t *operation, state_t *state)
{
    for (int32_t rank = 0; rank < state->blocks.count[TORUS_OUTPUT]; ++rank) {
        const torus_slot_header_t header =
            torus_slot_header(operation->slots.of[TORUS_OUTPUT][rank].memory);
        const bool is_new = 0 == (header.flags & TORUS_SLOT_INLINE) && !state->is_taken[rank]
                            && rank != operation->root;

        state->blocks.of[TORUS_OUTPUT][rank] = operation->blocks.of[TORUS_OUTPUT][rank];
        state->blocks.of[TORUS_OUTPUT][rank].length = state->sizes[rank] =
            is_new ? header.bytes : 0;
        state->is_taken[rank] |= is_new;
    }
}

static void take_batch(torus_operation_t *operation, state_t *state)
{
    torus_plan_key_t key = operation->key;
    torus_action_t action;

    list_batch(operation, state);
    torus_key_set_sizes(&key, state->sizes);
    if (0 == key.spec.bytes) {
        return;
    }
    torus_row_t *row = torus_learning_row(operation, operation->row,
                                          operation->row->unit_load * (double) key.spec.bytes);
    if (torus_operation_look_up(operation, row, key.spec.bytes, &action)) {
        key.chunk =
            torus_fixed_chunk_size(torus_comm_settings(operation->comm)->scratch, key.max_blocks);
        torus_key_follow(&key, torus_comm_settings(operation->comm), &action.recipe, row->view);
        torus_operation_open_port(operation, &state->runner, &key.spec);
        torus_runner_start(&state->runner, &key, &state->blocks);
    }
}

static void take_if_stalled(torus_operation_t *operation)
{
    if (1 != operation->notices.countdown) {
        return;
    }
    const double now = operation->comm->host->now(operation->comm->context);
    state_t *state = NULL == operation->state ? create_state(operation) : operation->state;

    if (NULL != state && 0 == state->since) {
        state->since = now;
    } else if (NULL != state && now > state->since + PATIENCE
               && torus_runner_advance(&state->runner)) {
        take_batch(operation, state);
    }
}

/* A forced algorithm or a rule may need all ranks at once. */
void torus_early_senders_watch(torus_operation_t *operation)
{
    const torus_row_t *row = operation->row;

    if (TORUS_GATHER == torus_operation_pattern(operation)
        && torus_comm_rank(operation->comm) == operation->root && !row->first_round.is_tree
        && NULL == row->forced && !row->has_rules) {
        operation->while_waiting = take_if_stalled;
    }
}

void torus_early_senders_finish(torus_operation_t *operation)
{
    state_t *state = operation->state;

    operation->while_waiting = NULL;
    for (int32_t rank = 0; NULL != state && rank < state->blocks.count[TORUS_OUTPUT]; ++rank) {
        if (state->is_taken[rank]) {
            operation->blocks.of[TORUS_OUTPUT][rank].length = 0;
        }
        state->is_taken[rank] = false;
        state->since = 0;
    }
}
