/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mapping/quotas.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

/* How a switch deals its quota to its children, the largest first. */
typedef enum {
    FILL_IN_TURN,
    LEVEL_FEWEST,
    LEVEL_ALL
} dealing_t;

typedef struct {
    dealing_t dealing;
    bool widest;     /* start from the largest subtree that can hold the grid, not the smallest */
    bool thin_hosts; /* as few cells a host as will do */
} rule_t;

/* Each is tried on all links, and again without as many slow links as the grid can spare. */
static const rule_t rules[TORUS_QUOTA_RULES / 2] = {
    {.dealing = FILL_IN_TURN},
    {.dealing = LEVEL_FEWEST},
    {.dealing = LEVEL_ALL},
    {.dealing = LEVEL_ALL, .widest = true},
    {.dealing = FILL_IN_TURN, .thin_hosts = true},
};

typedef struct {
    int32_t node;
    int32_t room;
    double rate;
} child_t;

typedef struct {
    const torus_placement_t *placement;
    int32_t cells;
    double min_rate;
    int32_t max_per_host;
    int32_t *room;     /* by node: the cells that fit under it, within those two limits */
    child_t *children; /* scratch, with space for every node */
} dealer_t;

/* Returns whether some subtree can hold the grid. */
static bool measure_room(dealer_t *dealer)
{
    const torus_placement_t *placement = dealer->placement;
    bool fits = false;

    memset(dealer->room, 0, (size_t) placement->node_count * sizeof(*dealer->room));
    for (int32_t index = placement->node_count - 1; index >= 0; --index) {
        const torus_node_t *node = &placement->nodes[index];

        if (node->is_host) {
            dealer->room[index] = TORUS_MIN(node->ranks.count, dealer->max_per_host);
        }
        if (index > 0 && node->rate >= dealer->min_rate) {
            dealer->room[node->parent] += dealer->room[index];
        }
        fits = fits || dealer->room[index] >= dealer->cells;
    }
    return fits;
}

static int largest_then_fastest(const void *first, const void *second)
{
    const child_t *a = first;
    const child_t *b = second;

    if (a->room != b->room) {
        return a->room > b->room ? -1 : 1;
    }
    if (a->rate != b->rate) {
        return a->rate > b->rate ? -1 : 1;
    }
    return a->node - b->node;
}

static void shun_slow_links(dealer_t *dealer)
{
    const int32_t nodes = dealer->placement->node_count;
    child_t *by_rate = dealer->children;
    int32_t low = 0;
    int32_t high = nodes - 1;

    for (int32_t node = 0; node < nodes; ++node) {
        by_rate[node] = (child_t){.node = node, .rate = dealer->placement->nodes[node].rate};
    }
    qsort(by_rate, (size_t) nodes, sizeof(*by_rate), largest_then_fastest);
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;

        dealer->min_rate = by_rate[middle].rate;
        if (measure_room(dealer)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    dealer->min_rate = by_rate[low].rate;
}

static void thin_hosts(dealer_t *dealer)
{
    int32_t low = 1;
    int32_t high = dealer->max_per_host;

    while (low < high) {
        dealer->max_per_host = low + (high - low) / 2;
        if (measure_room(dealer)) {
            high = dealer->max_per_host;
        } else {
            low = dealer->max_per_host + 1;
        }
    }
    dealer->max_per_host = low;
}

static int32_t choose_top(const dealer_t *dealer, bool widest)
{
    const torus_node_t *nodes = dealer->placement->nodes;
    int32_t top = 0;

    for (int32_t node = 1; node < dealer->placement->node_count; ++node) {
        const bool better = widest ? dealer->room[node] > dealer->room[top]
                                   : nodes[node].hosts.count < nodes[top].hosts.count;

        if (dealer->room[node] >= dealer->cells && (better || dealer->room[top] < dealer->cells)) {
            top = node;
        }
    }
    return top;
}

static int32_t list_children(dealer_t *dealer, int32_t parent)
{
    const torus_node_t *nodes = dealer->placement->nodes;
    int32_t count = 0;

    for (int32_t node = parent + 1; node < nodes[parent].end; node = nodes[node].end) {
        if (nodes[node].rate >= dealer->min_rate) {
            dealer->children[count++] = (child_t){node, dealer->room[node], nodes[node].rate};
        }
    }
    qsort(dealer->children, (size_t) count, sizeof(*dealer->children), largest_then_fastest);
    return count;
}

/* Returns how many children that takes. */
static int32_t fill_in_turn(const child_t *children, int32_t cells, int32_t *quota)
{
    int32_t used = 0;

    for (; cells > 0; ++used) {
        quota[children[used].node] = TORUS_MIN(children[used].room, cells);
        cells -= quota[children[used].node];
    }
    return used;
}

/* The smallest go first, so that the larger ones take up what those cannot hold. */
static void level(const child_t *children, int32_t count, int32_t cells, int32_t *quota)
{
    for (; count > 0; --count) {
        const child_t *child = &children[count - 1];

        quota[child->node] = TORUS_MIN(child->room, cells / count);
        cells -= quota[child->node];
    }
}

static void deal(dealer_t *dealer, const rule_t *rule, int32_t *quota)
{
    const torus_node_t *nodes = dealer->placement->nodes;
    const int32_t top = choose_top(dealer, rule->widest);

    memset(quota, 0, (size_t) dealer->placement->node_count * sizeof(*quota));
    for (int32_t node = top; TORUS_NONE != node; node = nodes[node].parent) {
        quota[node] = dealer->cells;
    }
    for (int32_t node = top; node < nodes[top].end; ++node) {
        if (!nodes[node].is_host && quota[node] > 0) {
            const int32_t all = list_children(dealer, node);
            const int32_t fewest = fill_in_turn(dealer->children, quota[node], quota);

            if (FILL_IN_TURN != rule->dealing) {
                level(dealer->children, LEVEL_ALL == rule->dealing ? all : fewest, quota[node],
                      quota);
            }
        }
    }
}

bool torus_set_quotas(const torus_lattice_t *lattice, int rule, int32_t *quota)
{
    const size_t nodes = (size_t) lattice->placement->node_count;
    dealer_t dealer = {.placement = lattice->placement,
                       .cells = lattice->cells,
                       .max_per_host = lattice->cells,
                       .room = calloc(nodes, sizeof(int32_t)),
                       .children = calloc(nodes, sizeof(child_t))};
    const bool allocated = NULL != dealer.room && NULL != dealer.children;

    if (allocated) {
        if (1 == rule % 2) {
            shun_slow_links(&dealer);
        }
        if (rules[rule / 2].thin_hosts) {
            thin_hosts(&dealer);
        }
        measure_room(&dealer);
        deal(&dealer, &rules[rule / 2], quota);
    }
    free(dealer.room);
    free(dealer.children);
    return allocated;
}
