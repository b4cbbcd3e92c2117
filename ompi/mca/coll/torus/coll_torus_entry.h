/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MCA_COLL_TORUS_ENTRY_H
#define MCA_COLL_TORUS_ENTRY_H

#include "coll_torus_module.h"

/* Saves what the communicator has in each slot, and offers torus's function where it has one. */
void torus_entry_install(torus_module_t *module);

#endif
