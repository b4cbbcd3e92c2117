/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The figures that stand in for those that a file leaves out. */

#ifndef TORUS_DEFAULTS_H
#define TORUS_DEFAULTS_H

#include "topology/tree.h"

#define TORUS_DEFAULT_RATE 10e9
#define TORUS_DEFAULT_BUFFER ((size_t) 512 * 1024)

/* The lower of two figures, of which zero means that none was given. */
static inline double torus_lower_given(double a, double b)
{
    return 0 == a || (0 != b && b < a) ? b : a;
}

/* Gives own the other's HostLink if it has none, or if that is slower in sum, or else by cable. */
void torus_take_slower_bond(torus_switch_t *own, const torus_switch_t *other);

/* Sets tree->filled from the tree's switches and hosts. */
torus_status_t torus_fill_defaults(torus_tree_t *tree);

#endif
