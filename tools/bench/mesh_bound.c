/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mesh_bound.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/loads.h"

typedef struct {
    const torus_placement_t *placement;
    const torus_mesh_t *grid;
    int32_t *job_rank; /* by rank in the grid */
    size_t *sizes;     /* by rank in the job */
    double *loads;     /* bytes, by link */
} tally_t;

static void add_message(const tally_t *tally, int32_t from, int32_t to, size_t bytes)
{
    int32_t links[TORUS_MAX_ROUTE];
    int32_t count =
        torus_route(tally->placement, tally->job_rank[from], tally->job_rank[to], links);
    for (int32_t i = 0; i < count; ++i) {
        tally->loads[links[i]] += (double) bytes;
    }
}

static void add_side(const tally_t *tally, const torus_workload_t *workload, int32_t side)
{
    for (int32_t from = 0; from < tally->grid->size; ++from) {
        int32_t to = torus_mesh_neighbour(tally->grid, from, side);
        if (TORUS_OFF_GRID != to) {
            add_message(tally, from, to, torus_workload_block(workload, from, side));
        }
    }
}

static void add_pairs(const tally_t *tally, const torus_workload_t *row)
{
    for (int32_t from = 0; from < row->size; ++from) {
        for (int32_t to = 0; to < row->size; ++to) {
            add_message(tally, torus_mesh_member(tally->grid, row->row, from),
                        torus_mesh_member(tally->grid, row->row, to),
                        torus_workload_block(row, from, to));
        }
    }
}

static int32_t job_rank_of(const tally_t *tally, const torus_workload_t *row, int32_t index)
{
    return tally->job_rank[torus_mesh_member(tally->grid, row->row, index)];
}

static int32_t members_below(const tally_t *tally, const torus_workload_t *row,
                             const torus_node_t *node)
{
    int32_t count = 0;
    for (int32_t i = 0; i < row->size; ++i) {
        int32_t position = tally->placement->position_of[job_rank_of(tally, row, i)];
        count += torus_range_has(node->ranks, position);
    }
    return count;
}

static int32_t count_hosts(const tally_t *tally, const torus_workload_t *row)
{
    int32_t count = 0;
    for (int32_t host = 0; host < tally->placement->host_count; ++host) {
        count += members_below(tally, row, torus_host(tally->placement, host)) > 0;
    }
    return count;
}

/* A row's load on a link between its members is the job's load if no other rank had data. */
static void add_shares(const tally_t *tally, const torus_workload_t *row)
{
    const torus_placement_t *placement = tally->placement;
    const torus_coll_spec_t spec = {.placement = placement,
                                    .pattern = row->call.collective->pattern,
                                    .root = job_rank_of(tally, row, row->root),
                                    .bytes = row->call.bytes,
                                    .sizes = tally->sizes};
    memset(tally->sizes, 0, (size_t) placement->size * sizeof(size_t));
    for (int32_t i = 0; i < row->size; ++i) {
        tally->sizes[job_rank_of(tally, row, i)] = torus_workload_share(row, i);
    }
    double ring = 2 * (1 - 1.0 / count_hosts(tally, row)) * (double) spec.bytes;
    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(placement); ++link) {
        const torus_node_t *node = torus_link_node(placement, link);
        int32_t below = members_below(tally, row, node);
        if (0 < below && below < row->size) {
            bool in_ring = TORUS_ALLREDUCE == spec.pattern && node->is_host;
            tally->loads[link] += in_ring ? ring : torus_link_load(&spec, link);
        }
    }
}

static void add_rows(const tally_t *tally, const torus_workload_t *workload, int32_t turn)
{
    torus_pattern_t pattern = workload->call.collective->pattern;
    torus_workload_t row = *workload;
    for (int32_t i = 0; i < torus_mesh_calling_rows(tally->grid); ++i) {
        torus_workload_seat(&row, torus_mesh_member(tally->grid, i, 0));
        torus_workload_turn(&row, turn);
        if (TORUS_ALLTOALL == pattern || TORUS_ALLTOALLV == pattern) {
            add_pairs(tally, &row);
        } else {
            add_shares(tally, &row);
        }
    }
}

/* The seconds that the busiest link needs for what was added, which is then forgotten. */
static double drain(const tally_t *tally)
{
    double seconds = 0;
    for (int32_t link = TORUS_FIRST_LINK; link < torus_link_count(tally->placement); ++link) {
        seconds = fmax(seconds, tally->loads[link] / torus_link_node(tally->placement, link)->rate);
        tally->loads[link] = 0;
    }
    return seconds;
}

static double bound_of(const tally_t *tally, const torus_workload_t *workload, int32_t turn)
{
    double seconds = 0;
    switch (workload->call.collective->scope) {
    case TORUS_ON_NEIGHBOURS:
        for (int32_t side = 0; side < 2 * tally->grid->ndims; ++side) {
            add_side(tally, workload, side);
        }
        return drain(tally);
    case TORUS_ON_SQUARE:
        for (int32_t step = 0; step < workload->size; ++step) {
            add_rows(tally, workload, step);
            add_side(tally, workload, 2 * (1 - tally->grid->along));
            seconds += drain(tally);
        }
        return seconds;
    default:
        add_rows(tally, workload, turn);
        return drain(tally);
    }
}

double torus_mesh_bound(const torus_placement_t *placement, const int32_t *seats,
                        const torus_workload_t *workload, int32_t turn)
{
    const tally_t tally = {
        .placement = placement,
        .grid = workload->grid,
        .job_rank = calloc((size_t) workload->grid->size, sizeof(int32_t)),
        .sizes = calloc((size_t) placement->size, sizeof(size_t)),
        .loads = calloc((size_t) torus_link_count(placement), sizeof(double)),
    };
    double seconds = 0;
    if (NULL != tally.job_rank && NULL != tally.sizes && NULL != tally.loads) {
        for (int32_t rank = 0; rank < placement->size; ++rank) {
            const int32_t seat = NULL == seats ? rank : seats[rank];
            if (TORUS_OFF_GRID != seat) {
                tally.job_rank[seat] = rank;
            }
        }
        seconds = bound_of(&tally, workload, turn);
    }
    free(tally.job_rank);
    free(tally.sizes);
    free(tally.loads);
    return seconds;
}
