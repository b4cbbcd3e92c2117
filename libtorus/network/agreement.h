/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The library's own use of MPI outside an exchange: collective steps that give all ranks the same
 * code, and waits that keep started transfers moving.
 */

#ifndef TORUS_AGREEMENT_H
#define TORUS_AGREEMENT_H

#include "errors.h"

/*
 * If any rank has failed, all get the code and the cause of the lowest. It makes progress until all
 * ranks have come, so MPI's blocking calls are safe after it.
 */
torus_code_t torus_agree_on_code(MPI_Comm comm, torus_code_t code);

/* The same, written so that a static analyser sees that the caller's own failure is never lost. */
static inline torus_code_t torus_agree(MPI_Comm comm, torus_code_t own)
{
    const torus_code_t agreed = torus_agree_on_code(comm, own);
    return TORUS_SUCCESS == agreed ? own : agreed;
}

static inline torus_code_t torus_agree_on_memory(MPI_Comm comm, bool has_memory)
{
    return torus_agree(comm, has_memory ? TORUS_SUCCESS : TORUS_NO_MEMORY());
}

/* Makes progress until MPI_Wait would not block. With `sleeps`, it frees the processor. */
void torus_progress_until(MPI_Request request, bool sleeps);

/* That, and then MPI_Wait. `posted` is the code of the call that started the request. */
static inline int torus_wait(int posted, MPI_Request *request, bool sleeps)
{
    torus_progress_until(*request, sleeps);
    const int ended = MPI_Wait(request, MPI_STATUS_IGNORE);
    return MPI_SUCCESS == posted ? ended : posted;
}

/* MPI_Allreduce, but it makes progress meanwhile. */
int torus_allreduce(MPI_Comm comm, const void *own, void *all, int count, MPI_Datatype type,
                    MPI_Op op);

/* Rank 0's copy of something small. */
torus_code_t torus_copy_from_rank0(MPI_Comm comm, const void *own, void *first, size_t bytes);

/* Every rank's items, in the order of the ranks, and their number. The caller frees *all. */
torus_code_t torus_allgather(MPI_Comm comm, const void *own, size_t count, size_t item_size,
                             void **all, size_t *total);

/* MPI_Comm_free, but it accepts MPI_COMM_NULL and may follow MPI_Finalize. */
static inline void torus_free_comm(MPI_Comm *comm)
{
    if (MPI_COMM_NULL != *comm && !torus_mpi_has_ended()) {
        MPI_Comm_free(comm);
    }
}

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
