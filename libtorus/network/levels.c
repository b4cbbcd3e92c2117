/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Communicators by site, switch and host. */

#include "errors.h"
#include "network/agreement.h"
#include "network/context.h"

static int group_of(const torus_layout_t *layout, torus_level_t level, int rank)
{
    const int32_t host = torus_host_of(layout->placement, rank);

    return TORUS_SITE == level     ? layout->site_of[rank]
           : TORUS_SWITCH == level ? torus_host(layout->placement, host)->parent
                                   : host;
}

static bool is_leader(const torus_context_t *context, torus_level_t level)
{
    const int own = group_of(&context->layout, level, context->rank);

    for (int rank = 0; rank < context->rank; ++rank) {
        if (own == group_of(&context->layout, level, rank)) {
            return false;
        }
    }
    return true;
}

static torus_code_t check_level(const torus_context_t *context, torus_level_t level,
                                const MPI_Comm *comm)
{
    torus_level_t first = level;
    torus_code_t code = torus_agree(
        context->comm, NULL == comm || (unsigned) level > TORUS_HOST
                           ? TORUS_RAISE(TORUS_E_ARGUMENT, "the level is unknown, or comm is NULL")
                           : TORUS_SUCCESS);

    if (TORUS_SUCCESS != code) {
        return code;
    }
    code = torus_copy_from_rank0(context->comm, &level, &first, sizeof(level));
    return torus_agree(
        context->comm,
        first == level ? code : TORUS_RAISE(TORUS_E_MISMATCH, "the level differs from rank 0's"));
}

static torus_code_t split(torus_context_t *context, torus_level_t level, bool takes_leaders,
                          MPI_Comm *comm)
{
    if (NULL != comm) {
        *comm = MPI_COMM_NULL;
    }
    torus_code_t code = NULL == context ? TORUS_RAISE(TORUS_E_ARGUMENT, "the context is NULL")
                                        : check_level(context, level, comm);
    if (TORUS_SUCCESS != code || NULL == comm) {
        return code;
    }
    const int group = group_of(&context->layout, level, context->rank);

    /* Leaders go in the order of their groups, so a site's number is its leader's rank. */
    code = torus_check_mpi(
        takes_leaders ? MPI_Comm_split(context->comm, is_leader(context, level) ? 0 : MPI_UNDEFINED,
                                       group, comm)
                      : MPI_Comm_split(context->comm, group, context->rank, comm));
    if (MPI_COMM_NULL != *comm) {
        /* The caller expects MPI's default, not the library's. */
        MPI_Comm_set_errhandler(*comm, MPI_ERRORS_ARE_FATAL);
    }
    return code;
}

torus_code_t torus_comm_split(torus_context_t *context, torus_level_t level, MPI_Comm *comm)
{
    return split(context, level, false, comm);
}

torus_code_t torus_comm_leaders(torus_context_t *context, torus_level_t level, MPI_Comm *comm)
{
    return split(context, level, true, comm);
}

torus_code_t torus_site_of(const torus_context_t *context, int rank, int *site, int *sites)
{
    if (NULL == context || NULL == site) {
        return TORUS_NULL_ARGUMENT();
    }
    if (rank < 0 || rank >= context->size) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "there is no rank %d among %d", rank, context->size);
    }
    *site = context->layout.site_of[rank];
    if (NULL != sites) {
        *sites = context->layout.site_count;
    }
    return TORUS_SUCCESS;
}
