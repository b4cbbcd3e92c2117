/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topology/defaults.h"

#include <stdlib.h>

void torus_take_slower_bond(torus_switch_t *own, const torus_switch_t *other)
{
    const double gain = torus_bond_rate(other) - torus_bond_rate(own);
    const bool is_slower = gain < 0 || (0 == gain && other->host_rate < own->host_rate);
    if (0 != other->host_rate && (0 == own->host_rate || is_slower)) {
        own->host_rate = other->host_rate;
        own->host_cables = other->host_cables;
    }
}

/* What the root inherits: the lowest figures anywhere in the file. */
static torus_switch_t last_resort(const torus_tree_t *tree)
{
    torus_switch_t lowest = {0};
    double buffer = 0;
    for (int32_t i = 0; i < tree->switch_count; ++i) {
        torus_take_slower_bond(&lowest, &tree->switches[i]);
        buffer = torus_lower_given(buffer, (double) tree->switches[i].buffer);
    }
    if (0 == lowest.host_rate) {
        lowest = (torus_switch_t){.host_rate = TORUS_DEFAULT_RATE, .host_cables = 1};
    }
    lowest.buffer = 0 == buffer ? TORUS_DEFAULT_BUFFER : (size_t) buffer;
    return lowest;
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
        own->host_cables = 0 == own->host_cables ? above->host_cables : own->host_cables;
        own->buffer = 0 == own->buffer ? above->buffer : own->buffer;
    }
}

/* fastest is zeroed scratch space, for the fastest host beneath each switch. */
static void fill_uplinks(torus_tree_t *tree, double *fastest)
{
    for (int32_t i = 0; i < tree->host_count; ++i) {
        int32_t leaf = tree->hosts[i].leaf;
        fastest[leaf] = torus_bond_rate(&tree->filled[leaf]);
    }
    for (int32_t i = tree->switch_count - 1; i >= 0; --i) {
        torus_switch_t *own = &tree->filled[i];
        if (0 == own->uplink_rate) {
            own->uplink_rate = 0 == fastest[i] ? torus_bond_rate(own) : fastest[i];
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
