/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Linked into a copy of torus-bench, so that one machine can play a cluster and MPI can go wrong.
 * Rank R runs on the host nR. TORUS_TEST_FAULTS holds the names of the faults to inject.
 */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "cvars.h"

#define DELAY_MICROSECONDS 200000

/* What tuned saw when the newest communicator was made. */
static torus_label_t forced;

static bool injects(const char *fault)
{
    const char *faults = getenv("TORUS_TEST_FAULTS");
    return NULL != faults && NULL != strstr(faults, fault);
}

static int world_rank(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* This and the next are hidden symbols, which replace libc's for the program but not for MPI. */
int gethostname(char *name, size_t len)
{
    snprintf(name, len, "n%d", world_rank());
    return 0;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int status = (int) syscall(SYS_clock_gettime, clock_id, tp);
    if (injects("clocks")) {
        tp->tv_sec += (time_t) 1000 * ((world_rank() + 1) % 3);
    }
    return status;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm)
{
    forced = torus_cvar_choice("coll_tuned_alltoall_algorithm");
    return PMPI_Comm_dup(comm, newcomm);
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    static int calls;
    int status = PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
    if (2 != world_rank()) {
        return status;
    }
    if ((3 == ++calls && injects("third-call"))
        || (injects("bad-pairwise") && 0 == strcmp(forced.text, "pairwise"))) {
        ((unsigned char *) recvbuf)[recvcount + 5] ^= 1;
    }
    if (injects("straggler") && 0 != strcmp(forced.text, "modified_bruck")) {
        usleep(DELAY_MICROSECONDS);
    }
    return status;
}

int MPI_Barrier(MPI_Comm comm)
{
    return injects("no-barrier") ? MPI_SUCCESS : PMPI_Barrier(comm);
}
