/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Trees of hosts in which no two senders share a link, for streams of segments. Within a host, the
 * ranks hang from the one that deals with the network.
 */

#ifndef TORUS_PIPELINE_H
#define TORUS_PIPELINE_H

#include "algorithms/parts/rank_tree.h"

/* The value is the most children that a host has. */
typedef enum {
    TORUS_CHAIN = 1,
    TORUS_BINARY_TREE = 2
} torus_pipeline_shape_t;

/* The spec's whole bcast or reduce. */
void torus_pipeline_build(torus_builder_t *builder, torus_pipeline_shape_t shape);

/* The bytes of a segment. */
size_t torus_pipeline_cut(const torus_coll_spec_t *spec, torus_pipeline_shape_t shape);

double torus_pipeline_cost(const torus_coll_spec_t *spec, torus_pipeline_shape_t shape);

#endif
