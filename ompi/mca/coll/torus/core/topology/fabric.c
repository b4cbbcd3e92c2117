/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Makes a tree of any fabric. Switches of one height that share a child act as one switch, and
 * the cables to them as one link:
 *
 *      s0   s1              s0
 *      | \ / |            //  \\
 *      | / \ |     ->    a      b
 *      a     b
 *
 * A cable that passes by a switch's lowest parents is left out. Parents are then always higher
 * than their children, so that merging can never close a cycle.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "topology/defaults.h"
#include "topology/graph.h"

/* All but leader and cables are kept for the leader of a group alone. */
typedef struct {
    int32_t leader; /* on the way to the first of the group in the file, as in union-find */
    int32_t cables; /* to parents */
    int32_t parent;
    int32_t first_child;
    int32_t next_sibling;
    int32_t switch_index;
} member_t;

typedef struct {
    torus_draft_t *draft;
    torus_graph_t graph;
    member_t *members;
    int32_t *adopted; /* groups, in the order in which a parent first listed them */
    int32_t adopted_count;
} fabric_t;

static int32_t group_of(fabric_t *fabric, int32_t index)
{
    member_t *members = fabric->members;
    while (members[index].leader != index) {
        members[index].leader = members[members[index].leader].leader;
        index = members[index].leader;
    }
    return index;
}

static void merge(fabric_t *fabric, int32_t a, int32_t b)
{
    a = group_of(fabric, a);
    b = group_of(fabric, b);
    fabric->members[a < b ? b : a].leader = a < b ? a : b;
}

static void adopt(fabric_t *fabric, int32_t parent, int32_t child)
{
    int32_t group = group_of(fabric, child);
    int32_t earlier = fabric->members[group].parent;
    if (TORUS_NONE == earlier) {
        fabric->members[group].parent = parent;
        fabric->adopted[fabric->adopted_count++] = group;
    } else if (fabric->graph.height[earlier] == fabric->graph.height[parent]) {
        merge(fabric, earlier, parent);
    } else {
        return;
    }
    ++fabric->members[child].cables;
}

/* From the bottom up, so that a group is complete before it gets a parent. */
static void form_groups(fabric_t *fabric, int32_t levels)
{
    const torus_graph_t *graph = &fabric->graph;
    for (int32_t i = 0; i < fabric->draft->record_count; ++i) {
        fabric->members[i] = (member_t){.leader = i,
                                        .parent = TORUS_NONE,
                                        .first_child = TORUS_NONE,
                                        .next_sibling = TORUS_NONE};
    }
    for (int32_t height = 2; height <= levels; ++height) {
        for (int32_t i = 0; i < fabric->draft->record_count; ++i) {
            if (height != graph->height[i]) {
                continue;
            }
            for (int32_t k = graph->start[i]; k < graph->start[i + 1]; ++k) {
                adopt(fabric, i, graph->children[k]);
            }
        }
    }
}

/* Links every group to its next sibling, the roots too, and returns the first root. */
static int32_t link_siblings(fabric_t *fabric)
{
    member_t *members = fabric->members;
    for (int32_t i = fabric->adopted_count - 1; i >= 0; --i) {
        member_t *child = &members[fabric->adopted[i]];
        member_t *parent = &members[group_of(fabric, child->parent)];
        child->next_sibling = parent->first_child;
        parent->first_child = fabric->adopted[i];
    }
    int32_t first_root = TORUS_NONE;
    for (int32_t i = fabric->draft->record_count - 1; i >= 0; --i) {
        if (i == members[i].leader && TORUS_NONE == members[i].parent) {
            members[i].next_sibling = first_root;
            first_root = i;
        }
    }
    return first_root;
}

static torus_status_t add_switch(torus_tree_t *tree, const char *name, int32_t parent)
{
    char *copy = strdup(name);
    tree->switches[tree->switch_count++] = (torus_switch_t){.name = copy, .parent = parent};
    return NULL == copy ? TORUS_ERR_MEMORY : TORUS_OK;
}

static torus_status_t add_top(const torus_draft_t *draft, torus_tree_t *tree)
{
    char name[32] = "top";
    for (int32_t n = 2; TORUS_NONE != torus_names_find(&draft->names, name, strlen(name)); ++n) {
        snprintf(name, sizeof(name), "top%" PRId32, n);
    }
    return add_switch(tree, name, TORUS_NONE);
}

