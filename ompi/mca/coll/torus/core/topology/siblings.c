/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/siblings.h"

#include <stdlib.h>

typedef struct {
    const torus_placement_t *whole;
    const int32_t *part_of;
    int32_t part_size;
    int32_t *members; /* by sub-grid; all zero between counts */
} census_t;

/* A sub-grid crosses a node's cable if it has ranks on both sides. */
static int32_t count_crossing(const census_t *census, const torus_node_t *node)
{
    const int32_t *ranks = &census->whole->rank_at[node->ranks.first];
    int32_t sub_grids = 0;

    for (int32_t i = 0; i < node->ranks.count; ++i) {
        const int32_t members = ++census->members[census->part_of[ranks[i]]];
        sub_grids += (1 == members) - (census->part_size == members);
    }
    for (int32_t i = 0; i < node->ranks.count; ++i) {
        census->members[census->part_of[ranks[i]]] = 0;
    }
    return sub_grids;
}

static void share(torus_node_t *node, const torus_node_t *in_whole, int32_t sub_grids)
{
    node->siblings = sub_grids - 1;
    node->rate /= sub_grids;
    for (int direction = TORUS_UP; direction <= TORUS_DOWN && sub_grids > 1; ++direction) {
        node->buffer[direction] /= (size_t) sub_grids;
        node->queues[direction] |= in_whole->queues[direction];
    }
}

torus_status_t torus_share_links(torus_placement_t *part, const torus_placement_t *whole,
                                 const int32_t *part_of, int32_t own)
{
    const census_t census = {whole, part_of, part->size,
                             calloc((size_t) whole->size, sizeof(int32_t))};
    bool *is_done = calloc((size_t) part->node_count, sizeof(*is_done));
    const bool has_memory = NULL != census.members && NULL != is_done;

    for (int32_t rank = 0, member = 0; has_memory && rank < whole->size; ++rank) {
        if (own != part_of[rank]) {
            continue;
        }
        int32_t node = part->host_node[torus_host_of(part, member++)];
        int32_t whole_node = whole->host_node[torus_host_of(whole, rank)];

        for (; 0 != node && 0 != whole_node && !is_done[node]; node = part->nodes[node].parent) {
            const torus_node_t *in_whole = &whole->nodes[whole_node];
            const int32_t sub_grids = count_crossing(&census, in_whole);

            share(&part->nodes[node], in_whole, sub_grids > 1 ? sub_grids : 1);
            is_done[node] = true;
            whole_node = in_whole->parent;
        }
    }
    torus_placement_count_identical(part);
    free(census.members);
    free(is_done);
    return has_memory ? TORUS_OK : TORUS_ERR_MEMORY;
}

int32_t torus_max_siblings(const torus_placement_t *placement)
{
    int32_t most = 0;

    for (int32_t i = 0; i < placement->node_count; ++i) {
        most = placement->nodes[i].siblings > most ? placement->nodes[i].siblings : most;
    }
    return most;
}
