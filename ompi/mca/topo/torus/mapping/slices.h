/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A layout for any tree: cuts the grid in two, again and again, as the tree branches. */

#ifndef TORUS_SLICES_H
#define TORUS_SLICES_H

#include "mapping/lattice.h"

typedef struct {
    /* So many axes, the shortest for their weight, are cut last: a whole line loads no link. */
    int spared;
    /* Divides nine children as three and six, which can end in square pieces, not four and five. */
    bool by_factors;
} torus_slicing_t;

/* False if memory runs out. */
bool torus_slice(const torus_lattice_t *lattice, const int32_t *quota, torus_slicing_t slicing,
                 int32_t *layout);

#endif
