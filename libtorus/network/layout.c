/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "network/layout.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "errors.h"
#include "model/network.h"

/* Both are a little low, so that a figure exactly at the limit counts despite rounding. */
#define SITE_LATENCY (0.9999 * TORUS_SITE_LATENCY)
#define SITE_SLOWNESS 9.9999

static bool is_site(const torus_placement_t *placement, const torus_node_t *node)
{
    double fastest = 0;

    for (int32_t i = 0; i < node->hosts.count; ++i) {
        fastest = TORUS_MAX(fastest, torus_host(placement, node->hosts.first + i)->rate);
    }
    return node->latency >= SITE_LATENCY || node->rate * SITE_SLOWNESS <= fastest;
}

/* A host is in the innermost site above it. The hosts that are in none form one more. */
static void number_sites(torus_layout_t *layout, int *top, int *number)
{
    const torus_placement_t *placement = layout->placement;

    for (int32_t i = 1; i < placement->node_count; ++i) {
        const torus_node_t *node = &placement->nodes[i];

        top[i] = !node->is_host && is_site(placement, node) ? i : top[node->parent];
        if (node->is_host && 0 == number[top[i]]) {
            layout->site_node[layout->site_count] = top[i];
            number[top[i]] = ++layout->site_count;
        }
    }
    for (int rank = 0; rank < placement->size; ++rank) {
        layout->site_of[rank] =
            number[top[placement->host_node[torus_host_of(placement, rank)]]] - 1;
    }
}

torus_code_t torus_layout_from(torus_placement_t *placement, uint64_t fingerprint,
                               torus_layout_t *layout)
{
    int *scratch = calloc(2 * (size_t) placement->node_count, sizeof(*scratch));

    *layout =
        (torus_layout_t){placement, fingerprint, 0, calloc((size_t) placement->size, sizeof(int)),
                         calloc((size_t) placement->host_count, sizeof(int))};
    const bool has_memory = NULL != scratch && NULL != layout->site_of && NULL != layout->site_node;
    if (has_memory) {
        number_sites(layout, scratch, scratch + placement->node_count);
    }
    free(scratch);
    return has_memory ? TORUS_SUCCESS : TORUS_NO_MEMORY();
}

void torus_layout_free(torus_layout_t *layout)
{
    torus_placement_free(layout->placement);
    free(layout->site_of);
    free(layout->site_node);
}
