/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/defaults.h"

#include <stdlib.h>

/* What the root inherits: the lowest figures anywhere in the file. */
static torus_switch_t last_resort(const torus_tree_t *tree)
{
    double rate = 0;
    double buffer = 0;
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        rate = torus_lower_given(rate, tree->switches[i].host_rate);
        buffer = torus_lower_given(buffer, (double) tree->switches[i].buffer);
    }
    return (torus_switch_t){.host_rate = 0 == rate ? TORUS_DEFAULT_RATE : rate,
                            .buffer = 0 == buffer ? TORUS_DEFAULT_BUFFER : (size_t) buffer};
}

static void inherit(torus_tree_t *tree)
{
    const torus_switch_t above_root = last_resort(tree);
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        torus_switch_t *own = &tree->filled[i];
        *own = tree->switches[i];
        tree->has_rates |= 0 != own->host_rate;
        tree->has_buffers |= 0 != own->buffer;
        const torus_switch_t *above = 0 == i ? &above_root : &tree->filled[own->parent];
        own->host_rate = 0 == own->host_rate ? above->host_rate : own->host_rate;
        own->buffer = 0 == own->buffer ? above->buffer : own->buffer;
    }
}

/* fastest is zeroed scratch space, for the fastest host beneath each switch. */
static void fill_uplinks(torus_tree_t *tree, double *fastest)
{
    for (int32_t i = 0; i < tree->host_count; ++i) {
        int32_t leaf = tree->hosts[i].leaf;
        fastest[leaf] = tree->filled[leaf].host_rate;
    }
    for (int32_t i = tree->switch_count - 1; i >= 0; --i) {
        torus_switch_t *own = &tree->filled[i];
        if (0 == own->uplink_rate) {
            own->uplink_rate = 0 == fastest[i] ? own->host_rate : fastest[i];
        }
        if (TORUS_NONE != own->parent && fastest[i] > fastest[own->parent]) {
            fastest[own->parent] = fastest[i];
        }
    }
}

torus_status_t torus_fill_defaults(torus_tree_t *tree)
{
    tree->filled = calloc((size_t) tree->switch_count, sizeof(*tree->filled));
    double *fastest = calloc((size_t) tree->switch_count, sizeof(*fastest));
    torus_status_t status = NULL == tree->filled || NULL == fastest ? TORUS_ERR_MEMORY : TORUS_OK;
    if (TORUS_OK == status) {
        inherit(tree);
        fill_uplinks(tree, fastest);
    }
    free(fastest);
    return status;
}
