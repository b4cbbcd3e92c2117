/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "support/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TEXT_SIZE 160

static buffer_plan_t one_block(const call_t *call, int units)
{
    return (buffer_plan_t){
        .variety = call->plan.variety, .unit = call->terms.unit, .blocks = 1, .units = {units}};
}

static buffer_plan_t block_a_rank(const call_t *call, bool receiving)
{
    const collective_t *collective = &collectives[call->plan.collective];
    buffer_plan_t plan = one_block(call, 0);

    plan.arrangement = collective->arrangement;
    plan.blocks = call->size;
    for (int peer = 0; peer < call->size; ++peer) {
        const int(*units)[MAX_RANKS] = call->terms.units;
        plan.units[peer] = TORUS_ALLTOALLV != collective->pattern ? units[0][peer]
                           : receiving                            ? units[peer][call->rank]
                                                                  : units[call->rank][peer];
    }
    return plan;
}

/* Each rank draws its own datatypes. */
static void create_movement(call_t *call, torus_pattern_t pattern)
{
    const bool is_root = call->rank == call->terms.root;
    const buffer_plan_t own = one_block(call, call->terms.units[0][call->rank]);
    const buffer_plan_t sent = block_a_rank(call, false);
    const buffer_plan_t received = block_a_rank(call, true);
    const buffer_plan_t *input = call->in_place ? NULL : &own;
    const buffer_plan_t *output = &received;
    random_t random = {
        mix(mix(call->plan.seed, (uint64_t) call->plan.retyping), (uint64_t) call->rank)};

    if (TORUS_BCAST == pattern) {
        input = NULL;
        output = &own;
    } else if (TORUS_SCATTER == pattern) {
        input = is_root ? &sent : NULL;
        output = call->in_place ? NULL : &own;
    } else if (TORUS_GATHER == pattern) {
        output = is_root ? &received : NULL;
    } else if (TORUS_ALLGATHER != pattern) {
        input = call->in_place ? NULL : &sent;
    }
    if (NULL != input) {
        buffer_draw(&call->input, input, &random);
    }
    if (NULL != output) {
        buffer_draw(&call->output, output, &random);
    }
}

/* All ranks draw one datatype, which serves both buffers. */
static void create_reduction(call_t *call, torus_pattern_t pattern)
{
    const reduction_t *reduction = call->terms.reduction;
    const int *units = call->terms.units[0];
    buffer_t *operand = call->in_place ? &call->output : &call->input;
    buffer_plan_t plan = one_block(call, units[0]);
    random_t random = {mix(call->plan.seed, (uint64_t) call->plan.retyping)};

    for (int rank = 1; TORUS_REDUCE_SCATTER == pattern && rank < call->size; ++rank) {
        plan.units[0] += units[rank];
        plan.grain = common_divisor(plan.grain, units[rank]);
    }
    /* Open MPI refuses a predefined operation on a derived datatype. */
    plan.predefined = MPI_OP_NULL != reduction->predefined;
    buffer_draw(operand, &plan, &random);
    if (!call->in_place && (TORUS_REDUCE != pattern || call->rank == call->terms.root)) {
        buffer_copy(&call->output, operand);
    }
    for (int rank = 0; rank < call->size; ++rank) {
        call->shares[rank] = count_of(units[rank], operand->layouts[0].units);
    }
    call->op = reduction->predefined;
    if (!plan.predefined) {
        user_op_create(&call->user, reduction->combine, &operand->layouts[0]);
        call->op = call->user.op;
    }
}

call_t *call_create(const call_plan_t *plan, MPI_Comm comm)
{
    const torus_pattern_t pattern = collectives[plan->collective].pattern;
    const bool rooted =
        TORUS_REDUCE == pattern || TORUS_GATHER == pattern || TORUS_SCATTER == pattern;
    call_t *call = allocate(1, sizeof(*call));

    call->plan = *plan;
    call->comm = comm;
    call->rank = rank_in(comm);
    call->size = size_of(comm);
    call->terms = terms_draw(plan, call->size);
    call->in_place = call->terms.in_place && (!rooted || call->rank == call->terms.root);
    call->request = MPI_REQUEST_NULL;
    if (NULL != call->terms.reduction) {
        create_reduction(call, pattern);
    } else if (TORUS_BARRIER != pattern) {
        create_movement(call, pattern);
    }
    if (PERSISTENT == plan->form) {
        REQUIRE(MPI_SUCCESS == call_invoke(call));
    }
    return call;
}

static void name_operation(const call_t *call, char text[TEXT_SIZE])
{
    snprintf(text, TEXT_SIZE, "%s%s%s", NONBLOCKING == call->plan.form ? "i" : "",
             collectives[call->plan.collective].name, PERSISTENT == call->plan.form ? "_init" : "");
}

