/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "runtime/flat.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "runtime/backlog.h"
#include "runtime/slots.h"

/* A call that has waited this long becomes an operation, since only those look for notices. */
#define MAX_IDLE_POLLS 512

/* Sets of steps have a bit for each. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares i
#define FOR_EACH_STEP(i, set)                                                                      \
    for (uint64_t rest = (set), i; 0 != rest && (i = (uint64_t) __builtin_ctzll(rest), true);      \
         rest &= rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    const torus_comm_t *comm;
    const torus_flat_plan_t *plan;
    torus_workspace_t *workspace;
    size_t unit;     /* bytes in the plan's unit */
    uint64_t header; /* of every slot, or 0 where there are none */
    uint64_t waiting;
    uint64_t open; /* with a request */
    void **requests;
} flat_run_t;

static torus_workspace_t *borrow_workspace(const torus_comm_t *comm, size_t size)
{
    torus_workspace_t *workspace = atomic_exchange(&comm->team->flat_plans.spare, NULL);

    if (NULL == workspace || workspace->size < size) {
        free(workspace);
        if (NULL != (workspace = malloc(sizeof(*workspace) + size))) {
            workspace->size = size;
        }
    }
    return workspace;
}

void torus_workspace_release(const torus_comm_t *comm, torus_workspace_t *workspace)
{
    torus_workspace_t *other = atomic_exchange(&comm->team->flat_plans.spare, workspace);

    if (NULL != other) {
        free(other);
    }
}

static inline torus_status_t count(const flat_run_t *run, const torus_flat_step_t *step,
                                   size_t length)
{
    return 0 == run->plan->senders ? TORUS_OK
                                   : torus_backlog_count(run->comm->backlog, run->comm, step->peer,
                                                         TORUS_SEND == step->kind, length);
}

/* Returns false if the message is not as expected. Its step is then not done. */
static inline bool end_message(flat_run_t *run, uint64_t index)
{
    const torus_flat_step_t *step = &run->plan->steps[index];
    const torus_completion_t *completion = &run->workspace->completions[index];
    const char *landed = run->workspace->bytes + step->landing;
    const size_t length = step->length * run->unit;

    run->open &= ~((uint64_t) 1 << index);
    run->workspace->ended |= (uint64_t) 1 << index;
    if (TORUS_SEND == step->kind) {
        return TORUS_OK == completion->status
               && (0 == run->plan->senders
                   || !torus_backlog_holds(run->comm->backlog, run->comm, step->peer,
                                           run->plan->senders, INT64_MAX));
    }
    if (TORUS_OK != completion->status || length != completion->length) {
        return false;
    }
    for (size_t offset = 0; 0 != run->header && offset < length; offset += run->unit) {
        if (0 != memcmp(landed + offset, &run->header, TORUS_SLOT_HEADER)) {
            return false;
        }
    }
    memcpy(run->workspace->bytes + step->to * run->unit, landed, length);
    return true;
}

/* If a message cannot start, the operation tries again and reports it. */
static inline bool start_step(flat_run_t *run, uint64_t index)
{
    const torus_comm_t *comm = run->comm;
    const torus_flat_step_t *step = &run->plan->steps[index];
    char *bytes = run->workspace->bytes;
    const char *from = bytes + step->from * run->unit;
    const size_t length = step->length * run->unit;
    const int tag = run->workspace->tag - run->plan->tag;
    void **request = &run->requests[index];
    torus_status_t status;

    run->waiting &= ~((uint64_t) 1 << index);
    if (TORUS_COPY == step->kind) {
        memmove(bytes + step->to * run->unit, from, length);
        return true;
    }
    if (TORUS_RECV == step->kind) {
        status =
            comm->host->recv(comm->context, step->peer, tag, bytes + step->landing,
                             step->length * TORUS_MAX(run->unit, run->plan->tree_stride), request);
    } else if (TORUS_OK == (status = count(run, step, length))) {
        status = comm->host->send(comm->context, step->peer, tag, from, length, false, request);
    }
    run->open |= (uint64_t) (TORUS_OK == status) << index;
    return TORUS_OK == status;
}

/* No message of a flat plan is empty, so an empty receive was cancelled. */
static inline bool has_ended(const flat_run_t *run, uint64_t index)
{
    const torus_flat_step_t *step = &run->plan->steps[index];
    torus_completion_t *completion = &run->workspace->completions[index];

    if (!run->comm->host->test(run->comm->context, run->requests[index], completion)) {
        return false;
    }
    if (TORUS_RECV == step->kind && 0 != completion->length) {
        const torus_status_t status = count(run, step, completion->length);

        completion->status = TORUS_OK == completion->status ? status : completion->status;
    }
    return true;
}

