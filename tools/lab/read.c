/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Prints a topology file, a rate or a size as JSON, so that torus-lab reads them exactly as the
 * plug-in does. Each byte of a name is one JSON character, since a name need not be UTF-8.
 */

#include <stdio.h>
#include <string.h>

#include "base/units.h"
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
    printf(", \"parent\": %d, \"host_link\": [%d, %.17g], \"uplink\": [%d, %.17g]"
           ", \"latency\": %.17g, \"buffer\": %zu}",
           (int) node->parent, (int) node->host_cables, node->host_rate, (int) node->uplink_count,
           node->uplink_rate, node->latency, node->buffer);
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

static torus_status_t read_and_print(const char *kind, const char *text, torus_error_t *error)
{
    torus_status_t status = TORUS_OK;
    torus_tree_t *tree = NULL;
    double rate = 0;
    size_t size = 0;

    if (0 == strcmp(kind, "rate")) {
        status = torus_parse_rate(text, &rate, error);
        printf("%.17g\n", rate);
    } else if (0 == strcmp(kind, "size")) {
        status = torus_parse_size(text, &size, error);
        printf("%zu\n", size);
    } else {
        status = torus_tree_read(text, &tree, error);
        if (TORUS_OK == status) {
            print_tree(tree);
            torus_tree_free(tree);
        }
    }
    return status;
}

int main(int argc, char **argv)
{
    torus_error_t error = {"out of memory"};

    if (3 != argc) {
        fprintf(stderr, "usage: torus-lab-read tree FILE | rate TEXT | size TEXT\n");
        return 2;
    }
    if (TORUS_OK != read_and_print(argv[1], argv[2], &error)) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    return 0 == fflush(stdout) ? 0 : 1;
}
