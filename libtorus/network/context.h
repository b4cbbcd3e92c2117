/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The inside of a context: a communicator, and where its ranks are on the network. */

#ifndef TORUS_CONTEXT_H
#define TORUS_CONTEXT_H

#include "network/layout.h"

struct torus_context {
    MPI_Comm comm; /* a duplicate, which returns its errors */
    int rank;
    int size;
    torus_tree_t *tree; /* NULL if all hosts are taken to be on one switch */
    const char **hosts; /* by rank, and then as many Slurm addresses */
    void *text;         /* what those point into */
    torus_layout_t layout;
};

#endif
