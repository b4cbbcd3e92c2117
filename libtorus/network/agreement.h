/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Collective steps that end alike on all ranks. */

#ifndef TORUS_AGREEMENT_H
#define TORUS_AGREEMENT_H

#include "torus.h"

/*
 * If any rank has failed, all get the code and the cause of the lowest. It makes progress until all
 * ranks have come, so MPI's blocking calls are safe after it.
 */
torus_code_t torus_agree_on_code(MPI_Comm comm, torus_code_t code);

/* The same. It shows the caller, and an analyser, that its own failure is never lost. */
static inline torus_code_t torus_agree(MPI_Comm comm, torus_code_t own)
{
    const torus_code_t agreed = torus_agree_on_code(comm, own);
    return TORUS_SUCCESS == agreed ? own : agreed;
}

/* Makes progress until MPI_Wait would not block. With naps, it leaves the processor to others. */
void torus_progress_until(MPI_Request request, bool naps);

/* MPI_Allreduce, but making progress meanwhile. */
int torus_reduce_all(MPI_Comm comm, const void *own, void *all, int count, MPI_Datatype type,
                     MPI_Op op);

/* Rank 0's copy of something small. */
torus_code_t torus_take_first(MPI_Comm comm, const void *own, void *first, size_t bytes);

/* Every rank's bytes, one after the other, in memory that the caller frees. */
torus_code_t torus_gather_all(MPI_Comm comm, const void *own, size_t bytes, void **all,
                              size_t *total);

static inline int torus_rank_in(MPI_Comm comm)
{
    int rank = 0;

    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int torus_size_of(MPI_Comm comm)
{
    int size = 1;

    MPI_Comm_size(comm, &size);
    return size;
}

#endif
