/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/equal_blocks.h"

#include "base/arithmetic.h"
#include "runtime/learning.h"

static size_t own_size(const torus_operation_t *operation)
{
    return operation->blocks.of[TORUS_INPUT][0].bytes;
}

/* The plan has blocks of key.spec.bytes. A shorter one leaves the rest of its place untouched. */
static void fit_to_plan(torus_operation_t *operation, torus_block_t *output)
{
    const size_t planned = operation->key.spec.bytes;

    operation->is_truncated |= output->length > TORUS_MIN(output->bytes, planned);
    operation->has_short_blocks |= output->length < planned;
    output->length = TORUS_MIN(output->length, planned);
}

/* The asker sends no data before it has this answer, but this rank may be running already. */
static void answer(torus_operation_t *operation, int32_t peer, torus_notice_t notice)
{
    torus_block_t *output = &operation->blocks.of[TORUS_OUTPUT][peer];

    output->length = notice.value;
    fit_to_plan(operation, output);
    if (operation->has_short_blocks) {
        operation->main.has_short_blocks = true;
        operation->main.port.mode = TORUS_PORT_SHORT;
    }
    torus_notice_send(&operation->notices, peer,
                      (torus_notice_t){TORUS_NOTICE_SENDS_EXACT, own_size(operation)});
}

/* Ranks that have started fix the plan's size. Without them, it is that of the largest block. */
static void hear(torus_operation_t *operation, int32_t peer, torus_notice_t notice)
{
    bool *is_fixed = operation->state;
    size_t *planned = &operation->key.spec.bytes;

    operation->blocks.of[TORUS_OUTPUT][peer].length = notice.value;
    if (TORUS_NOTICE_SENDS_EXACT == notice.kind) {
        torus_operation_check(operation, *is_fixed && notice.value != *planned ? TORUS_ERR_TRUNCATE
                                                                               : TORUS_OK);
        *planned = notice.value;
        *is_fixed = true;
    } else if (!*is_fixed) {
        *planned = TORUS_MAX(*planned, notice.value);
    }
    --operation->awaited_notices;
}

static void run(torus_operation_t *operation)
{
    const size_t bytes = operation->key.spec.bytes;

    if (0 != bytes
        && torus_operation_look_up(operation, operation->row, bytes, &operation->action)) {
        torus_learning_run(operation, bytes);
    }
}

static void run_with_sizes_heard(torus_operation_t *operation)
{
    const torus_blocks_t *blocks = &operation->blocks;

    blocks->of[TORUS_OUTPUT][torus_comm_rank(operation->comm)].length = own_size(operation);
    for (int32_t i = 0; i < blocks->count[TORUS_INPUT]; ++i) {
        blocks->of[TORUS_INPUT][i].length =
            TORUS_MIN(own_size(operation), operation->key.spec.bytes);
    }
    for (int32_t i = 0; i < blocks->count[TORUS_OUTPUT]; ++i) {
        fit_to_plan(operation, &blocks->of[TORUS_OUTPUT][i]);
    }
    run(operation);
}

/* A persistent request's sizes never change, so only its first start can have questions. */
void torus_equal_blocks_start(torus_operation_t *operation)
{
    if (NULL != operation->on_notice) {
        run(operation);
        return;
    }
    operation->key.spec.bytes = own_size(operation);
    if (own_size(operation) == operation->blocks.of[TORUS_OUTPUT][0].bytes) {
        operation->on_notice = answer;
        run(operation);
        return;
    }
    bool *is_fixed = operation->state = torus_operation_allocate(operation, sizeof(*is_fixed));
    if (NULL != is_fixed) {
        *is_fixed = false;
        operation->on_notice = hear;
        operation->awaited_notices = torus_comm_size(operation->comm) - 1;
        operation->next = run_with_sizes_heard;
        torus_notice_send_to_all(&operation->notices,
                                 (torus_notice_t){TORUS_NOTICE_SENDS, own_size(operation)});
    }
}
