/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/loads.h"

#include "schedule/arithmetic.h"

/* The ranks on the sending side of a link, or on its receiving side. */
typedef struct {
    torus_range_t below;
    bool is_below;
} side_t;

static bool side_has(const torus_task_t *task, side_t side, int32_t rank)
{
    return side.is_below == torus_range_has(side.below, task->placement->position_of[rank]);
}

static double side_bytes(const torus_task_t *task, side_t side)
{
    size_t below = torus_task_span(task, side.below);
    return (double) (side.is_below ? below : torus_task_total(task) - below);
}

static double transfer_load(const torus_task_t *task, side_t senders)
{
    double load = 0;

    for (size_t i = 0; i < task->transfer_count; ++i) {
        const torus_transfer_t *transfer = &task->transfers[i];
        const int32_t to = TORUS_NEIGHBOURS == task->pattern
                               ? torus_grid_neighbour(task->grid, transfer->from, transfer->to)
                               : transfer->to;

        if (side_has(task, senders, transfer->from) && !side_has(task, senders, to)) {
            load += (double) transfer->bytes;
        }
    }
    return load;
}

double torus_link_load(const torus_task_t *task, int32_t link)
{
    const torus_placement_t *placement = task->placement;
    const torus_node_t *node = torus_link_node(placement, link);
    const side_t senders = {node->ranks, TORUS_UP == torus_link_direction(link)};
    const side_t receivers = {node->ranks, !senders.is_below};
    const double bytes = (double) task->bytes;

    if (node->ranks.count == placement->size) {
        return 0;
    }
    switch (task->pattern) {
    case TORUS_ALLTOALL:
        return bytes * node->ranks.count * (placement->size - node->ranks.count);
    case TORUS_ALLTOALLV:
    case TORUS_NEIGHBOURS:
        return transfer_load(task, senders);
    case TORUS_ALLGATHER:
        return side_bytes(task, senders);
    case TORUS_BCAST:
        return side_has(task, senders, task->root) ? bytes : 0;
    case TORUS_ALLREDUCE:
        return node->is_host ? 2 * (1 - 1.0 / placement->host_count) * bytes : bytes;
    case TORUS_REDUCE:
        return side_has(task, receivers, task->root) ? bytes : 0;
    case TORUS_REDUCE_SCATTER:
        return side_bytes(task, receivers);
    case TORUS_GATHER:
        return side_has(task, receivers, task->root) ? side_bytes(task, senders) : 0;
    case TORUS_SCATTER:
        return side_has(task, senders, task->root) ? side_bytes(task, receivers) : 0;
    default:
        return 0;
    }
}

double torus_link_bound(const torus_task_t *task, int32_t *bottleneck)
{
    double bound = 0;
    int32_t busiest = TORUS_NONE;

    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(task->placement); ++link) {
        double time = torus_link_load(task, link) / torus_link_node(task->placement, link)->rate;
        if (time > bound) {
            bound = time;
            busiest = link;
        }
    }
    if (NULL != bottleneck) {
        *bottleneck = busiest;
    }
    return bound;
}

size_t torus_link_window(const torus_task_t *task, int32_t link)
{
    const torus_network_t network = torus_network_of(task);
    return torus_network_window(&network, link);
}
