/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Legal calls that other components have got wrong. */

#include <complex.h>
#include <stdlib.h>

#include "cases/cases.h"

/* Even ranks pass one huge element and odd ranks many small ones, so counts are no guide. */
static void mix_types(int ints)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    const int size = size_of(MPI_COMM_WORLD);
    const int count = 0 == rank % 2 ? 1 : ints;
    int *sent = allocate((size_t) size * (size_t) ints, sizeof(int));
    int *received = allocate((size_t) size * (size_t) ints, sizeof(int));
    MPI_Datatype type = MPI_DATATYPE_NULL;

    MPI_Type_contiguous(ints / count, MPI_INT, &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < size * ints; ++i) {
        sent[i] = i * MAX_RANKS + rank;
    }
    MPI_Alltoall(sent, count, type, received, count, type, MPI_COMM_WORLD);
    for (int i = 0; i < size * ints; ++i) {
        REQUIRE((rank * ints + i % ints) * MAX_RANKS + i / ints == received[i]);
    }
    MPI_Allgather(sent, count, type, received, count, type, MPI_COMM_WORLD);
    for (int i = 0; i < size * ints; ++i) {
        REQUIRE(i % ints * MAX_RANKS + i / ints == received[i]);
    }
    MPI_Bcast(sent, count, type, 1, MPI_COMM_WORLD);
    for (int i = 0; i < ints; ++i) {
        REQUIRE(i * MAX_RANKS + 1 == sent[i]);
    }
    expect("alltoall", "any");
    expect("allgather", "any");
    expect("bcast", "any");
    MPI_Type_free(&type);
    free(received);
    free(sent);
}

void case_mixed_types(void)
{
    for (int ints = 3; ints < 500000; ints *= 7) {
        mix_types(ints);
    }
}

/*
 * The idle rank describes its nothing as elements of no size, and the others as no elements. It
 * may still owe the others something, and what it leaves behind would spoil the next round.
 */
static void exchange_around(int idle, MPI_Datatype nothing)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    const int size = size_of(MPI_COMM_WORLD);
    MPI_Datatype type = rank == idle ? nothing : MPI_INT;
    int counts[MAX_RANKS];
    int places[MAX_RANKS];
    int sent[MAX_RANKS];
    int received[MAX_RANKS];

    for (int peer = 0; peer < size; ++peer) {
        counts[peer] = rank == idle ? idle % 2 : peer != idle;
        places[peer] = peer;
        sent[peer] = 10000 * idle + 100 * rank + peer;
        received[peer] = -1;
    }
    MPI_Alltoallv(sent, counts, places, type, received, counts, places, type, MPI_COMM_WORLD);
    for (int peer = 0; peer < size; ++peer) {
        const bool silent = rank == idle || peer == idle;
        REQUIRE(received[peer] == (silent ? -1 : 10000 * idle + 100 * peer + rank));
    }
    expect("alltoallv", "any");
}

void case_idle_rank(void)
{
    MPI_Datatype nothing = MPI_DATATYPE_NULL;

    MPI_Type_contiguous(0, MPI_INT, &nothing);
    MPI_Type_commit(&nothing);
    for (int idle = 0; idle <= size_of(MPI_COMM_WORLD); ++idle) {
        exchange_around(idle, nothing);
    }
    MPI_Type_free(&nothing);
}

/*
 * Open MPI returns early where the count is 0 but not where the datatype has no size, so only some
 * ranks' components see such a call. It must not place the communicator, or use up a tag.
 */
void case_empty_calls(void)
{
    for (int number = 0; number < 2 * KINDS; ++number) {
        const call_plan_t empty = plan_of(number, 0);
        const call_plan_t full = plan_of(number, SMALL);
        MPI_Comm comm = fresh_world();

        job_enter("empty_calls, number %d", number);
        for (int i = 0; i < 2; ++i) {
            call_once(&empty, comm);
            call_once(&full, comm);
        }
        MPI_Comm_free(&comm);
    }
}

