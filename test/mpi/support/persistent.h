/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Persistent collectives are an extension until Open MPI 5.0. */

#ifndef TORUS_TEST_PERSISTENT_H
#define TORUS_TEST_PERSISTENT_H

#include <mpi.h>

#if OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define INIT_OF(Name) MPIX_##Name##_init
#else
#define INIT_OF(Name) MPI_##Name##_init
#endif

#endif
