/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Linked into a copy of fox, to spoil its messages in the way that FOX_FAULT names. */

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool injects(const char *fault)
{
    const char *chosen = getenv("FOX_FAULT");
    return NULL != chosen && 0 == strcmp(chosen, fault);
}

static void transpose(double *block, int count)
{
    int side = 1;

    while (side * side < count) {
        ++side;
    }
    for (int i = 0; i < side; ++i) {
        for (int j = 0; j < i; ++j) {
            const double kept = block[i * side + j];
            block[i * side + j] = block[j * side + i];
            block[j * side + i] = kept;
        }
    }
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    const int status = PMPI_Bcast(buffer, count, datatype, injects("misplaced") ? 0 : root, comm);
    int rank = 0;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (3 == rank && injects("transposed")) {
        transpose(buffer, count);
    }
    if (3 == rank && 0 == root && injects("one-entry")) {
        ((double *) buffer)[count - 1] += 1;
    }
    return status;
}
