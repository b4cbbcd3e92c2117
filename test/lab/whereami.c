/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Rank 0 prints a line for each rank: its host's name, and how many ranks share its memory. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    char host[256];
    int sharing;
} place_t;

int main(int argc, char **argv)
{
    place_t mine = {{0}, 0};
    MPI_Comm host = MPI_COMM_NULL;
    int rank = 0;
    int size = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &mine.sharing);
    MPI_Comm_free(&host);

    place_t *all = calloc((size_t) size, sizeof(*all));
    if (NULL == all || 0 != gethostname(mine.host, sizeof(mine.host) - 1)) {
        free(all);
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Gather(&mine, sizeof(mine), MPI_BYTE, all, sizeof(mine), MPI_BYTE, 0, MPI_COMM_WORLD);
    for (int i = 0; 0 == rank && i < size; i++) {
        printf("%s %d\n", all[i].host, all[i].sharing);
    }
    free(all);
    return MPI_Finalize();
}
