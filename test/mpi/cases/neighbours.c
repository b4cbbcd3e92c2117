/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What else goes on in a job while torus runs. */

#include <pthread.h>

#include "cases/cases.h"

#define THREADS 3

/* No connection is open yet, and the communicator has not been placed. */
void case_first_traffic(void)
{
    call_plan_t plan = plan_of(ALLTOALL, 1 << 20);

    plan.variety = TYPES_ALIKE;
    plan.place = OUT_OF_PLACE;
    call_once(&plan, MPI_COMM_WORLD);
}

void case_wildcards(void)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    const int size = size_of(MPI_COMM_WORLD);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    int message = -1;
    int found = 0;

    MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    case_world();
    MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    REQUIRE(!found);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, &status);
    REQUIRE(0 == status.MPI_TAG && message == status.MPI_SOURCE && rank == (message + 1) % size);

    /* Nor does torus take a message of the user's that is waiting. */
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &request);
    sweep(MPI_COMM_WORLD, SMALL);
    MPI_Recv(&found, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(found == message);
}

typedef struct {
    pthread_t thread;
    int number;
    MPI_Comm comm;
} worker_t;

static void *work(void *argument)
{
    const worker_t *worker = argument;

    for (int i = 0; i < 2 * KINDS; ++i) {
        const int number = i + worker->number * (2 * KINDS + COLLECTIVE_COUNT);
        const call_plan_t plan = plan_of(number, 0 == i % 4 ? LARGE : SMALL);
        call_once(&plan, worker->comm);
    }
    return NULL;
}

/* The communicators' first calls, which read the topology, also run side by side. */
void case_threads(void)
{
    worker_t workers[THREADS];

    for (int i = 0; i < THREADS; ++i) {
        workers[i] = (worker_t){.number = i, .comm = fresh_world()};
    }
    for (int i = 0; i < THREADS; ++i) {
        REQUIRE(0 == pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (int i = 0; i < THREADS; ++i) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].comm);
    }
}

/* One rank is seconds late for the first call. Later, the others run ahead as far as they can. */
void case_late_rank(void)
{
    const int size = size_of(MPI_COMM_WORLD);

    for (int kind = 0; kind < KINDS; ++kind) {
        const call_plan_t plan = plan_of(kind, 0 == kind % 2 ? LARGE : SMALL);

        if ((kind + 1) % size == rank_in(MPI_COMM_WORLD)) {
            pause_for(0 == kind ? 2000000 : 10000);
        }
        call_once(&plan, MPI_COMM_WORLD);
    }
}

/*
 * With this hint, Open MPI 4.1 lets even a collective's messages match out of order. Segments would
 * be mixed up, so torus must hand every call on.
 */
void case_overtaking(void)
{
    MPI_Info info = MPI_INFO_NULL;
    MPI_Comm from_the_start = MPI_COMM_NULL;
    MPI_Comm later = fresh_world();

    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_allow_overtaking", "true");
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &from_the_start);
    sweep(later, SMALL);
    MPI_Comm_set_info(later, info);
    MPI_Info_free(&info);
    for (int kind = 0; kind < KINDS; ++kind) {
        call_plan_t plan = plan_of(kind, SMALL);

        job_enter("overtaking, of kind %d", kind);
        spare_open_mpi(&plan);
        /* From 5.0 on, the assertion leaves the messages of collectives in order. */
        plan.algorithm = 4 == OMPI_MAJOR_VERSION ? "fallback" : plan.algorithm;
        call_once(&plan, from_the_start);
        call_once(&plan, later);
    }
    MPI_Comm_free(&from_the_start);
    MPI_Comm_free(&later);
}

static int class_of(int code)
{
    int class = MPI_SUCCESS;
    MPI_Error_class(code, &class);
    return class;
}

/* The receiver has room for half of what the root sends. */
static void truncate_broadcast(form_t form)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    int data[8] = {rank, rank, rank, rank, rank, rank, rank, rank};
    const int count = 0 == rank ? 8 : 4;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm pair = MPI_COMM_NULL;
    int code = MPI_SUCCESS;

    MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, 0, &pair);
    if (MPI_COMM_NULL == pair) {
        return;
    }
    if (BLOCKING == form) {
        code = MPI_Bcast(data, count, MPI_INT, 0, pair);
    } else {
        REQUIRE(MPI_SUCCESS == MPI_Ibcast(data, count, MPI_INT, 0, pair, &request));
        code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    REQUIRE(class_of(code) == (0 == rank ? MPI_SUCCESS : MPI_ERR_TRUNCATE));
    REQUIRE(rank == data[4] && rank == data[7]);
    MPI_Comm_free(&pair);
}

void case_errors_return(void)
{
    int data = 0;

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    REQUIRE(MPI_ERR_ROOT == class_of(MPI_Bcast(&data, 1, MPI_INT, MAX_RANKS, MPI_COMM_WORLD)));
    truncate_broadcast(BLOCKING);
    truncate_broadcast(NONBLOCKING);
    sweep(MPI_COMM_WORLD, SMALL);
}

/* Rank 0 sends a large message, of which rank 1 expects half. */
void case_unequal_ends(void)
{
    static int sent[1 << 20];
    static int received[LENGTH(sent)];
    const int rank = rank_in(MPI_COMM_WORLD);
    const int send_counts[MAX_RANKS] = {0, 0 == rank ? LENGTH(sent) : 0};
    const int receive_counts[MAX_RANKS] = {1 == rank ? LENGTH(sent) / 2 : 0};
    const int places[MAX_RANKS] = {0};

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    received[LENGTH(sent) / 2] = -1;
    const int code = MPI_Alltoallv(sent, send_counts, places, MPI_INT, received, receive_counts,
                                   places, MPI_INT, MPI_COMM_WORLD);
    REQUIRE(1 != rank || MPI_ERR_TRUNCATE == class_of(code));
    REQUIRE(-1 == received[LENGTH(sent) / 2]);
}

/*
 * Unforced, with one rank a host, torus hands on small barriers and reductions. Other small calls
 * must stay, since the components below get odd datatypes wrong.
 */
void case_one_a_host(void)
{
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm comm = MPI_COMM_NULL;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_split(MPI_COMM_WORLD, 0 == rank_in(host) ? 0 : MPI_UNDEFINED, 0, &comm);
    MPI_Comm_free(&host);
    if (MPI_COMM_NULL == comm) {
        return;
    }
    for (int number = 0; number < 10 * KINDS; ++number) {
        call_plan_t plan = plan_of(number, 4 + 8 * (number / KINDS));

        job_enter("one_a_host, number %d", number);
        if (call_may_be_handed_on(&plan)) {
            plan.algorithm = NULL;
        }
        call_once(&plan, comm);
    }
    MPI_Comm_free(&comm);
}

static void sweep_tamely(bool expect_requests)
{
    for (int number = 0; number < 2 * KINDS; ++number) {
        /* han's allreduce writes outside its buffer once it has several segments. */
        call_plan_t plan = plan_of(number, number < KINDS ? SMALL : 40000);

        spare_open_mpi(&plan);
        plan.variety = TYPES_ALIKE;
        plan.algorithm = expect_requests && BLOCKING != plan.form ? "any" : NULL;
        call_once(&plan, MPI_COMM_WORLD);
    }
}

/* Another component may take any of the blocking calls. */
void case_overlaid(void)
{
    sweep_tamely(true);
}

/* Another component may take any call. */
void case_handed_on(void)
{
    sweep_tamely(false);
}
