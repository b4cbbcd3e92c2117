/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A flow is the ghost cells that one rank fills for another, and their route. All flows from one
 * site to another are gathered by one rank, cross as one message, and are scattered by another.
 */

#ifndef TORUS_FLOWS_H
#define TORUS_FLOWS_H

#include "grids/partition.h"
#include "network/context.h"

/* Within a site, a flow goes direct. Between sites, it takes the other three hops in turn. */
typedef enum {
    TORUS_HOP_GATHER,
    TORUS_HOP_CROSS,
    TORUS_HOP_SCATTER,
    TORUS_HOP_DIRECT,
    TORUS_HOP_COUNT
} torus_hop_t;

typedef struct {
    int route[TORUS_HOP_DIRECT + 1]; /* the sender, a relay in each site, and the receiver */
    int sites[2];                    /* by side */
    size_t count;                    /* of cells */
} torus_ghost_flow_t;

typedef struct {
    const torus_partition_t *partition;
    const torus_mask_t *mask;
    torus_halo_options_t options;
} torus_stencil_t;

/* Counts a flow's cells, and lists their places in the field of `owner` unless `places` is NULL. */
size_t torus_flow_cells(const torus_stencil_t *stencil, int from, int to, int owner,
                        int64_t *places);

/* Collective: the flows that touch this rank, in an order that all share. The caller frees them. */
torus_code_t torus_flows_find(const torus_context_t *context, const torus_stencil_t *stencil,
                              torus_ghost_flow_t **flows, size_t *count);

/* The rank at one end of a hop, or TORUS_NONE if the flow needs no such hop. */
int torus_hop_end(const torus_ghost_flow_t *flow, torus_hop_t hop, torus_side_t side);

#endif
