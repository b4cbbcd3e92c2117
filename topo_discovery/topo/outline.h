/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What show, check and diff need to know about each switch of a tree. */

#ifndef TORUS_TOPO_OUTLINE_H
#define TORUS_TOPO_OUTLINE_H

#include <stdbool.h>

#include "common/spelling.h"
#include "topology/tree.h"

typedef struct {
    int32_t first_host;
    int32_t own_hosts;
    int32_t all_hosts;  /* its own, and those of the switches beneath */
    int32_t last_child; /* 0 if it has none */
    int32_t levels;     /* 1 for a leaf */
    double downlinks;   /* bit/s of its links to hosts, and to switches that have hosts beneath */
    bool downlinks_assumed;
    bool host_rate_assumed; /* neither it nor a switch above gives one */
} torus_outline_t;

/* By switch. The caller frees it. */
torus_outline_t *torus_outline(const torus_tree_t *tree);

/* Downlinks to uplinks; 0 for the root. */
double torus_oversubscription(const torus_tree_t *tree, const torus_outline_t *outline,
                              int32_t index);

/* The caller frees these two: "/top/leaf", with %XX for what would break it, and "n[0-3]". */
char *torus_switch_path(const torus_tree_t *tree, int32_t index);
char *torus_own_hosts(const torus_tree_t *tree, const torus_outline_t *own);

#endif
