/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topo/outline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "topo/text.h"

static double uplink_capacity(const torus_tree_t *tree, int32_t index)
{
    return tree->filled[index].uplink_rate * tree->filled[index].uplink_count;
}

static void add_to_parent(const torus_tree_t *tree, torus_outline_t *outline, int32_t index)
{
    const torus_outline_t *own = &outline[index];
    torus_outline_t *parent = &outline[tree->switches[index].parent];

    parent->all_hosts += own->all_hosts;
    parent->last_child = 0 == parent->last_child ? index : parent->last_child;
    parent->levels = own->levels < parent->levels ? parent->levels : own->levels + 1;
    if (own->all_hosts > 0) {
        parent->downlinks += uplink_capacity(tree, index);
        parent->downlinks_assumed |= 0 == tree->switches[index].uplink_rate;
    }
}

torus_outline_t *torus_outline(const torus_tree_t *tree)
{
    torus_outline_t *outline = torus_allocate((size_t) tree->switch_count, sizeof(*outline));

    for (int32_t i = tree->host_count - 1; i >= 0; --i) {
        outline[tree->hosts[i].leaf].first_host = i;
        ++outline[tree->hosts[i].leaf].own_hosts;
    }
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        torus_outline_t *own = &outline[i];

        own->levels = 1;
        own->all_hosts = own->own_hosts;
        own->host_rate_assumed = 0 == tree->switches[i].host_rate
                                 && (0 == i || outline[tree->switches[i].parent].host_rate_assumed);
        own->downlinks = own->own_hosts * torus_bond_rate(&tree->filled[i]);
        own->downlinks_assumed = own->own_hosts > 0 && own->host_rate_assumed;
    }
    for (int32_t i = tree->switch_count - 1; i > 0; --i) {
        add_to_parent(tree, outline, i);
    }
    return outline;
}

double torus_oversubscription(const torus_tree_t *tree, const torus_outline_t *outline,
                              int32_t index)
{
    return 0 == index ? 0 : outline[index].downlinks / uplink_capacity(tree, index);
}

static bool breaks_path(const char *at)
{
    return NULL != strchr("/ #\\,;\"", *at)
           || ('%' == *at && isxdigit((unsigned char) at[1]) && isxdigit((unsigned char) at[2]));
}

/* TORUS_MAX_DEPTH bounds the recursion. */
static void write_path(FILE *stream, const torus_tree_t *tree, int32_t index)
{
    if (0 != index) {
        write_path(stream, tree, tree->switches[index].parent);
    }
    fputc('/', stream);
    for (const char *at = tree->switches[index].name; '\0' != *at;) {
        const size_t length = breaks_path(at) ? 0 : torus_printable_length(at);

        if (0 == length) {
            fprintf(stream, "%%%02X", (unsigned char) *at++);
        }
        fwrite(at, 1, length, stream);
        at += length;
    }
}

char *torus_switch_path(const torus_tree_t *tree, int32_t index)
{
    char *path = NULL;
    size_t length = 0;
    FILE *stream = torus_need(open_memstream(&path, &length));

    write_path(stream, tree, index);
    return torus_need(0 == fclose(stream) ? path : NULL);
}

char *torus_own_hosts(const torus_tree_t *tree, const torus_outline_t *own)
{
    const char **names = torus_allocate((size_t) own->own_hosts, sizeof(*names));

    for (int32_t i = 0; i < own->own_hosts; ++i) {
        names[i] = tree->hosts[own->first_host + i].name;
    }
    char *list = torus_list_text(names, own->own_hosts);

    free(names);
    return list;
}
