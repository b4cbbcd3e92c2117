/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The 60 functions that Open MPI calls: 20 collectives, each in three forms. */

#ifndef MCA_COLL_TORUS_ENTRY_H
#define MCA_COLL_TORUS_ENTRY_H

#include "coll_torus_module.h"

/* Gives the module a function for each slot that is filled, and notes whose the slot was. */
void torus_entry_install(torus_module_t *module, const mca_coll_base_comm_coll_t *slots);

/* Puts the module's meter in front of its blocking functions. */
void torus_entry_install_meter(torus_module_t *module);

#endif
