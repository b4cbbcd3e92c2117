/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "network/agreement.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SLEEP_NANOSECONDS 200000

typedef struct {
    torus_code_t code;
    torus_error_t cause;
} failure_t;

void torus_progress_until(MPI_Request request, bool sleeps)
{
    for (int done = 0; !done;) {
        torus_progress();
        if (MPI_SUCCESS != MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE)) {
            return;
        }
        if (sleeps && !done) {
            nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
        }
    }
}

int torus_allreduce(MPI_Comm comm, const void *own, void *all, int count, MPI_Datatype type,
                    MPI_Op op)
{
    MPI_Request request = MPI_REQUEST_NULL;
    return torus_wait(MPI_Iallreduce(own, all, count, type, op, comm, &request), &request, false);
}

torus_code_t torus_agree_on_code(MPI_Comm comm, torus_code_t code)
{
    if (torus_mpi_has_ended()) {
        return TORUS_AFTER_MPI();
    }
    const int own = TORUS_SUCCESS == code ? INT_MAX : torus_rank_in(comm);
    const int marks[2] = {own, TORUS_SUCCESS != code};
    int least[2] = {INT_MAX, 0};
    int status = torus_allreduce(comm, marks, least, 2, MPI_INT, MPI_MIN);

    if (MPI_SUCCESS != status || INT_MAX == least[0]) {
        return torus_check_mpi(status);
    }
    failure_t failure = {code, *torus_cause()};
    status = MPI_Bcast(&failure, sizeof(failure), MPI_BYTE, least[0], comm);
    if (MPI_SUCCESS != status) {
        return torus_check_mpi(status);
    }
    /* Where all have failed, no rank is to blame. */
    return least[1] ? TORUS_RAISE(failure.code, "%s", failure.cause.text)
                    : TORUS_RAISE(failure.code, "rank %d: %s", least[0], failure.cause.text);
}

torus_code_t torus_copy_from_rank0(MPI_Comm comm, const void *own, void *first, size_t bytes)
{
    memcpy(first, own, bytes);
    return torus_check_mpi(MPI_Bcast(first, (int) bytes, MPI_BYTE, 0, comm));
}

/* `places` has each rank's size, and room for its offset after those. */
static torus_code_t make_room(int *places, int size, void **all, size_t *total)
{
    *total = 0;
    for (int rank = 0; rank < size; ++rank) {
        places[size + rank] = (int) *total;
        *total += (size_t) places[rank];
        if (*total >= INT_MAX) {
            return TORUS_RAISE(TORUS_E_LIMIT, "the ranks' lists come to more than 2 GiB");
        }
    }
    *all = malloc(*total + 1);
    return NULL == *all ? TORUS_NO_MEMORY() : TORUS_SUCCESS;
}

torus_code_t torus_allgather(MPI_Comm comm, const void *own, size_t count, size_t item_size,
                             void **all, size_t *total)
{
    const int size = torus_size_of(comm);
    const int bytes = count * item_size > INT_MAX ? INT_MAX : (int) (count * item_size);
    int *places = calloc(2 * (size_t) size, sizeof(*places));
    torus_code_t code = torus_agree_on_memory(comm, NULL != places);

    *all = NULL;
    if (TORUS_SUCCESS == code) {
        code = torus_check_mpi(MPI_Allgather(&bytes, 1, MPI_INT, places, 1, MPI_INT, comm));
        code =
            torus_agree(comm, TORUS_SUCCESS == code ? make_room(places, size, all, total) : code);
    }
    if (TORUS_SUCCESS == code) {
        code = torus_check_mpi(
            MPI_Allgatherv(own, bytes, MPI_BYTE, *all, places, places + size, MPI_BYTE, comm));
        *total /= item_size;
    }
    free(places);
    return code;
}
