/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_sides.h"

#include <stdlib.h>

#include "schedule/arithmetic.h"
#include "topology/hash.h"

static void add_transfer(torus_call_t *call, int32_t from, int32_t side, size_t bytes)
{
    torus_job_t *job = &call->job;

    if (0 != bytes) {
        call->transfers[job->task.transfer_count++] = (torus_transfer_t){from, side, bytes};
        job->task.bytes = TORUS_MAX(job->task.bytes, bytes);
    }
}

int torus_sides_read(torus_call_t *call)
{
    torus_job_t *job = &call->job;
    const int32_t rank = ompi_comm_rank(call->module->comm);

    call->transfers = calloc(job->crowd, sizeof(*call->transfers));
    if (NULL == call->transfers) {
        return MPI_ERR_NO_MEM;
    }
    job->digest = TORUS_HASH_START;
    for (int32_t side = 0; side < job->task.grid->sides; ++side) {
        const int32_t peer = torus_grid_neighbour(job->task.grid, rank, side);
        const size_t sent = TORUS_NONE == peer ? 0 : call->blocks.of[TORUS_INPUT][side].bytes;
        const size_t received =
            TORUS_NONE == peer || rank == peer ? 0 : call->blocks.of[TORUS_OUTPUT][side].bytes;

        add_transfer(call, rank, side, sent);
        add_transfer(call, peer, torus_opposite(side), received);
        job->digest = torus_hash_word(torus_hash_word(job->digest, sent), received);
    }
    qsort(call->transfers, job->task.transfer_count, sizeof(*call->transfers),
          torus_transfer_compare);
    job->task.transfers = call->transfers;
    job->algorithm = torus_algorithm_find(TORUS_NEIGHBOURS, "direct");
    job->piece = torus_blind_piece(call->module->settings.scratch, job->crowd);
    return MPI_SUCCESS;
}
