/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/subset.h"

#include <stdlib.h>

/* before[p] is the number of the subset's ranks at positions below p in the whole placement. */
static torus_range_t subset_range(const int32_t *before, torus_range_t range)
{
    return (torus_range_t){before[range.first],
                           before[range.first + range.count] - before[range.first]};
}

static void copy_subtree(const torus_placement_t *whole, const int32_t *before, int32_t index,
                         int32_t parent, torus_placement_t *subset)
{
    const int32_t self = subset->node_count++;
    torus_node_t *node = &subset->nodes[self];

    *node = whole->nodes[index];
    node->parent = parent;
    node->depth = TORUS_NONE == parent ? 0 : subset->nodes[parent].depth + 1;
    node->identical_hosts = 0;
    node->ranks = subset_range(before, node->ranks);
    node->hosts.first = subset->host_count;
    if (node->is_host) {
        for (int32_t i = 0; i < node->ranks.count; ++i) {
            subset->host_at[node->ranks.first + i] = subset->host_count;
        }
        subset->host_node[subset->host_count++] = self;
    }
    for (int32_t i = index + 1; i < whole->nodes[index].end; i = whole->nodes[i].end) {
        if (0 != subset_range(before, whole->nodes[i].ranks).count) {
            copy_subtree(whole, before, i, self, subset);
        }
    }
    node->hosts.count = subset->host_count - node->hosts.first;
    node->end = subset->node_count;
}

torus_placement_t *torus_placement_subset(const torus_placement_t *whole, const int32_t *ranks,
                                          int32_t count)
{
    /* One allocation holds the nodes, four arrays of `count`, and `before`. */
    const size_t numbers = 4 * (size_t) count + (size_t) whole->size + 1;
    torus_placement_t *subset =
        calloc(1, sizeof(*subset) + (size_t) whole->node_count * sizeof(torus_node_t)
                      + numbers * sizeof(int32_t));

    if (NULL == subset) {
        return NULL;
    }
    subset->size = count;
    subset->has_rates = whole->has_rates;
    subset->has_buffers = whole->has_buffers;
    subset->nodes = (torus_node_t *) (subset + 1);
    subset->rank_at = (int32_t *) (subset->nodes + whole->node_count);
    subset->position_of = subset->rank_at + count;
    subset->host_at = subset->position_of + count;
    subset->host_node = subset->host_at + count;
    int32_t *before = subset->host_node + count;

    for (int32_t i = 0; i < count; ++i) {
        before[whole->position_of[ranks[i]] + 1] = 1;
    }
    for (int32_t position = 0; position < whole->size; ++position) {
        before[position + 1] += before[position];
    }
    for (int32_t i = 0; i < count; ++i) {
        subset->position_of[i] = before[whole->position_of[ranks[i]]];
        subset->rank_at[subset->position_of[i]] = i;
    }

    /* As in any placement, the root is the lowest switch above all hosts, and has no cable. */
    int32_t top = torus_host(whole, torus_host_of(whole, ranks[0]))->parent;
    while (subset_range(before, whole->nodes[top].ranks).count < count) {
        top = whole->nodes[top].parent;
    }
    copy_subtree(whole, before, top, TORUS_NONE, subset);
    torus_node_t *root = subset->nodes;
    root->rate = root->latency = 0;
    root->cables = root->siblings = 0;
    root->queues[TORUS_UP] = root->queues[TORUS_DOWN] = false;
    torus_placement_count_identical(subset);
    return subset;
}
