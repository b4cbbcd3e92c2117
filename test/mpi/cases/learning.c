/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Calls that repeat until torus has learnt them. learning.sh reads what it tried. */

#include "cases/cases.h"

#define REPEATS 22
#define BYTES 20000

/* A rooted call learns only where its sender would wait anyway. */
#define PAST_EAGER 70000

/* The root moves and the types change, and requests come in between. */
static void repeat(call_plan_t plan, MPI_Comm comm)
{
    const bool reduces = torus_pattern_reduces(collectives[plan.collective].pattern);
    const bool is_regular = BLOCKS_REGULAR == collectives[plan.collective].arrangement;

    plan.algorithm = reduces || BARRIER == plan.collective ? NULL : "any";
    for (int i = 0; i < REPEATS; ++i) {
        job_enter("learning %s, call %d", collectives[plan.collective].name, i);
        plan.edits = is_regular ? i : 0;
        plan.retyping = reduces ? 0 : i;
        plan.form = BLOCKING;
        call_once(&plan, comm);
        if (0 == i % 7) {
            plan.form = 0 == i % 2 ? NONBLOCKING : PERSISTENT;
            call_once(&plan, comm);
        }
    }
}

void case_learning(void)
{
    MPI_Comm comm = fresh_world();

    for (int collective = 0; collective < COLLECTIVE_COUNT; ++collective) {
        call_plan_t plan = plan_of(collective, PAST_EAGER);

        plan.reduction = REDUCE_SUM;
        repeat(plan, comm);
    }
    MPI_Comm_free(&comm);
}

/* Handing on is among the trials, and han would overrun these buffers. */
void case_learning_large(void)
{
    for (int i = 0; i < 2; ++i) {
        call_plan_t plan = plan_of(ALLREDUCE, (5 + i) * BYTES);

        plan.reduction = REDUCE_SUM;
        plan.place = 0 == i ? IN_PLACE : OUT_OF_PLACE;
        repeat(plan, MPI_COMM_WORLD);
    }
}

void case_learning_floats(void)
{
    for (int collective = ALLREDUCE; collective <= REDUCE_SCATTER_BLOCK; ++collective) {
        call_plan_t plan = plan_of(collective, 30 * BYTES);
        uint64_t first = 0;

        plan.reduction = REDUCE_FLOAT_SUM;
        call_t *call = call_create(&plan, MPI_COMM_WORLD);
        for (int i = 0; i < REPEATS; ++i) {
            job_enter("learning a floating-point %s, call %d", collectives[collective].name, i);
            call_run(call, 1);
            first = 0 == i ? call->checksum : first;
            REQUIRE(first == call->checksum);
        }
        call_free(call);
    }
}

/* Many sizes in turn, none of them more than six times. Similar ones share their trials. */
void case_learning_many(void)
{
    for (int i = 0; i < 3 * 140; ++i) {
        call_plan_t plan = plan_of(BCAST, PAST_EAGER + 200 * (i / 3 % 135));

        plan.seed = 1;
        plan.variety = TYPES_ALIKE;
        job_enter("learning many, call %d", i);
        call_once(&plan, MPI_COMM_WORLD);
    }
}
