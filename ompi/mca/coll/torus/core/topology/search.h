/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Where a process finds its topology, from the most deliberate source to the least. */

#ifndef TORUS_SEARCH_H
#define TORUS_SEARCH_H

#include <limits.h>
#include <stdbool.h>

#include "topology/tree.h"

#define TORUS_MAX_ADDRESS 1024

typedef struct {
    char path[PATH_MAX]; /* empty if there is no file */
    /* This host's Slurm address, or empty. If all hosts have one, they come before the file. */
    char address[TORUS_MAX_ADDRESS];
    bool is_slurms; /* the file lists Slurm's node names, which need not be host names */
} torus_source_t;

/*
 * Looks for the file that the user named, which may be NULL; torus-topology.conf in sysconfdir;
 * and then what Slurm has. A file that exists is found even if it cannot be read.
 */
void torus_source_find(const char *named, const char *sysconfdir, const char *host,
                       torus_source_t *source);

/* This host's name in the tree that was read from there, which may be NULL. */
const char *torus_source_host(const torus_source_t *source, const torus_tree_t *tree,
                              const char *host);

#endif
