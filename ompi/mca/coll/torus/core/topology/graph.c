/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/graph.h"

#include <stdlib.h>

#include "topology/hostlist.h"

typedef enum {
    UNSEEN,
    ON_PATH,
    MEASURED
} progress_t;

/* What is kept about a switch while the graph is built. */
typedef struct {
    int32_t listed_by; /* the last switch to list it, plus one */
    progress_t progress;
    int32_t from; /* the switch before it on the search's path */
    int32_t next; /* the child to search next */
} mark_t;

typedef struct {
    const torus_draft_t *draft;
    torus_graph_t *graph;
    mark_t *marks;
    int32_t parent; /* whose list is being expanded */
    torus_error_t *error;
} builder_t;

static const char *name_of(const builder_t *builder, int32_t index)
{
    return builder->draft->records[index].figures.name;
}

static torus_status_t add_child(const char *name, size_t length, void *context)
{
    builder_t *builder = context;
    int32_t child = torus_names_find(&builder->draft->names, name, length);
    if (TORUS_NONE == child) {
        return torus_fail(builder->error, TORUS_ERR_INPUT,
                          "switch \"%s\" lists the undefined switch \"%s\"",
                          name_of(builder, builder->parent), name);
    }
    if (builder->marks[child].listed_by != builder->parent + 1) {
        builder->marks[child].listed_by = builder->parent + 1;
        builder->graph->children[builder->graph->start[builder->parent + 1]++] = child;
    }
    return TORUS_OK;
}

static torus_status_t link_children(builder_t *builder, int32_t parent)
{
    const torus_record_t *record = &builder->draft->records[parent];
    builder->parent = parent;
    builder->graph->start[parent + 1] = builder->graph->start[parent];
    builder->marks[parent].next = builder->graph->start[parent];
    if (NULL == record->children) {
        return TORUS_OK;
    }
    torus_status_t status =
        torus_hostlist_expand(record->children, add_child, builder, builder->error);
    return torus_blame(record->origin, status, builder->error);
}

static torus_status_t fail_cycle(const builder_t *builder, int32_t parent, int32_t child)
{
    if (parent == child) {
        torus_fail(builder->error, TORUS_ERR_INPUT, "cycle: switch \"%s\" lists itself",
                   name_of(builder, parent));
    } else {
        torus_fail(builder->error, TORUS_ERR_INPUT,
                   "cycle: switch \"%s\" lists \"%s\", which is also above it",
                   name_of(builder, parent), name_of(builder, child));
    }
    return torus_blame(builder->draft->records[parent].origin, TORUS_ERR_INPUT, builder->error);
}

static int32_t enter(builder_t *builder, int32_t index, int32_t from)
{
    builder->marks[index].progress = ON_PATH;
    builder->marks[index].from = from;
    builder->graph->height[index] = 1;
    return index;
}

/* A depth-first search without recursion: a faulty file may chain all of its switches. */
static torus_status_t measure_heights(builder_t *builder, int32_t top)
{
    torus_graph_t *graph = builder->graph;
    for (int32_t at = enter(builder, top, TORUS_NONE); TORUS_NONE != at;) {
        mark_t *mark = &builder->marks[at];
        if (mark->next == graph->start[at + 1]) {
            mark->progress = MEASURED;
            at = mark->from;
            continue;
        }
        int32_t child = graph->children[mark->next];
        switch (builder->marks[child].progress) {
        case UNSEEN:
            at = enter(builder, child, at);
            break;
        case ON_PATH:
            return fail_cycle(builder, at, child);
        case MEASURED:
            if (graph->height[at] <= graph->height[child]) {
                graph->height[at] = graph->height[child] + 1;
            }
            ++mark->next;
            break;
        }
    }
    return TORUS_OK;
}

torus_status_t torus_graph_build(torus_graph_t *graph, const torus_draft_t *draft,
                                 torus_error_t *error)
{
    size_t count = (size_t) draft->record_count;
    graph->children = calloc((size_t) draft->child_count + 1, sizeof(*graph->children));
    graph->start = calloc(count + 1, sizeof(*graph->start));
    graph->height = calloc(count, sizeof(*graph->height));
    mark_t *marks = calloc(count, sizeof(*marks));
    builder_t builder = {.draft = draft, .graph = graph, .marks = marks, .error = error};
    torus_status_t status = TORUS_OK;
    if (NULL == graph->children || NULL == graph->start || NULL == graph->height || NULL == marks) {
        status = TORUS_ERR_MEMORY;
    }
    for (int32_t i = 0; TORUS_OK == status && i < draft->record_count; ++i) {
        status = link_children(&builder, i);
    }
    for (int32_t i = 0; TORUS_OK == status && i < draft->record_count; ++i) {
        if (UNSEEN == marks[i].progress) {
            status = measure_heights(&builder, i);
        }
    }
    free(marks);
    return status;
}

void torus_graph_clear(torus_graph_t *graph)
{
    free(graph->children);
    free(graph->start);
    free(graph->height);
    *graph = (torus_graph_t){0};
}