static void describe_buffer(const buffer_t *buffer, char text[TEXT_SIZE])
{
    const layout_t *layout = &buffer->layouts[0];

    if (0 == buffer->size) {
        snprintf(text, TEXT_SIZE, "none");
        return;
    }
    snprintf(text, TEXT_SIZE, "block 0 is %d x %s of %d units, extent %td%s", buffer->counts[0],
             layout->shape, layout->units, layout->extent,
             0 != layout->origin ? ", from MPI_BOTTOM" : "");
}

void call_fail(const call_t *call, const char *what, const char *detail)
{
    char operation[TEXT_SIZE];
    char input[TEXT_SIZE];
    char output[TEXT_SIZE];

    name_operation(call, operation);
    describe_buffer(&call->input, input);
    describe_buffer(&call->output, output);
    fail("%s%s\n    %s%s of %s%s%s, on rank %d of %d, root %d\n    input: %s\n    output: %s", what,
         detail, operation, call->terms.in_place ? " in place" : "", unit_name(call->terms.unit),
         NULL != call->terms.reduction ? " with " : "",
         NULL != call->terms.reduction ? call->terms.reduction->name : "", call->rank, call->size,
         call->terms.root, input, output);
}

/* All ranks of a test run on one machine, and so share this clock. */
static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t) time.tv_sec * 1000000000 + time.tv_nsec;
}

static void expect_start(call_t *call)
{
    char operation[TEXT_SIZE];

    /* Open MPI returns from some empty calls before any component sees them. */
    if (NULL == call->plan.algorithm || call->terms.empty) {
        return;
    }
    name_operation(call, operation);
    expect(operation, call->plan.algorithm);
    /* Torus sees a persistent call that it hands on only once. */
    if (PERSISTENT == call->plan.form && 0 == strcmp("fallback", call->plan.algorithm)) {
        call->plan.algorithm = NULL;
    }
}

void call_start(call_t *call, uint64_t data)
{
    call->data = mix(call->plan.seed, data);
    call_fill(call);
    expect_start(call);
    call->entered = now();
    REQUIRE(MPI_SUCCESS
            == (PERSISTENT == call->plan.form ? MPI_Start(&call->request) : call_invoke(call)));
}

void call_finish(call_t *call)
{
    char difference[TEXT_SIZE];

    REQUIRE(MPI_SUCCESS == MPI_Wait(&call->request, MPI_STATUS_IGNORE));
    call->left = now();
    call_predict(call);
    if (!buffer_matches(&call->output, difference, sizeof(difference))) {
        call_fail(call, "wrong result: ", difference);
    }
    if (!buffer_matches(&call->input, difference, sizeof(difference))) {
        call_fail(call, "the send buffer was changed: ", difference);
    }
}

/* Over the ranks up to this one. It is a scan because torus leaves those alone. */
static int64_t largest_so_far(const call_t *call, int64_t value)
{
    int64_t largest = 0;
    MPI_Scan(&value, &largest, 1, MPI_INT64_T, MPI_MAX, call->comm);
    return largest;
}

static void check_barrier(const call_t *call)
{
    const int64_t last_in = largest_so_far(call, call->entered);

    if (-largest_so_far(call, -call->left) < last_in) {
        call_fail(call, "a rank left the barrier before the last one entered", "");
    }
}

static void check_same_bits(const call_t *call)
{
    const int64_t checksum = (int64_t) (call->checksum >> 1);
    const int64_t largest = largest_so_far(call, checksum);

    if (-largest_so_far(call, -checksum) != largest) {
        call_fail(call, "ranks got different floating-point bits", "");
    }
}

void call_run(call_t *call, uint64_t data)
{
    const reduction_t *reduction = call->terms.reduction;

    if (BARRIER == call->plan.collective && call->rank == call->terms.root) {
        pause_for(1000);
    }
    call_start(call, data);
    call_finish(call);
    if (BARRIER == call->plan.collective) {
        check_barrier(call);
    } else if (ALLREDUCE == call->plan.collective && COMBINE_FLOAT_SUM == reduction->combine) {
        check_same_bits(call);
    }
}

void call_free_handles(call_t *call)
{
    buffer_free_types(&call->input);
    buffer_free_types(&call->output);
    if (NULL != call->user.layout) {
        MPI_Op_free(&call->user.op);
    }
}

void call_free(call_t *call)
{
    if (MPI_REQUEST_NULL != call->request) {
        MPI_Request_free(&call->request);
    }
    if (NULL != call->user.layout) {
        user_op_free(&call->user);
    }
    buffer_free(&call->input);
    buffer_free(&call->output);
    free(call);
}

void call_once(const call_plan_t *plan, MPI_Comm comm)
{
    call_t *call = call_create(plan, comm);
    call_run(call, 0);
    call_free(call);
}
