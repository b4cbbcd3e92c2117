/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How a module takes a communicator's slots from the modules below it, and gives them back. */

#ifndef MCA_COLL_TORUS_ENABLE_H
#define MCA_COLL_TORUS_ENABLE_H

#include "coll_torus_compat.h"

/* The component's query. The module takes the slots when it is enabled. */
mca_coll_base_module_t *torus_comm_query(ompi_communicator_t *comm, int *priority);

#endif
