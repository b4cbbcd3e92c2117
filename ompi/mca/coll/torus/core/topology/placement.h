/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The ranks of one communicator on the part of the tree that joins them.
 *
 * A rank's position is its place in depth-first order, so the ranks under any node are one range
 * of positions, and its hosts one range of host numbers. Once planned on, it never changes.
 */

#ifndef TORUS_PLACEMENT_H
#define TORUS_PLACEMENT_H

#include <stdbool.h>

#include "topology/tree.h"

/* A route climbs and descends the tree, the host and the switch of unlisted hosts included. */
#define TORUS_MAX_ROUTE (2 * (TORUS_MAX_DEPTH + 2))

typedef struct {
    int32_t first;
    int32_t count;
} torus_range_t;

/* Towards the root, and away from it. */
typedef enum {
    TORUS_UP,
    TORUS_DOWN
} torus_direction_t;

/* A switch or a host, with the cable to its parent. What the file left out is filled in. */
typedef struct {
    char *name;
    int32_t parent; /* TORUS_NONE for node 0, the root, which has no cable */
    int32_t end;    /* the node after its last descendant, which is its next sibling if any */
    int32_t depth;
    int32_t identical_hosts; /* those right after this host that differ only in name and place */
    bool is_host;
    torus_range_t ranks; /* positions */
    torus_range_t hosts;
    double rate;      /* bytes of TCP payload a second, over all parallel cables */
    double latency;   /* seconds, one way */
    int32_t cables;   /* parallel ones */
    int32_t siblings; /* other groups on the cable; rate and buffers are then this one's share */
    size_t buffer[2]; /* by direction: what the sending port can queue */
    bool queues[2];   /* by direction: a switch port that can be fed faster than it drains */
} torus_node_t;

typedef struct {
    int32_t size;
    int32_t *rank_at;     /* by position */
    int32_t *position_of; /* by rank */
    int32_t *host_at;     /* by position */
    int32_t host_count;
    int32_t *host_node; /* by host number */
    int32_t node_count;
    torus_node_t *nodes;    /* depth-first */
    int32_t unlisted_count; /* hosts that the tree does not list */
    bool has_rates;         /* from the file, and not assumed */
    bool has_buffers;
    bool has_cards;      /* the rates that the file does not give follow the hosts' cards */
    bool has_overflowed; /* calls have lost packets, so only what is paced is safe */
} torus_placement_t;

/* A host's network card, or its bond of several. */
typedef struct {
    int32_t megabits; /* a second, of each cable; 0 if it is unknown */
    int32_t cables;
} torus_card_t;

/* In bit/s, over all cables. */
static inline double torus_card_rate(torus_card_t card)
{
    return 1e6 * card.megabits * card.cables;
}

/*
 * Places rank i on the machine host_names[i], in O(size log size). With no tree, all hosts share
 * one switch. Neither argument is needed afterwards; the caller frees *placement.
 *
 * Names that are equal but for letter case are one host. Node 0 is the lowest switch above all
 * hosts; its rate and cables are 0. Hosts that the tree does not list come last, on one switch
 * added under the tree's root.
 */
torus_status_t torus_placement_create(const torus_tree_t *tree, const char *const *host_names,
                                      int32_t size, torus_placement_t **placement);

/*
 * The same, where rank i reports cards[i]. If all know theirs and the tree has no HostLink, each
 * host has the slowest that its ranks report, and uplinks default from those. cards may be NULL.
 */
torus_status_t torus_placement_create_with_cards(const torus_tree_t *tree,
                                                 const char *const *host_names,
                                                 const torus_card_t *cards, int32_t size,
                                                 torus_placement_t **placement);

/* Counts identical_hosts anew, after a change that may have made hosts differ. */
void torus_placement_count_identical(torus_placement_t *placement);

void torus_placement_free(torus_placement_t *placement);

/* A link is one direction of a node's cable. Links 0 and 1, the root's, carry nothing. */
static inline int32_t torus_link(int32_t node, torus_direction_t direction)
{
    return 2 * node + (int32_t) direction;
}

static inline int32_t torus_link_count(const torus_placement_t *placement)
{
    return 2 * placement->node_count;
}

static inline const torus_node_t *torus_link_node(const torus_placement_t *placement, int32_t link)
{
    return &placement->nodes[link / 2];
}

static inline torus_direction_t torus_link_direction(int32_t link)
{
    return (torus_direction_t) (link % 2);
}

static inline bool torus_link_queues(const torus_placement_t *placement, int32_t link)
{
    return torus_link_node(placement, link)->queues[torus_link_direction(link)];
}

static inline bool torus_range_has(torus_range_t range, int32_t index)
{
    return range.first <= index && index < range.first + range.count;
}

static inline const torus_node_t *torus_host(const torus_placement_t *placement, int32_t host)
{
    return &placement->nodes[placement->host_node[host]];
}

static inline int32_t torus_host_of(const torus_placement_t *placement, int32_t rank)
{
    return placement->host_at[placement->position_of[rank]];
}

/* Stores the links from one rank to another and returns their number, 0 within a host. */
int32_t torus_route(const torus_placement_t *placement, int32_t from, int32_t to,
                    int32_t links[TORUS_MAX_ROUTE]);

#endif
