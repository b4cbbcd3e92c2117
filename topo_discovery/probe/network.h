/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A tree of hosts and switches with a rate on each link. Which switch is the root means nothing. */

#ifndef TORUS_PROBE_NETWORK_H
#define TORUS_PROBE_NETWORK_H

#include <stdbool.h>

#include "probe/flow.h"
#include "topology/tree.h"

typedef struct {
    int32_t parent; /* TORUS_NONE for the root */
    double rate;    /* each way, of the link to the parent; infinite if unknown */
} torus_probe_vertex_t;

/* The hosts come first, then the root, then the other switches. */
typedef struct {
    torus_probe_vertex_t *vertices;
    int32_t count;
    int32_t host_count;
} torus_probe_network_t;

/* A cut gives each host a side. */
typedef enum {
    TORUS_UNPLACED,
    TORUS_NEAR,
    TORUS_FAR
} torus_probe_end_t;

/* All hosts on one switch. */
torus_probe_network_t torus_network_star(int32_t host_count);
int32_t torus_network_add_switch(torus_probe_network_t *network, int32_t parent, double rate);
void torus_network_clear(torus_probe_network_t *network);

/* A vertex counts as below itself. */
bool torus_network_is_below(const torus_probe_network_t *network, int32_t vertex, int32_t above);

/* The cut that a vertex's link makes, with the hosts below it near. The caller frees it. */
torus_probe_end_t *torus_network_cut(const torus_probe_network_t *network, int32_t vertex);

/* Whether a vertex's link makes this cut, either way round. */
bool torus_network_makes(const torus_probe_network_t *network, int32_t vertex,
                         const torus_probe_end_t *cut);

/* The side that an unplaced host must be on if the cut is to fit the tree, or TORUS_UNPLACED. */
torus_probe_end_t torus_network_deduce(const torus_probe_network_t *network,
                                       const torus_probe_end_t *cut, int32_t host);

/*
 * Gives the link that makes the cut this rate, splitting a switch in two if there is no such link
 * yet. Returns the vertex below the link, or TORUS_NONE if no tree has both it and the others.
 */
int32_t torus_network_insert(torus_probe_network_t *network, const torus_probe_end_t *cut,
                             double rate);

/* The rate of the slowest link between two hosts. */
double torus_network_path_rate(const torus_probe_network_t *network, int32_t from, int32_t to);

/*
 * Flows from near hosts to far ones, whose demands take this share of all that the links can carry
 * across the cut. Hosts are paired in the given order, or by number if that is NULL.
 */
torus_flows_t torus_network_fill(const torus_probe_network_t *network, const torus_probe_end_t *cut,
                                 const int32_t *order, double share);

/* All that the links can carry across the cut. */
double torus_network_capacity(const torus_probe_network_t *network, const torus_probe_end_t *cut);

#endif
