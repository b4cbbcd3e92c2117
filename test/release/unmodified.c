/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A program that knows nothing of torus: an Alltoall on a grid, checked. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define BLOCK 4096

int main(int argc, char **argv)
{
    const int periodic = 1;
    MPI_Comm ring;
    int rank;
    int size;
    int wrong = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 1, &ring);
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
    MPI_Finalize();
    return 0 == wrong ? EXIT_SUCCESS : EXIT_FAILURE;
}
