/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The 60 functions that Open MPI calls: 20 collectives, each in three forms. */

#ifndef MCA_COLL_TORUS_ENTRY_H
#define MCA_COLL_TORUS_ENTRY_H

#include "coll_torus_compat.h"

/* The component's query. The module installs those functions when it is enabled. */
mca_coll_base_module_t *torus_comm_query(ompi_communicator_t *comm, int *priority);

#endif
