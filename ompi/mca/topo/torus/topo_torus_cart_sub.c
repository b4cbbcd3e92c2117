/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* MPI_Cart_sub, which also notes how the whole grid was cut. It sends nothing of its own. */

#include "topo_torus.h"

/* Numbers the sub-grids by the coordinates that they drop. */
static int32_t part_of_rank(const mca_topo_base_comm_cart_t *cart, const int *remain_dims,
                            int32_t rank)
{
    int32_t part = 0;

    for (int dim = cart->ndims - 1; dim >= 0; --dim) {
        if (!remain_dims[dim]) {
            part = part * cart->dims[dim] + rank % cart->dims[dim];
        }
        rank /= cart->dims[dim];
    }
    return part;
}

/* Takes the parent's siblings to be cut in the same way as the parent. */
static bool record_cut(const ompi_communicator_t *parent, const int *remain_dims,
                       ompi_communicator_t *comm)
{
    const mca_topo_torus_module_t *before = (const mca_topo_torus_module_t *) parent->c_topo;
    mca_topo_torus_module_t *module = (mca_topo_torus_module_t *) comm->c_topo;
    ompi_group_t *whole = NULL == before->whole ? parent->c_local_group : before->whole;
    const int32_t size = ompi_group_size(whole);
    const int32_t parent_size = ompi_group_size(parent->c_local_group);
    const int32_t pieces = parent_size / ompi_comm_size(comm);
    int32_t *seen = calloc((size_t) (size / parent_size), sizeof(*seen));
    int32_t *part_of = calloc((size_t) size, sizeof(*part_of));

    if (NULL == seen || NULL == part_of) {
        free(seen);
        free(part_of);
        return false;
    }
    /* A sub-grid keeps its ranks in the whole's order, so counting them gives their ranks in it. */
    for (int32_t rank = 0; rank < size; ++rank) {
        const int32_t outer = NULL == before->whole ? 0 : before->part_of[rank];

        part_of[rank] =
            outer * pieces + part_of_rank(before->super.mtc.cart, remain_dims, seen[outer]++);
    }
    free(seen);
    OBJ_RETAIN(whole);
    module->whole = whole;
    module->part_of = part_of;
    return true;
}

int torus_cart_sub(ompi_communicator_t *comm, const int *remain_dims,
                   ompi_communicator_t **new_comm)
{
    const int status = mca_topo_base_cart_sub(comm, remain_dims, new_comm);

    /* The base selects anew, and MPI_T may have turned this component off meanwhile. */
    if (OMPI_SUCCESS != status || !torus_topo_parameters.siblings
        || &mca_topo_torus_component != (*new_comm)->c_topo->topo_component) {
        return status;
    }
    /* Without the record, this rank would plan its collectives differently from the others. */
    if (!record_cut(comm, remain_dims, *new_comm)) {
        ompi_comm_free(new_comm);
        return OMPI_ERR_OUT_OF_RESOURCE;
    }
    return OMPI_SUCCESS;
}
