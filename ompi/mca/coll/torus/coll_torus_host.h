/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* host.h over Open MPI's internals. Its context is a torus_module_t. */

#ifndef MCA_COLL_TORUS_HOST_H
#define MCA_COLL_TORUS_HOST_H

#include "coll_torus_compat.h"

#include "host.h"

extern const torus_host_ops_t torus_ompi_host;

/* Leaves the progress loop, before the component is unloaded. */
void torus_host_close(void);

#endif
