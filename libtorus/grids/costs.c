/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "grids/costs.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "errors.h"
#include "model/network.h"

#define MIN_SPEED 1e-6
#define MAX_SPEED 1e6

/* From process to process within a host. */
#define LOCAL_LATENCY 1e-6
#define LOCAL_RATE 5e9

static void add_up(torus_costs_t *costs)
{
    const torus_mask_t *mask = costs->mask;
    const int64_t stride = mask->width + 1;

    for (int64_t y = 0; y < mask->height; ++y) {
        int32_t in_row = 0;

        for (int64_t x = 0; x < mask->width; ++x) {
            const int64_t corner = y * stride + x;
            const bool is_free = torus_is_free(mask, x, y);

            in_row += is_free;
            costs->free_cells[corner + stride + 1] = costs->free_cells[corner + 1] + in_row;
            costs->pairs[TORUS_VERTICAL][corner + stride] =
                costs->pairs[TORUS_VERTICAL][corner]
                + (is_free && x > 0 && torus_is_free(mask, x - 1, y));
            costs->pairs[TORUS_HORIZONTAL][corner + 1] =
                costs->pairs[TORUS_HORIZONTAL][corner]
                + (is_free && y > 0 && torus_is_free(mask, x, y - 1));
        }
    }
}

static torus_code_t check_options(const torus_partition_options_t *options, int ranks)
{
    for (int rank = 0; NULL != options->speeds && rank < ranks; ++rank) {
        if (!(options->speeds[rank] >= MIN_SPEED && options->speeds[rank] <= MAX_SPEED)) {
            return TORUS_RAISE(TORUS_E_ARGUMENT, "the speed of rank %d must be from %g to %g", rank,
                               MIN_SPEED, MAX_SPEED);
        }
    }
    return options->cell_seconds >= 1e-15 && options->cell_seconds <= 1e3
               ? TORUS_SUCCESS
               : TORUS_RAISE(TORUS_E_ARGUMENT, "the time for a cell must be from 1e-15 to 1000 s");
}

torus_code_t torus_costs_init(torus_costs_t *costs, const torus_layout_t *layout,
                              const torus_mask_t *mask, const torus_partition_options_t *options)
{
    const size_t corners = (size_t) ((mask->width + 1) * (mask->height + 1));
    torus_partition_options_t *own = &costs->options;

    *costs = (torus_costs_t){.layout = layout, .mask = mask};
    *own = NULL == options ? *own : *options;
    own->cell_seconds = 0 == own->cell_seconds ? TORUS_CELL_SECONDS : own->cell_seconds;
    own->element_size = 0 == own->element_size ? sizeof(double) : own->element_size;
    const torus_code_t code = check_options(own, layout->placement->size);
    if (TORUS_SUCCESS != code) {
        return code;
    }
    costs->free_cells = calloc(3 * corners, sizeof(int32_t));
    if (NULL == costs->free_cells) {
        return TORUS_NO_MEMORY();
    }
    costs->pairs[TORUS_VERTICAL] = costs->free_cells + corners;
    costs->pairs[TORUS_HORIZONTAL] = costs->free_cells + 2 * corners;
    add_up(costs);
    return TORUS_SUCCESS;
}

void torus_costs_free(torus_costs_t *costs)
{
    free(costs->free_cells);
}

double torus_rank_speed(const torus_costs_t *costs, int rank)
{
    return (NULL == costs->options.speeds ? 1 : costs->options.speeds[rank])
           / costs->options.cell_seconds;
}

/* A group with n links has about the square root of n along one edge of its rectangle. */
static int links_on_edge(int group_size, int ranks_per_link)
{
    int64_t links = 1;

    while ((links + 1) * (links + 1) * ranks_per_link <= group_size) {
        ++links;
    }
    return (int) links;
}

torus_path_cost_t torus_path_cost(const torus_costs_t *costs, int from, int to, int group_size)
{
    int32_t links[TORUS_MAX_ROUTE];
    const int32_t hops = torus_route(costs->layout->placement, from, to, links);
    double latency = 0 == hops ? LOCAL_LATENCY : torus_tcp.latency;
    double rate = LOCAL_RATE * links_on_edge(group_size, 1);

    for (int32_t i = 0; i < hops; ++i) {
        const torus_node_t *node = torus_link_node(costs->layout->placement, links[i]);

        latency += node->latency;
        rate = TORUS_MIN(rate,
                         node->rate / node->cables * links_on_edge(group_size, node->ranks.count));
    }
    return (torus_path_cost_t){latency, (double) costs->options.element_size / rate};
}
