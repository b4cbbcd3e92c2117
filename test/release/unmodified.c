/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A program that knows nothing of torus: an Alltoall on a grid, checked. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define BLOCK 4096

static int exchange(MPI_Comm all)
{
    const int periodic = 1;
    MPI_Comm ring;
    int rank;
    int size;
    int wrong = 0;

    MPI_Comm_size(all, &size);
    MPI_Cart_create(all, 1, &size, &periodic, 1, &ring);
    MPI_Comm_rank(ring, &rank);

    const int count = size * BLOCK;
    int *sent = calloc(2 * (size_t) count, sizeof(*sent));
    if (NULL == sent) {
        return MPI_Abort(ring, EXIT_FAILURE);
    }
    int *received = sent + count;
    for (int i = 0; i < count; ++i) {
        sent[i] = rank * count + i;
    }
    MPI_Alltoall(sent, BLOCK, MPI_INT, received, BLOCK, MPI_INT, ring);
    for (int i = 0; i < count; ++i) {
        wrong += received[i] != i / BLOCK * count + rank * BLOCK + i % BLOCK;
    }
    printf("rank %d: %s\n", rank, 0 == wrong ? "right" : "WRONG");
    free(sent);
    MPI_Comm_free(&ring);
    return 0 == wrong ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* With an argument, it uses a session where Open MPI has them. */
int main(int argc, char **argv)
{
#if OMPI_MAJOR_VERSION >= 5
    if (argc > 1) {
        MPI_Session session;
        MPI_Group group;
        MPI_Comm all;

        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
        const int status = exchange(all);
        MPI_Comm_free(&all);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
        return status;
    }
#endif
    MPI_Init(&argc, &argv);
    const int status = exchange(MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
