/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Prints a topology file as JSON for torus-lab, which so sees exactly the tree that the plug-in
 * sees. Each byte of a name is one JSON character, since a name need not be UTF-8.
 */

#include <stdio.h>

#include "topology/tree.h"

static void print_name(const char *name)
{
    printf("\"name\": \"");
    for (; '\0' != *name; name++) {
        printf("\\u%04x", (unsigned) (unsigned char) *name);
    }
    printf("\"");
}

static void print_switch(const torus_switch_t *node)
{
    printf("{");
    print_name(node->name);
    printf(", \"parent\": %d, \"host_rate\": %.17g, \"uplink_rate\": %.17g, \"latency\": %.17g"
           ", \"buffer\": %zu}",
           (int) node->parent, node->host_rate, node->uplink_rate * node->uplink_count,
           node->latency, node->buffer);
}

static void print_tree(const torus_tree_t *tree)
{
    printf("{\"switches\": [");
    for (int32_t i = 0; i < tree->switch_count; i++) {
        printf("%s\n", 0 == i ? "" : ",");
        print_switch(&tree->switches[i]);
    }
    printf("], \"hosts\": [");
    for (int32_t i = 0; i < tree->host_count; i++) {
        printf("%s\n{", 0 == i ? "" : ",");
        print_name(tree->hosts[i].name);
        printf(", \"leaf\": %d}", (int) tree->hosts[i].leaf);
    }
    printf("]}\n");
}

int main(int argc, char **argv)
{
    torus_tree_t *tree = NULL;
    torus_error_t error;

    if (2 != argc) {
        fprintf(stderr, "usage: torus-lab-tree TOPOLOGY\n");
        return 2;
    }
    if (TORUS_OK != torus_tree_read(argv[1], &tree, &error)) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    print_tree(tree);
    torus_tree_free(tree);
    return 0 == fflush(stdout) ? 0 : 1;
}
