/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MCA_COLL_TORUS_PVARS_H
#define MCA_COLL_TORUS_PVARS_H

#include "coll_torus_compat.h"

/* Publishes the statistics as MPI_T performance variables. Returns an Open MPI status. */
int torus_pvars_register(const mca_base_component_t *component);

#endif
