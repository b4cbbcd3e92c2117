/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Open MPI's ompi/op/op.h includes a header of this name, which Debian does not install. This
 * one is searched last, and has the one macro that op.h uses.
 */

#ifndef TORUS_FINT_2_INT_H
#define TORUS_FINT_2_INT_H

#define OMPI_INT_2_FINT(value) ((MPI_Fint) (value))

#endif
