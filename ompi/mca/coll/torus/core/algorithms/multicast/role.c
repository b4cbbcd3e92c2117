/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "algorithms/multicast/role.h"

#include "schedule/builder.h"

/* Indices into a list, whose first member is the top of the tree. */
typedef struct {
    int32_t parent;
    int32_t count;
    int32_t children[TORUS_MULTICAST_FAN_IN];
} tree_node_t;

static int32_t largest_branch(int32_t members)
{
    return (members - 1 + TORUS_MULTICAST_FAN_IN - 1) / TORUS_MULTICAST_FAN_IN;
}

int32_t torus_role_depth(int32_t hosts)
{
    int32_t depth = 0;

    for (; hosts > 1; hosts = largest_branch(hosts)) {
        ++depth;
    }
    return depth;
}

/* Every branch is one range of the list, so that most reports and repairs stay under a switch. */
static tree_node_t tree_node_of(int32_t self, int32_t members)
{
    tree_node_t node = {.parent = TORUS_NONE};
    int32_t top = 0;
    int32_t end = members;

    while (top != self) {
        const int32_t branch = largest_branch(end - top);

        node.parent = top;
        top = self - (self - top - 1) % branch;
        end = end - top < branch ? end : top + branch;
    }
    for (int32_t child = top + 1; child < end; child += largest_branch(end - top)) {
        node.children[node.count++] = child;
    }
    return node;
}

static void join_hosts(const torus_placement_t *placement, int32_t first, int32_t host,
                       torus_role_t *role)
{
    const int32_t hosts = placement->host_count;
    const tree_node_t node = tree_node_of((host - first + hosts) % hosts, hosts);

    role->sends = first == host;
    role->listens = !role->sends;
    if (role->listens) {
        role->parent = torus_leader(placement, (first + node.parent) % hosts);
    }
    for (int32_t i = 0; i < node.count; ++i) {
        role->children[i] = torus_leader(placement, (first + node.children[i]) % hosts);
    }
    role->child_count = role->listening_count = node.count;
}

/*
 * A host's ranks are listed with `top` moved to the front, so its leader is `top` or a child of it.
 */
static int32_t local_rank(const torus_placement_t *placement, int32_t first, int32_t top,
                          int32_t index)
{
    const int32_t position = first + index;
    return placement->rank_at[0 == index ? top : position - (position <= top)];
}

static void join_own_host(const torus_placement_t *placement, torus_range_t ranks, int32_t top,
                          int32_t position, torus_role_t *role)
{
    const int32_t self = position == top ? 0 : position - ranks.first + (position < top);
    const tree_node_t node = tree_node_of(self, ranks.count);

    if (0 != self) {
        role->parent = local_rank(placement, ranks.first, top, node.parent);
    }
    for (int32_t i = 0; i < node.count; ++i) {
        role->children[role->child_count++] =
            local_rank(placement, ranks.first, top, node.children[i]);
    }
}

torus_role_t torus_role_of(const torus_placement_t *placement, int32_t root, int32_t rank)
{
    const int32_t first = torus_host_of(placement, root);
    const int32_t host = torus_host_of(placement, rank);
    const torus_range_t ranks = torus_host(placement, host)->ranks;
    torus_role_t role = {.parent = TORUS_NONE};

    if (rank == torus_leader(placement, host)) {
        join_hosts(placement, first, host, &role);
    }
    join_own_host(placement, ranks, first == host ? placement->position_of[root] : ranks.first,
                  placement->position_of[rank], &role);
    return role;
}