static inline bool run_steps(flat_run_t *run)
{
    for (int idle = 0; idle < MAX_IDLE_POLLS;) {
        const uint64_t unfinished = run->waiting | run->open;

        FOR_EACH_STEP (i, run->waiting) {
            const torus_flat_step_t *step = &run->plan->steps[i];

            if (0 == (step->after_done & (run->waiting | run->open))
                && 0 == (step->after_started & run->waiting) && !start_step(run, i)) {
                return false;
            }
        }
        FOR_EACH_STEP (i, run->open) {
            if (has_ended(run, i) && !end_message(run, i)) {
                return false;
            }
        }
        if (0 == (run->waiting | run->open)) {
            return true;
        }
        if (unfinished == (run->waiting | run->open)) {
            run->comm->host->progress(run->comm->context);
            ++idle;
        }
    }
    return false;
}

/* Ends the open requests of one kind. A receive is cancelled, unless its message has come. */
static void wind_up(const flat_run_t *run, torus_step_kind_t kind)
{
    const torus_comm_t *comm = run->comm;

    FOR_EACH_STEP (i, run->open) {
        const torus_completion_t *completion = &run->workspace->completions[i];

        if (kind != run->plan->steps[i].kind) {
            continue;
        }
        if (TORUS_RECV == kind) {
            comm->host->cancel(comm->context, run->requests[i]);
        }
        while (!has_ended(run, i)) {
            comm->host->progress(comm->context);
        }
        if (TORUS_SEND == kind || TORUS_OK != completion->status || 0 != completion->length) {
            run->workspace->ended |= (uint64_t) 1 << i;
        }
    }
}

bool torus_flat_run(torus_comm_t *comm, const torus_flat_plan_t *plan, const char *input,
                    char *output, size_t bytes)
{
    const size_t header = 0 == plan->key_bytes ? TORUS_SLOT_HEADER : 0;
    void *requests[TORUS_MAX_FLAT_STEPS];
    flat_run_t run = {.comm = comm,
                      .plan = plan,
                      .unit = 0 == header ? 1 : header + bytes,
                      .waiting = UINT64_MAX >> (TORUS_MAX_FLAT_STEPS - plan->step_count),
                      .requests = requests};

    if (NULL == torus_comm_backlog(comm)
        || NULL == (run.workspace = borrow_workspace(comm, plan->workspace_bytes))) {
        return false;
    }
    run.workspace->plan = plan;
    run.workspace->tag = comm->host->reserve_tags(comm->context, true, TORUS_TAG_COUNT);
    run.workspace->ended = 0;

    char *slot = run.workspace->bytes;
    if (0 == header) {
        memcpy(slot, input, (size_t) plan->blocks[TORUS_INPUT] * bytes);
    } else {
        run.header = torus_slot_word((torus_slot_header_t){bytes, TORUS_SLOT_INLINE});
        for (int32_t i = 0; i < plan->blocks[TORUS_INPUT]; ++i, slot += run.unit) {
            memcpy(slot, &run.header, TORUS_SLOT_HEADER);
            memcpy(slot + header, input + (size_t) i * bytes, bytes);
        }
    }
    if (!run_steps(&run)) {
        /* Sends first: where the eager limit is set low, the peer's sends need these receives. */
        wind_up(&run, TORUS_SEND);
        wind_up(&run, TORUS_RECV);
        comm->handover = run.workspace;
        return false;
    }
    slot = run.workspace->bytes + plan->first_output * run.unit;
    for (int32_t i = 0; i < plan->blocks[TORUS_OUTPUT]; ++i, slot += header + bytes) {
        memcpy(output + (size_t) i * bytes, slot + header, bytes);
    }
    ++comm->blocking_calls;
    torus_workspace_release(comm, run.workspace);
    return true;
}

bool torus_handover_take(torus_workspace_t *handover, torus_step_kind_t kind, int32_t peer, int tag,
                         char *target, size_t capacity, torus_completion_t *completion)
{
    FOR_EACH_STEP (i, tag == handover->tag - handover->plan->tag ? handover->ended : 0) {
        const torus_flat_step_t *step = &handover->plan->steps[i];

        if (kind == step->kind && peer == step->peer) {
            handover->ended &= ~((uint64_t) 1 << i);
            *completion = handover->completions[i];
            if (TORUS_RECV == kind) {
                memcpy(target, handover->bytes + step->landing,
                       TORUS_MIN(completion->length, capacity));
            }
            return true;
        }
    }
    return false;
}
