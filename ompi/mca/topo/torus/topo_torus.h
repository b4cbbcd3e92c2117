/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the topo component's files share: its parameters, and the calls that it takes over. */

#ifndef MCA_TOPO_TORUS_H
#define MCA_TOPO_TORUS_H

#include "coll_torus_grids.h"

#include "ompi/mca/topo/base/base.h"

typedef struct {
    int priority;
    bool reorder;
    char *weights;
} torus_topo_parameters_t;

extern torus_topo_parameters_t torus_topo_parameters;

/* The opal_output stream for warnings, which starts each line with "torus: ". */
extern int torus_topo_output;

OMPI_DECLSPEC extern mca_topo_base_component_t mca_topo_torus_component;

int torus_cart_create(mca_topo_base_module_t *topo, ompi_communicator_t *old_comm, int ndims,
                      const int *dims, const int *periods, bool reorder,
                      ompi_communicator_t **new_comm);

int torus_cart_map(ompi_communicator_t *comm, int ndims, const int *dims, const int *periods,
                   int *new_rank);

#endif
