/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A tree's hosts by their full and short names. The reader fills it for torus_tree_find_host. */

#ifndef TORUS_HOST_INDEX_H
#define TORUS_HOST_INDEX_H

#include "base/names.h"

/* An entry's value is the host's index in the tree. */
struct torus_host_index {
    torus_names_t names;       /* owns the names of the tree's hosts */
    torus_names_t short_names; /* of the qualified ones; the value is TORUS_NONE if two share it */
};

struct torus_host_index *torus_host_index_create(void);

void torus_host_index_free(struct torus_host_index *index);

/* As torus_names_add on index->names, for a name as a file or a machine spells it. */
int32_t torus_host_index_add(struct torus_host_index *index, const char *name, size_t length);

/* Enters the short names, once every name has its value. */
torus_status_t torus_host_index_finish(struct torus_host_index *index);

#endif
