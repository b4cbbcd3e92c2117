/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A tree for Graphviz, with the attributes by which convert reads it back. */

#include "topo/show.h"

#include <stdlib.h>

#include "topo/text.h"

/* Graphviz reads escapes in any string, and entities in a label. */
static void print_text(const char *text, bool is_label)
{
    char *printable = torus_printable(text);

    for (const char *at = printable; '\0' != *at; ++at) {
        if ('"' == *at || '\\' == *at) {
            putchar('\\');
        }
        putchar(*at);
        if ('&' == *at && is_label) {
            fputs("amp;", stdout);
        }
    }
    free(printable);
}

/* A switch may have a host's name, but no name has brackets. */
static void print_node(const torus_tree_t *tree, const char *name, bool is_switch)
{
    putchar('"');
    print_text(name, false);
    fputs(is_switch && TORUS_NONE != torus_tree_find_host(tree, name) ? "[switch]\"" : "\"",
          stdout);
}

static void declare(const torus_tree_t *tree, const char *name, bool is_switch, const char *more)
{
    fputs("    ", stdout);
    print_node(tree, name, is_switch);
    fputs(" [label=\"", stdout);
    print_text(name, true);
    printf("\", role=\"%s\"%s];\n", is_switch ? "switch" : "host", more);
}

/* rate is NULL if the file gives none. */
static void print_link(const torus_tree_t *tree, int32_t parent, const char *name, bool is_switch,
                       const char *rate)
{
    fputs("    ", stdout);
    print_node(tree, tree->switches[parent].name, true);
    fputs(" -- ", stdout);
    print_node(tree, name, is_switch);
    if (NULL != rate) {
        printf(" [label=\"%s\"]", rate);
    }
    puts(";");
}

static void print_uplink(const torus_tree_t *tree, int32_t index)
{
    const torus_switch_t *own = &tree->switches[index];

    if (own->uplink_rate > 0) {
        print_link(tree, own->parent, own->name, true, torus_spell_uplink(own).text);
        return;
    }
    for (int32_t cable = 0; cable < own->uplink_count; ++cable) {
        print_link(tree, own->parent, own->name, true, NULL);
    }
}

bool torus_show_dot(const torus_view_t *view)
{
    const torus_tree_t *tree = view->tree;

    puts("graph topology {\n    rankdir=LR;");
    declare(tree, tree->switches[0].name, true, ", shape=box, root=true");
    for (int32_t i = 1; i < tree->switch_count; ++i) {
        declare(tree, tree->switches[i].name, true, ", shape=box");
        print_uplink(tree, i);
    }
    for (int32_t i = 0; i < tree->host_count; ++i) {
        const torus_host_t *host = &tree->hosts[i];
        const torus_figure_t rate = torus_spell_host_link(&tree->filled[host->leaf]);

        declare(tree, host->name, false, "");
        print_link(tree, host->leaf, host->name, false,
                   view->outline[host->leaf].host_rate_assumed ? NULL : rate.text);
    }
    puts("}");
    return true;
}
