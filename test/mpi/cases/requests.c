/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Non-blocking and persistent calls. */

#include "cases/cases.h"

enum {
    OUTSTANDING = 2 * KINDS,
    REQUESTS = 2 * COLLECTIVE_COUNT
};

static void finish_and_free(call_t *call)
{
    call_finish(call);
    call_free(call);
}

/* A rank starts only once the one before it has returned from starting. */
static void start_in_turn(call_t *call)
{
    if (call->rank > 0) {
        MPI_Recv(NULL, 0, MPI_INT, call->rank - 1, 0, call->comm, MPI_STATUS_IGNORE);
    }
    call_start(call, 0);
    if (call->rank + 1 < call->size) {
        MPI_Send(NULL, 0, MPI_INT, call->rank + 1, 0, call->comm);
    }
}

/* A communicator's first call does not block, and calls of any form can follow while it pends. */
void case_first_call(void)
{
    for (int kind = COLLECTIVE_COUNT; kind < KINDS; ++kind) {
        const call_plan_t plan = plan_of(kind, 3000);
        const call_plan_t next = plan_of(7 * kind + 1, 3000);
        MPI_Comm comm = fresh_world();

        job_enter("first_call, of kind %d", kind);
        call_t *call = call_create(&plan, comm);
        start_in_turn(call);
        call_once(&next, comm);
        finish_and_free(call);
        MPI_Comm_free(&comm);
    }
}

/* A call advances while all ranks but one wait for something else: word that it has finished. */
void case_background(void)
{
    for (int kind = COLLECTIVE_COUNT; kind < KINDS; ++kind) {
        const call_plan_t plan = plan_of(kind, LARGE);
        MPI_Comm comm = fresh_world();

        job_enter("background, of kind %d", kind);
        call_t *call = call_create(&plan, comm);
        call_start(call, 0);
        if (call->rank != call->terms.root) {
            MPI_Recv(NULL, 0, MPI_INT, call->terms.root, 0, comm, MPI_STATUS_IGNORE);
        }
        call_finish(call);
        for (int rank = 0; call->rank == call->terms.root && rank < call->size; ++rank) {
            if (rank != call->rank) {
                MPI_Send(NULL, 0, MPI_INT, rank, 0, comm);
            }
        }
        call_free(call);
        MPI_Comm_free(&comm);
    }
}

/* An order of the rank's own. */
static void draw_order(int *order, int count, int round)
{
    random_t random = {mix((uint64_t) round, (uint64_t) rank_in(MPI_COMM_WORLD))};
    random_order(&random, order, count);
}

/*
 * The scans and the duplicate are libnbc's, and draw tags from the same counter. The duplicate
 * starts last: it draws at times that differ between ranks, which libnbc itself cannot survive.
 */
void case_outstanding(void)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm comm = fresh_world();
    MPI_Comm duplicate = MPI_COMM_NULL;
    call_t *calls[OUTSTANDING];
    MPI_Request others[OUTSTANDING + 1];
    int sums[OUTSTANDING];
    int order[OUTSTANDING];

    for (int i = 0; i < OUTSTANDING; ++i) {
        const call_plan_t plan = plan_of(COLLECTIVE_COUNT + i, 0 == i % 4 ? LARGE : SMALL);

        calls[i] = call_create(&plan, comm);
        call_start(calls[i], 0);
        sums[i] = i;
        MPI_Iscan(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, comm, &others[i]);
    }
    MPI_Comm_idup(comm, &duplicate, &others[OUTSTANDING]);
    for (int kind = 0; kind < COLLECTIVE_COUNT; ++kind) {
        const call_plan_t plan = plan_of(kind, SMALL);
        call_once(&plan, comm);
    }
    draw_order(order, OUTSTANDING, 0);
    for (int i = 0; i < OUTSTANDING; ++i) {
        finish_and_free(calls[order[i]]);
    }
    MPI_Waitall(OUTSTANDING + 1, others, MPI_STATUSES_IGNORE);
    for (int i = 0; i < OUTSTANDING; ++i) {
        REQUIRE(i * (rank + 1) == sums[i]);
    }
    sweep(duplicate, SMALL);
    MPI_Comm_free(&duplicate);
    MPI_Comm_free(&comm);
}

/* Ranks may start persistent calls in different orders, and free one that was never started. */
void case_start_order(void)
{
    call_t *calls[REQUESTS];
    int order[REQUESTS];

    for (int i = 0; i < REQUESTS; ++i) {
        call_plan_t plan = plan_of(i, 0 == i % 2 ? LARGE : SMALL);

        plan.form = PERSISTENT;
        call_free(call_create(&plan, MPI_COMM_WORLD));
        calls[i] = call_create(&plan, MPI_COMM_WORLD);
    }
    for (int round = 0; round < 3; ++round) {
        draw_order(order, REQUESTS, round);
        for (int i = 0; i < REQUESTS; ++i) {
            call_start(calls[order[i]], (uint64_t) round);
        }
        for (int i = 0; i < REQUESTS; ++i) {
            call_finish(calls[i]);
        }
    }
    for (int i = 0; i < REQUESTS; ++i) {
        call_free(calls[i]);
    }
}

static int live_types;

static int count_deletion(MPI_Datatype type, int key, void *value, void *extra)
{
    (void) type, (void) key, (void) value, (void) extra;
    --live_types;
    return MPI_SUCCESS;
}

/* Open MPI deletes a datatype's attributes when the last reference to it goes. */
static void watch_types(const buffer_t *buffer, int key)
{
    for (int i = 0; i < buffer->layout_count; ++i) {
        if (buffer->layouts[i].owns_type) {
            MPI_Type_set_attr(buffer->layouts[i].type, key, NULL);
            ++live_types;
        }
    }
}

/* Datatypes and operations outlive their handles while a call needs them, and no longer. */
void case_freed_handles(void)
{
    MPI_Comm comm = fresh_world();
    int key = MPI_KEYVAL_INVALID;

    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, count_deletion, &key, NULL);
    for (int number = 0; number < 2 * KINDS; ++number) {
        call_plan_t plan = plan_of(number, number < KINDS ? LARGE : SMALL);

        job_enter("freed_handles, number %d", number);
        plan.reduction = number < KINDS ? REDUCE_USER_SUM : REDUCE_USER_COMPOSE;
        call_t *call = call_create(&plan, comm);
        watch_types(&call->input, key);
        watch_types(&call->output, key);
        if (BLOCKING == plan.form) {
            call_start(call, 0);
        } else {
            start_in_turn(call);
        }
        call_free_handles(call);
        if (PERSISTENT == plan.form) {
            call_finish(call);
            call_start(call, 1);
        }
        finish_and_free(call);
    }
    MPI_Comm_free(&comm);
    MPI_Type_free_keyval(&key);
    REQUIRE(0 == live_types);
}

void case_freed_comm(void)
{
    for (int kind = COLLECTIVE_COUNT; kind < KINDS; ++kind) {
        const call_plan_t plan = plan_of(kind, LARGE);
        MPI_Comm comm = fresh_world();

        job_enter("freed_comm, of kind %d", kind);
        call_t *call = call_create(&plan, comm);
        start_in_turn(call);
        MPI_Comm_free(&comm);
        /* This one must not be given the context that the pending call still uses. */
        comm = fresh_world();
        call_once(&plan, comm);
        finish_and_free(call);
        MPI_Comm_free(&comm);
    }
}
