/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MCA_COLL_TORUS_TRANSPORT_H
#define MCA_COLL_TORUS_TRANSPORT_H

#include "schedule/executor.h"

/* The executor's messages go through the PML. The context is a torus_lane_t. */
extern const torus_transport_t torus_pml_transport;

#endif
