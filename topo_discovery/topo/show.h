/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The formats of show. Each prints to stdout, or says on stderr why it cannot. */

#ifndef TORUS_TOPO_SHOW_H
#define TORUS_TOPO_SHOW_H

#include "topo/input.h"
#include "topo/outline.h"

typedef struct {
    const char *file;
    const torus_tree_t *tree;
    const torus_outline_t *outline;
    const torus_site_t *site;
} torus_view_t;

bool torus_show_tree(const torus_view_t *view);
bool torus_show_dot(const torus_view_t *view);
bool torus_show_json(const torus_view_t *view);

#endif
