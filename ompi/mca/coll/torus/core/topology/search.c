/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "topology/addresses.h"

/* Slurm's built-in folder in packages and in builds from source, and that of configless nodes. */
static const char *const slurm_folders[] = {"/etc/slurm", "/usr/local/etc", "/run/slurm/conf"};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return NULL == value ? "" : value;
}

/* Leaves the path empty if there is no such file. A dangling link counts, so that it is reported.
 */
static bool find_in(const char *folder, size_t length, const char *name, char path[PATH_MAX])
{
    struct stat about;

    if (snprintf(path, PATH_MAX, "%.*s/%s", (int) length, folder, name) >= PATH_MAX
        || 0 != lstat(path, &about)) {
        path[0] = '\0';
    }
    return '\0' != path[0];
}

/* Returns whether the folder settles the matter. Slurm ignores topology.conf beside a YAML file. */
static bool find_slurm_file_in(const char *folder, size_t length, char path[PATH_MAX])
{
    if (find_in(folder, length, "topology.yaml", path)) {
        path[0] = '\0';
        return true;
    }
    return find_in(folder, length, "topology.conf", path);
}

static void find_slurm_file(char path[PATH_MAX])
{
    const char *configuration = variable("SLURM_CONF");
    const char *slash = strrchr(configuration, '/');

    if (NULL != slash) {
        find_slurm_file_in(configuration, (size_t) (slash - configuration), path);
        return;
    }
    for (size_t i = 0; i < sizeof(slurm_folders) / sizeof(*slurm_folders); ++i) {
        char marker[PATH_MAX];
        const char *folder = slurm_folders[i];

        /* Without slurm.conf beside it, a topology.conf could be anybody's. */
        if (find_in(folder, strlen(folder), "slurm.conf", marker)
            && find_slurm_file_in(folder, strlen(folder), path)) {
            return;
        }
    }
}

void torus_source_find(const char *named, const char *sysconfdir, const char *host,
                       torus_source_t *source)
{
    source->path[0] = source->address[0] = '\0';
    source->is_slurms = false;
    if (NULL != named && '\0' != named[0]) {
        snprintf(source->path, sizeof(source->path), "%s", named);
        return;
    }
    if (NULL != sysconfdir
        && find_in(sysconfdir, strlen(sysconfdir), "torus-topology.conf", source->path)) {
        return;
    }
    find_slurm_file(source->path);
    source->is_slurms = '\0' != source->path[0];

    const torus_slurm_view_t view = {.address = variable("SLURM_TOPOLOGY_ADDR"),
                                     .pattern = variable("SLURM_TOPOLOGY_ADDR_PATTERN"),
                                     .node = variable("SLURMD_NODENAME"),
                                     .host = host};
    /* The file knows more than an address whose levels cannot be told apart. */
    if (!torus_address_read(&view, source->address, sizeof(source->address)) && source->is_slurms) {
        source->address[0] = '\0';
    }
}

const char *torus_source_host(const torus_source_t *source, const torus_tree_t *tree,
                              const char *host)
{
    const char *node = variable("SLURMD_NODENAME");

    if (source->is_slurms && NULL != tree && TORUS_NONE == torus_tree_find_host(tree, host)
        && TORUS_NONE != torus_tree_find_host(tree, node)) {
        return node;
    }
    return host;
}
