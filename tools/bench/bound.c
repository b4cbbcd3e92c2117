/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "bound.h"

#include <stdlib.h>
#include <unistd.h>

#include "cvars.h"
#include "mesh_bound.h"
#include "model/loads.h"

#define NAME_BYTES 256

static torus_status_t read_tree(const char *path, torus_tree_t **tree, torus_error_t *error)
{
    char *parameter = torus_cvar_string("coll_torus_topology");
    if (NULL == path) {
        /* Without the plug-in there is no such variable, but mpirun still passes it on. */
        path = NULL != parameter ? parameter : getenv("OMPI_MCA_coll_torus_topology");
        path = NULL != path && '\0' == path[0] ? NULL : path;
    }
    torus_status_t status = NULL == path ? TORUS_OK : torus_tree_read(path, tree, error);
    free(parameter);
    return status;
}

/* A placement fills in what the file leaves out, so it is the tree that must be asked. */
static torus_status_t check_rates(const torus_tree_t *tree, const char *const *names, int32_t size,
                                  int32_t *ranks_below, torus_error_t *error)
{
    for (int32_t rank = 0; rank < size; ++rank) {
        int32_t host = torus_tree_find_host(tree, names[rank]);
        if (TORUS_NONE == host) {
            return torus_fail(error, TORUS_ERR_INPUT, "the topology file does not list host %s",
                              names[rank]);
        }
        int32_t leaf = tree->hosts[host].leaf;
        bool given = false; /* a leaf inherits HostLink from the switches above it */
        for (int32_t i = leaf; TORUS_NONE != i; i = tree->switches[i].parent) {
            given = given || 0 != tree->switches[i].host_rate;
            ++ranks_below[i];
        }
        if (!given) {
            return torus_fail(error, TORUS_ERR_INPUT, "the topology file gives no HostLink for %s",
                              tree->switches[leaf].name);
        }
    }
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        if (0 < ranks_below[i] && ranks_below[i] < size && 0 == tree->switches[i].uplink_rate) {
            return torus_fail(error, TORUS_ERR_INPUT, "the topology file gives no Uplink for %s",
                              tree->switches[i].name);
        }
    }
    return TORUS_OK;
}

static torus_status_t check_rated(const torus_tree_t *tree, const char *const *names,
                                  const torus_placement_t *placement, torus_error_t *error)
{
    if (NULL == tree) {
        return torus_fail(error, TORUS_ERR_INPUT, "no topology file was given");
    }
    if (1 == placement->host_count) {
        return torus_fail(error, TORUS_ERR_INPUT, "all ranks are on one host");
    }
    int32_t *ranks_below = calloc((size_t) tree->switch_count, sizeof(int32_t));
    torus_status_t status = NULL == ranks_below
                                ? torus_fail(error, TORUS_ERR_MEMORY, "out of memory")
                                : check_rates(tree, names, placement->size, ranks_below, error);
    free(ranks_below);
    return status;
}

static torus_status_t place(torus_cluster_t *cluster, const char *path, const char *text,
                            int32_t size, torus_error_t *error)
{
    torus_tree_t *tree = NULL;
    const char **names = calloc((size_t) size, sizeof(char *));
    if (NULL == names) {
        return torus_fail(error, TORUS_ERR_MEMORY, "out of memory");
    }
    for (int32_t rank = 0; rank < size; ++rank) {
        names[rank] = text + (size_t) rank * NAME_BYTES;
    }
    torus_status_t status = read_tree(path, &tree, error);
    if (TORUS_OK == status) {
        torus_fail(error, TORUS_ERR_MEMORY, "cannot place the ranks on the topology");
        status = torus_placement_create(tree, names, size, &cluster->placement);
    }
    if (TORUS_OK == status) {
        cluster->rated =
            TORUS_OK == check_rated(tree, names, cluster->placement, &cluster->why_not);
    }
    torus_tree_free(tree);
    free(names);
    return status;
}

bool torus_cluster_open(torus_cluster_t *cluster, const torus_bench_world_t *world,
                        const char *path, torus_error_t *error)
{
    const char *slowdown = getenv("TORUS_LAB_SLOWDOWN");
    *cluster = (torus_cluster_t){.slowdown = NULL == slowdown ? 1 : strtod(slowdown, NULL)};
    char name[NAME_BYTES] = "";
    gethostname(name, sizeof(name) - 1);
    char *names = calloc(0 == world->rank ? (size_t) world->size : 1, NAME_BYTES);
    torus_fail(error, TORUS_ERR_MEMORY, "out of memory");
    bool ok = torus_world_all(world, NULL != names, error);
    if (ok) {
        MPI_Gather(name, NAME_BYTES, MPI_CHAR, names, NAME_BYTES, MPI_CHAR, 0, world->comm);
        ok = 0 != world->rank || TORUS_OK == place(cluster, path, names, world->size, error);
        ok = torus_world_all(world, ok, error);
    }
    free(names);
    return ok;
}

void torus_cluster_close(torus_cluster_t *cluster)
{
    torus_placement_free(cluster->placement);
}

/* The bound moves with the root, and the median time cannot be below the median bound. */
static double bound_on_grid(const torus_cluster_t *cluster, const torus_bench_t *bench,
                            const torus_workload_t *workload)
{
    static double bounds[TORUS_MAX_ITERATIONS];
    int32_t turns = torus_workload_turns(workload);
    for (int32_t i = 0; i < bench->options->iterations; ++i) {
        bounds[i] = i < turns ? torus_mesh_bound(cluster->placement, bench->seats, workload, i)
                              : bounds[i - turns];
    }
    return torus_median(bounds, bench->options->iterations);
}

double torus_cluster_bound(const torus_cluster_t *cluster, const torus_bench_t *bench,
                           const torus_workload_t *workload)
{
    const torus_bench_collective_t *collective = workload->call.collective;
    torus_coll_spec_t spec = {.placement = cluster->placement,
                              .pattern = collective->pattern,
                              .root = workload->root,
                              .bytes = workload->call.bytes,
                              .element = torus_collective_element(collective)};
    if (!cluster->rated) {
        return 0;
    }
    if (NULL != workload->grid) {
        return cluster->slowdown * bound_on_grid(cluster, bench, workload);
    }
    if (!collective->irregular) {
        return cluster->slowdown * torus_link_bound(&spec, NULL);
    }
    /* Where blocks differ, the job counts as a grid of one row, in which no rank has moved. */
    const torus_mesh_t line = {.ndims = 1, .dims = {workload->size}, .size = workload->size};
    torus_workload_t row = *workload;
    row.grid = &line;
    return cluster->slowdown * torus_mesh_bound(cluster->placement, NULL, &row, workload->root);
}
