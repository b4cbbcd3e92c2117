/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the kernel knows of this process's TCP connections to other machines. */

#ifndef TORUS_CONNECTIONS_H
#define TORUS_CONNECTIONS_H

#include "host.h"

/* It only reads, in one system call for each open file. All zero if the kernel does not say. */
torus_connections_t torus_connections_survey(void);

#endif