/* Among these datatypes are gaps, negative bounds, and displacements in bytes and in elements. */
void case_in_place(void)
{
    for (int number = 0; number < 6 * KINDS; ++number) {
        call_plan_t plan = plan_of(number, number < KINDS ? LARGE : SMALL);

        job_enter("in_place, number %d", number);
        plan.place = IN_PLACE;
        call_once(&plan, MPI_COMM_WORLD);
    }
}

/* Whichever rank arrives last, and on a new communicator too, a sum has the same bits. */
static void sum_repeatedly(const call_plan_t *plan)
{
    uint64_t checksum = 0;

    for (int late = 0; late < size_of(MPI_COMM_WORLD); ++late) {
        MPI_Comm comm = fresh_world();
        call_t *call = call_create(plan, comm);

        if (late == call->rank) {
            pause_for(2000);
        }
        call_run(call, 0);
        if (late > 0 && checksum != call->checksum) {
            call_fail(call, "the floating-point bits changed", "");
        }
        checksum = call->checksum;
        call_free(call);
        MPI_Comm_free(&comm);
    }
}

void case_same_bits(void)
{
    for (int number = 0; number < 2 * KINDS; ++number) {
        call_plan_t plan = plan_of(number, number < KINDS ? SMALL : LARGE);

        plan.reduction = REDUCE_FLOAT_SUM;
        if (torus_pattern_reduces(collectives[plan.collective].pattern)) {
            sum_repeatedly(&plan);
        }
    }
}

/* A ring has no share for some ranks. */
void case_few_elements(void)
{
    set_algorithm("allreduce", "ring");
    MPI_Comm ring = fresh_world();

    for (int number = 0; number < FORM_COUNT * size_of(ring); ++number) {
        call_plan_t plan = plan_of(ALLREDUCE, (int) sizeof(uint32_t) * (1 + number / FORM_COUNT));

        plan.form = number % FORM_COUNT;
        plan.place = IN_PLACE;
        plan.reduction = REDUCE_SUM;
        call_once(&plan, MPI_COMM_WORLD);
        plan.algorithm = "ring";
        call_once(&plan, ring);
    }
    MPI_Comm_free(&ring);
}

/* Open MPI overruns a buffer if it is made to unpack part of a 32-byte element. */
void case_wide_elements(void)
{
    static long double complex numbers[2000];
    const int rank = rank_in(MPI_COMM_WORLD);
    MPI_Datatype type = MPI_DATATYPE_NULL;

    MPI_Type_vector(LENGTH(numbers) / 2, 1, 2, MPI_C_LONG_DOUBLE_COMPLEX, &type);
    MPI_Type_commit(&type);
    for (long scratch = 1000; scratch < 4000; scratch += 371) {
        set_number("scratch", scratch);
        MPI_Comm comm = fresh_world();

        for (int i = 0; i < LENGTH(numbers); ++i) {
            numbers[i] = rank + i * I;
        }
        MPI_Bcast(numbers, 1, type, 1, comm);
        expect("bcast", "any");
        for (int i = 0; i < LENGTH(numbers); ++i) {
            REQUIRE((0 == i % 2 ? 1 : rank) + i * I == numbers[i]);
        }
        MPI_Comm_free(&comm);
    }
    MPI_Type_free(&type);
}

/* MPI forbids this, but Open MPI lets it pass for one element, and programs rely on that. */
void case_same_buffer(void)
{
    static const char *const algorithms[] = {"auto", "ring", "doubling", "binomial"};

    for (int i = 0; i < LENGTH(algorithms); ++i) {
        int sum = 1 << rank_in(MPI_COMM_WORLD);

        set_algorithm("allreduce", algorithms[i]);
        MPI_Comm comm = fresh_world();
        MPI_Allreduce(&sum, &sum, 1, MPI_INT, MPI_SUM, comm);
        expect("allreduce", 0 == i ? "any" : algorithms[i]);
        REQUIRE((1 << size_of(comm)) - 1 == sum);
        MPI_Comm_free(&comm);
    }
}
