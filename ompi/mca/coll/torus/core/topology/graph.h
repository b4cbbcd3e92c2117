/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The switches of a draft, linked as the file says: free of cycles, but not yet a tree. */

#ifndef TORUS_GRAPH_H
#define TORUS_GRAPH_H

#include "topology/draft.h"

/* Switches are numbered as the draft's records are. */
typedef struct {
    int32_t *children; /* of switch i: from start[i] up to start[i + 1], each once */
    int32_t *start;
    int32_t *height; /* switches on the longest way down, so 1 for a leaf */
} torus_graph_t;

/* Clear the graph even if this fails. Fills in error only for TORUS_ERR_INPUT. */
torus_status_t torus_graph_build(torus_graph_t *graph, const torus_draft_t *draft,
                                 torus_error_t *error);

void torus_graph_clear(torus_graph_t *graph);

#endif