/* Adds a group, its later siblings and all beneath them. TORUS_MAX_DEPTH bounds the recursion. */
static torus_status_t add_groups(fabric_t *fabric, int32_t group, int32_t parent,
                                 torus_tree_t *tree)
{
    torus_status_t status = TORUS_OK;
    while (TORUS_OK == status && TORUS_NONE != group) {
        member_t *member = &fabric->members[group];
        member->switch_index = tree->switch_count;
        status = add_switch(tree, fabric->draft->records[group].figures.name, parent);
        if (TORUS_OK == status) {
            status = add_groups(fabric, member->first_child, member->switch_index, tree);
        }
        group = member->next_sibling;
    }
    return status;
}

/* Where the members of a group differ, the worst figure counts. */
static void combine(torus_switch_t *group, const torus_switch_t *member, int32_t cables)
{
    torus_take_slower_bond(group, member);
    group->uplink_rate = torus_lower_given(group->uplink_rate, member->uplink_rate);
    group->buffer = (size_t) torus_lower_given((double) group->buffer, (double) member->buffer);
    group->latency = member->latency > group->latency ? member->latency : group->latency;
    group->uplink_count += member->uplink_count > cables ? member->uplink_count : cables;
}

static void set_figures(fabric_t *fabric, torus_tree_t *tree)
{
    for (int32_t i = 0; i < fabric->draft->record_count; ++i) {
        torus_record_t *record = &fabric->draft->records[i];
        record->switch_index = fabric->members[group_of(fabric, i)].switch_index;
        combine(&tree->switches[record->switch_index], &record->figures, fabric->members[i].cables);
    }
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        if (0 == tree->switches[i].uplink_count) {
            tree->switches[i].uplink_count = 1;
        }
    }
}

static int32_t highest_switch(const fabric_t *fabric)
{
    int32_t highest = 0;
    for (int32_t i = 1; i < fabric->draft->record_count; ++i) {
        highest = fabric->graph.height[i] > fabric->graph.height[highest] ? i : highest;
    }
    return highest;
}

static torus_status_t fail_depth(const torus_record_t *record, torus_error_t *error)
{
    torus_fail(error, TORUS_ERR_INPUT, "more than %d levels of switches", TORUS_MAX_DEPTH);
    return torus_blame(record->origin, TORUS_ERR_INPUT, error);
}

static torus_status_t fold(fabric_t *fabric, torus_tree_t *tree, torus_error_t *error)
{
    int32_t highest = highest_switch(fabric);
    int32_t levels = fabric->graph.height[highest];
    if (levels > TORUS_MAX_DEPTH) {
        return fail_depth(&fabric->draft->records[highest], error);
    }
    form_groups(fabric, levels);
    int32_t root = link_siblings(fabric);
    bool needs_top = TORUS_NONE != fabric->members[root].next_sibling;
    if (needs_top && TORUS_MAX_DEPTH == levels) {
        return fail_depth(&fabric->draft->records[highest], error);
    }
    torus_status_t status = needs_top ? add_top(fabric->draft, tree) : TORUS_OK;
    if (TORUS_OK == status) {
        status = add_groups(fabric, root, needs_top ? 0 : TORUS_NONE, tree);
    }
    if (TORUS_OK == status) {
        set_figures(fabric, tree);
    }
    return status;
}

torus_status_t torus_build_switches(torus_draft_t *draft, torus_tree_t *tree, torus_error_t *error)
{
    size_t count = (size_t) draft->record_count;
    fabric_t fabric = {.draft = draft};
    torus_status_t status = torus_graph_build(&fabric.graph, draft, error);
    if (TORUS_OK == status) {
        fabric.members = calloc(count, sizeof(*fabric.members));
        fabric.adopted = calloc(count, sizeof(*fabric.adopted));
        tree->switches = calloc(count + 1, sizeof(*tree->switches));
        bool allocated = NULL != fabric.members && NULL != fabric.adopted && NULL != tree->switches;
        status = allocated ? fold(&fabric, tree, error) : TORUS_ERR_MEMORY;
    }
    free(fabric.members);
    free(fabric.adopted);
    torus_graph_clear(&fabric.graph);
    return status;
}
