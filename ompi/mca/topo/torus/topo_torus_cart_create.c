/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* MPI_Cart_create and MPI_Cart_map, which fit the grid to the tree if the user asks for it. */

#include "topo_torus.h"

#include <stdatomic.h>

#include "ompi/mca/coll/base/base.h"
#include "opal/util/output.h"

#include "mapping/mapping.h"
#include "mapping/weights.h"

/* One call's grid, and where its ranks go. */
typedef struct {
    ompi_communicator_t *comm;
    torus_grid_shape_t shape;
    int32_t cells;
    const mca_coll_torus_component_t *coll;
    torus_placement_t *placement; /* NULL if the ranks stay, which all of them then see */
    int32_t *rank_of;             /* by rank in the grid: the rank in comm */
} reordering_t;

/* Each warning comes from rank 0, and only once. */
#define WARN_ONCE(comm, ...)                                                                       \
    do {                                                                                           \
        static atomic_flag warned = ATOMIC_FLAG_INIT;                                              \
        if (0 == ompi_comm_rank(comm) && !atomic_flag_test_and_set(&warned)) {                     \
            opal_output(torus_topo_output, __VA_ARGS__);                                           \
        }                                                                                          \
    } while (0)

static void warn_of_staying(ompi_communicator_t *comm, const char *reason)
{
    WARN_ONCE(comm, "a Cartesian grid is not reordered: %s", reason);
}

/* 0 for dimensions that the base will refuse. */
static int32_t count_cells(const torus_grid_shape_t *shape, int32_t ranks)
{
    int32_t cells = 1;

    for (int dim = 0; dim < shape->ndims; ++dim) {
        if (shape->dims[dim] <= 0 || shape->dims[dim] > ranks / cells) {
            return 0;
        }
        cells *= shape->dims[dim];
    }
    return cells;
}

static int reordering_begin(reordering_t *self)
{
    const char *reason = "coll/torus is missing, excluded or of another version";

    self->cells = count_cells(&self->shape, ompi_comm_size(self->comm));
    if (!torus_topo_parameters.reorder || self->cells < 2) {
        return OMPI_SUCCESS;
    }
    self->coll = (const mca_coll_torus_component_t *) torus_partner(&ompi_coll_base_framework);
    if (NULL != self->coll) {
        const int status = self->coll->place(self->comm->c_local_group, &self->placement, &reason);

        if (OMPI_SUCCESS != status) {
            return status;
        }
    }
    if (NULL == self->placement) {
        warn_of_staying(self->comm, reason);
        return OMPI_SUCCESS;
    }
    self->rank_of = calloc((size_t) self->cells, sizeof(*self->rank_of));
    return NULL == self->rank_of ? OMPI_ERR_OUT_OF_RESOURCE : OMPI_SUCCESS;
}

static void reordering_end(reordering_t *self)
{
    if (NULL != self->placement) {
        self->coll->free_placement(self->placement);
    }
    free(self->rank_of);
}

static bool compute_ranks(reordering_t *self)
{
    torus_grid_shape_t shape = self->shape;
    double *weights = calloc((size_t) shape.ndims, sizeof(*weights));

    if (NULL == weights) {
        return false;
    }
    if (!torus_weights_read(torus_topo_parameters.weights, shape.ndims, weights)) {
        WARN_ONCE(self->comm,
                  "topo_torus_weights is not a list such as 4,1 of numbers from 0 to %d, "
                  "not all 0; every dimension weighs the same",
                  TORUS_MAX_WEIGHT);
    }
    shape.weights = weights;
    const bool done = torus_map_grid(self->placement, &shape, self->rank_of);
    free(weights);
    return done;
}

/* Rank 0 alone searches, so that no difference between hosts can give them different groups. */
static int agree_on_ranks(reordering_t *self)
{
    ompi_communicator_t *comm = self->comm;

    if (0 == ompi_comm_rank(comm) && !compute_ranks(self)) {
        warn_of_staying(comm, "out of memory");
        for (int32_t cell = 0; cell < self->cells; ++cell) {
            self->rank_of[cell] = cell;
        }
    }
    return comm->c_coll->coll_bcast(self->rank_of, self->cells, MPI_INT32_T, 0, comm,
                                    comm->c_coll->coll_bcast_module);
}

