/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the parts of check share. */

#ifndef TORUS_TOPO_CHECK_H
#define TORUS_TOPO_CHECK_H

#include "topo/input.h"
#include "topo/outline.h"

typedef struct {
    const char *file;
    torus_tree_t *tree;
    torus_outline_t *outline;
    int32_t warnings;
    int32_t errors;
} torus_check_t;

/* Prints a warning on stdout, and counts it. */
#define TORUS_SUSPECT(check, ...) (++(check)->warnings, torus_warn(stdout, __VA_ARGS__))

void torus_check_statements(torus_check_t *check, const torus_site_t *site);

/* Returns false if the file cannot be read. */
bool torus_check_hostfile(torus_check_t *check, const char *path);

#endif
