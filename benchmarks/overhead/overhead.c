/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What overhead.sh measures: the memory of many communicators, and the time of many requests. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define RANKS 2

static double peak_mebibytes(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return (double) usage.ru_maxrss / 1024;
}

/* Returns the MiB that they take, once each has made two calls. */
static double keep_communicators(int count)
{
    const double before = peak_mebibytes();
    double value = 0;

    for (int i = 0; i < count; ++i) {
        MPI_Comm comm = MPI_COMM_NULL;

        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm);
        MPI_Bcast(&value, 1, MPI_DOUBLE, 0, comm);
    }
    return peak_mebibytes() - before;
}

/* Returns the seconds that it takes to start them all and then wait for them. */
static double start_requests(int count)
{
    static const int counts[RANKS] = {1, 1};
    static const int places[RANKS] = {0, 1};
    static const int input[RANKS];
    int(*outputs)[RANKS] = calloc((size_t) count, sizeof(*outputs));
    MPI_Request *requests = calloc((size_t) count, sizeof(MPI_Request));

    if (NULL == outputs || NULL == requests) {
        abort();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < count; ++i) {
        MPI_Ialltoallv(input, counts, places, MPI_INT, outputs[i], counts, places, MPI_INT,
                       MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free((void *) requests);
    free(outputs);
    return MPI_Wtime() - start;
}

int main(int argc, char **argv)
{
    const int count = 3 == argc ? (int) strtol(argv[2], NULL, 10) : 0;
    int rank = 0;
    int size = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (count < 1 || RANKS != size) {
        fprintf(stderr, "usage: overhead communicators|requests COUNT, on %d ranks\n", RANKS);
        MPI_Abort(MPI_COMM_WORLD, 2);
        return 2;
    }
    const double result =
        0 == strcmp(argv[1], "requests") ? start_requests(count) : keep_communicators(count);
    if (0 == rank) {
        printf("%.3g\n", result);
    }
    return MPI_Finalize();
}
