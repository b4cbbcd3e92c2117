/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "plan/roster.h"

#include <stdlib.h>

#include "topology/hostlist.h"

typedef struct {
    const torus_tree_t *tree;
    const torus_roster_t *options;
    torus_error_t *error;
    const char **names; /* by rank */
    int32_t size;
} list_t;

static void enrol(list_t *roster, int32_t host)
{
    for (int32_t i = 0; i < roster->options->ranks_per_host; ++i) {
        roster->names[roster->size++] = roster->tree->hosts[host].name;
    }
}

static torus_status_t enrol_named(const char *name, size_t length, void *context)
{
    list_t *roster = context;
    const int32_t host = torus_tree_find_host(roster->tree, name);

    if (TORUS_NONE == host) {
        return torus_fail(roster->error, TORUS_ERR_INPUT, "%s does not list the host %.*s",
                          roster->options->topology, (int) length, name);
    }
    enrol(roster, host);
    return TORUS_OK;
}

static torus_status_t fill_roster(list_t *roster)
{
    const torus_roster_t *options = roster->options;
    int32_t hosts = roster->tree->host_count;
    torus_error_t cause;

    if (NULL != options->hosts
        && TORUS_OK != torus_hostlist_count(options->hosts, &hosts, &cause)) {
        return torus_fail(roster->error, TORUS_ERR_INPUT, "--hosts: %s", cause.text);
    }
    const int64_t size = (int64_t) hosts * options->ranks_per_host;
    if (size < 1 || size > TORUS_PLAN_MAX_RANKS) {
        return torus_fail(roster->error, TORUS_ERR_INPUT, "a job has 1 to %d ranks, not %lld",
                          TORUS_PLAN_MAX_RANKS, (long long) size);
    }
    roster->names = calloc((size_t) size, sizeof(*roster->names));
    if (NULL == roster->names) {
        return TORUS_ERR_MEMORY;
    }
    if (NULL != options->hosts) {
        return torus_hostlist_expand(options->hosts, enrol_named, roster, roster->error);
    }
    for (int32_t host = 0; host < hosts; ++host) {
        enrol(roster, host);
    }
    return TORUS_OK;
}

torus_status_t torus_roster_place(const torus_roster_t *options, torus_tree_t **tree,
                                  torus_placement_t **placement, torus_error_t *error)
{
    torus_status_t status = torus_tree_read(options->topology, tree, error);

    if (TORUS_OK != status) {
        return status;
    }
    list_t roster = {.tree = *tree, .options = options, .error = error};
    status = fill_roster(&roster);
    if (TORUS_OK == status) {
        status = torus_placement_create(*tree, roster.names, roster.size, placement);
    }
    free((void *) roster.names);
    return status;
}
