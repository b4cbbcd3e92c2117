/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Open MPI's settings, read as it does. MPI_T knows them only while the plug-in is installed. */

#ifndef TORUS_SETTINGS_H
#define TORUS_SETTINGS_H

#include <limits.h>

const char *torus_open_mpi_sysconfdir(void);

/* An MCA parameter, from the environment or the parameter files. Empty if it is not set. */
void torus_mca_setting(const char *name, char value[PATH_MAX]);

#endif