/* The module owns the description, even an unfinished one. */
static bool describe_grid(mca_topo_base_module_t *topo, const torus_grid_shape_t *shape, int rank)
{
    const size_t bytes = (size_t) shape->ndims * sizeof(int);
    mca_topo_base_comm_cart_t *cart = OBJ_NEW(mca_topo_base_comm_cart_2_2_0_t);

    topo->mtc.cart = cart;
    if (NULL == cart) {
        return false;
    }
    cart->ndims = shape->ndims;
    cart->dims = malloc(bytes);
    cart->periods = malloc(bytes);
    cart->coords = malloc(bytes);
    if (NULL == cart->dims || NULL == cart->periods || NULL == cart->coords) {
        return false;
    }
    memcpy(cart->dims, shape->dims, bytes);
    memcpy(cart->periods, shape->periods, bytes);
    for (int dim = shape->ndims - 1; dim >= 0; --dim) {
        cart->coords[dim] = rank % shape->dims[dim];
        rank /= shape->dims[dim];
    }
    return true;
}

static int own_rank_in_grid(const reordering_t *self)
{
    for (int32_t cell = 0; cell < self->cells; ++cell) {
        if (ompi_comm_rank(self->comm) == self->rank_of[cell]) {
            return cell;
        }
    }
    return MPI_UNDEFINED;
}

/* Like the base, it takes over the module if it succeeds. */
static int create_reordered(reordering_t *self, mca_topo_base_module_t *topo,
                            ompi_communicator_t **new_comm)
{
    int status = agree_on_ranks(self);

    if (OMPI_SUCCESS == status) {
        const int rank = own_rank_in_grid(self);

        status = ompi_comm_split(self->comm, MPI_UNDEFINED == rank ? MPI_UNDEFINED : 0, rank,
                                 new_comm, false);
    }
    if (OMPI_SUCCESS != status) {
        return status;
    }
    if (MPI_COMM_NULL == *new_comm) {
        OBJ_RELEASE(topo);
        return OMPI_SUCCESS;
    }
    if (!describe_grid(topo, &self->shape, ompi_comm_rank(*new_comm))) {
        ompi_comm_free(new_comm);
        return OMPI_ERR_OUT_OF_RESOURCE;
    }
    topo->reorder = true;
    (*new_comm)->c_topo = topo;
    (*new_comm)->c_flags |= OMPI_COMM_CART;
    return OMPI_SUCCESS;
}

int torus_cart_create(mca_topo_base_module_t *topo, ompi_communicator_t *old_comm, int ndims,
                      const int *dims, const int *periods, bool reorder,
                      ompi_communicator_t **new_comm)
{
    reordering_t self = {.comm = old_comm,
                         .shape = {.ndims = ndims, .dims = dims, .periods = periods}};
    int status = reorder ? reordering_begin(&self) : OMPI_SUCCESS;

    if (NULL != self.rank_of) {
        status = create_reordered(&self, topo, new_comm);
    } else if (OMPI_SUCCESS == status) {
        status = mca_topo_base_cart_create(topo, old_comm, ndims, dims, periods, reorder, new_comm);
    }
    reordering_end(&self);
    return status;
}

/* The call is local, so here every rank searches; the search is deterministic. */
int torus_cart_map(ompi_communicator_t *comm, int ndims, const int *dims, const int *periods,
                   int *new_rank)
{
    reordering_t self = {.comm = comm, .shape = {.ndims = ndims, .dims = dims, .periods = periods}};
    int status = reordering_begin(&self);

    if (NULL != self.rank_of) {
        status = compute_ranks(&self) ? OMPI_SUCCESS : OMPI_ERR_OUT_OF_RESOURCE;
        *new_rank = own_rank_in_grid(&self);
    } else if (OMPI_SUCCESS == status) {
        status = mca_topo_base_cart_map(comm, ndims, dims, periods, new_rank);
    }
    reordering_end(&self);
    return status;
}
