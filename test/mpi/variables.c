/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads the performance variables through MPI_T, in a job that does not ask for statistics. */

#include <stdbool.h>
#include <stdlib.h>

#include "support/job.h"

#define SMALL 100
#define LARGE 100000
#define WINDOW 4096

static MPI_T_pvar_session session;
static char *input;
static char *output;

static MPI_T_pvar_handle watch(const char *name, int class)
{
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    int index = 0;
    int count = 0;

    if (MPI_SUCCESS != MPI_T_pvar_get_index(name, class, &index)) {
        fail("there is no variable %s", name);
    }
    REQUIRE(MPI_SUCCESS == MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
    REQUIRE(1 == count);
    return handle;
}

static unsigned long long count_of(MPI_T_pvar_handle handle)
{
    unsigned long long count = 0;
    REQUIRE(MPI_SUCCESS == MPI_T_pvar_read(session, handle, &count));
    return count;
}

static double seconds_of(MPI_T_pvar_handle handle)
{
    double seconds = -1;
    REQUIRE(MPI_SUCCESS == MPI_T_pvar_read(session, handle, &seconds));
    return seconds;
}

static MPI_Comm world_with(const char *operation, const char *algorithm)
{
    MPI_Comm comm = MPI_COMM_NULL;

    set_algorithm(operation, algorithm);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    return comm;
}

static void exchange(MPI_Comm comm, int bytes, int times)
{
    for (int i = 0; i < times; ++i) {
        MPI_Alltoall(input, bytes, MPI_BYTE, output, bytes, MPI_BYTE, comm);
    }
}

static void calls_and_bytes_are_exact(void)
{
    const unsigned long long size = (unsigned long long) size_of(MPI_COMM_WORLD);
    MPI_Comm shifted = world_with("alltoall", "shift");
    MPI_Comm handed_on = world_with("alltoall", "fallback");
    MPI_Request request = MPI_REQUEST_NULL;

    /* These must not show, and they open the shortcut for calls that are handed on. */
    exchange(shifted, SMALL, 1);
    exchange(handed_on, SMALL, 1);

    MPI_T_pvar_handle calls = watch("coll_torus_alltoall_calls", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle bytes = watch("coll_torus_alltoall_bytes", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle shift = watch("coll_torus_alltoall_shift_calls", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle below = watch("coll_torus_alltoall_fallback_calls", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle bruck = watch("coll_torus_alltoall_bruck_calls", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle other = watch("coll_torus_bcast_calls", MPI_T_PVAR_CLASS_COUNTER);

    REQUIRE(0 == count_of(calls) && 0 == count_of(bytes));
    exchange(shifted, SMALL, 3);
    exchange(handed_on, SMALL, 2);
    MPI_Ialltoall(input, LARGE, MPI_BYTE, output, LARGE, MPI_BYTE, shifted, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(6 == count_of(calls));
    REQUIRE((5 * SMALL + LARGE) * size == count_of(bytes));
    REQUIRE(4 == count_of(shift));
    REQUIRE(2 == count_of(below));
    REQUIRE(0 == count_of(bruck) && 0 == count_of(other));
    MPI_Comm_free(&shifted);
    MPI_Comm_free(&handed_on);
}

static void only_a_paced_call_waits(void)
{
    set_number("window", WINDOW);
    MPI_Comm unpaced = world_with("alltoall", "pairwise");
    MPI_Comm paced = world_with("gather", "direct");
    MPI_T_pvar_handle wait = watch("coll_torus_window_wait", MPI_T_PVAR_CLASS_TIMER);
    const bool is_root = 0 == rank_in(paced);
    double all = 0;

    exchange(unpaced, LARGE, 1);
    REQUIRE(0 == seconds_of(wait));

    const double start = MPI_Wtime();
    if (is_root) {
        pause_for(50000);
    }
    MPI_Gather(input, LARGE, MPI_BYTE, output, LARGE, MPI_BYTE, 0, paced);
    const double own = seconds_of(wait);

    REQUIRE(own <= MPI_Wtime() - start);
    REQUIRE(!is_root || 0 == own);
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    REQUIRE(all > 0);
    MPI_Comm_free(&unpaced);
    MPI_Comm_free(&paced);
}

static void run_in_session(const char *name, void (*test)(void))
{
    job_enter("%s", name);
    REQUIRE(MPI_SUCCESS == MPI_T_pvar_session_create(&session));
    test();
    REQUIRE(MPI_SUCCESS == MPI_T_pvar_session_free(&session));
}

int main(void)
{
    int provided = 0;

    job_start(MPI_THREAD_SINGLE);
    REQUIRE(MPI_SUCCESS == MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    input = allocate((size_t) size_of(MPI_COMM_WORLD), LARGE);
    output = allocate((size_t) size_of(MPI_COMM_WORLD), LARGE);
    run_in_session("calls and bytes", calls_and_bytes_are_exact);
    run_in_session("waiting", only_a_paced_call_waits);
    free(input);
    free(output);
    MPI_T_finalize();
    job_finish();
    return 0;
}
