/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The two loops that overhead.sh measures: small calls of one collective, and dup with free. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RANKS 64

/* Returns MPI_ERR_ARG for a name that it does not know. */
static int call(const char *name)
{
    static int in[MAX_RANKS];
    static int out[MAX_RANKS];
    MPI_Comm comm = MPI_COMM_WORLD;

    if (0 == strcmp(name, "allreduce")) {
        return MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, comm);
    }
    if (0 == strcmp(name, "alltoall")) {
        return MPI_Alltoall(in, 1, MPI_INT, out, 1, MPI_INT, comm);
    }
    if (0 == strcmp(name, "gather")) {
        return MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, 0, comm);
    }
    if (0 == strcmp(name, "barrier")) {
        return MPI_Barrier(comm);
    }
    if (0 == strcmp(name, "iallgather")) {
        MPI_Request request;

        MPI_Iallgather(in, 1, MPI_INT, out, 1, MPI_INT, comm, &request);
        return MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (0 == strcmp(name, "dup")) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        return MPI_Comm_free(&comm);
    }
    return MPI_ERR_ARG;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (3 != argc || size > MAX_RANKS || MPI_SUCCESS != call(argv[1])) {
        fprintf(stderr, "usage: overhead CALL ROUNDS, on at most %d ranks\n", MAX_RANKS);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    const double start = MPI_Wtime();
    for (long round = strtol(argv[2], NULL, 10); round > 0; --round) {
        call(argv[1]);
    }
    if (0 == rank) {
        printf("%f\n", MPI_Wtime() - start);
    }
    return MPI_Finalize();
}
