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

/* Makes a call in one of the forms of form.h. A persistent one is left to be started. */
#define CALL_IN_FORM(form, request, Name, name, ...)                                               \
    (BLOCKING == (form)      ? MPI_##Name(__VA_ARGS__)                                             \
     : NONBLOCKING == (form) ? MPI_I##name(__VA_ARGS__, request)                                   \
                             : INIT_OF(Name)(__VA_ARGS__, MPI_INFO_NULL, request))

#endif
