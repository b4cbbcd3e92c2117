/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The release, for builds inside Open MPI's tree as well as outside it. */

#ifndef MCA_COLL_TORUS_VERSION_H
#define MCA_COLL_TORUS_VERSION_H

/* Hosts with different releases fall back, since their schedules need not fit each other. */
#define TORUS_VERSION "0.2.0"

#endif
