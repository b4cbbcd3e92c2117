/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What a step costs: the free cells of a rectangle, and the pairs of them that a cut parts. */

#ifndef TORUS_COSTS_H
#define TORUS_COSTS_H

#include "grids/mask.h"
#include "network/layout.h"

#define TORUS_CELL_SECONDS 2e-9

/* Overlap hides this much of the shorter of work and exchange. Packing and the border remain. */
#define TORUS_HIDDEN_PART 0.9

typedef enum {
    TORUS_VERTICAL, /* a cut at some x */
    TORUS_HORIZONTAL
} torus_cut_t;

typedef struct {
    const torus_layout_t *layout;
    const torus_mask_t *mask;
    torus_partition_options_t options; /* with defaults, but `speeds` may be NULL */
    /* Running sums over (width + 1) x (height + 1) corners, so that every count takes O(1). */
    int32_t *free_cells;
    int32_t *pairs[2]; /* by cut */
} torus_costs_t;

/* The cost of sending cells from one rank to another. */
typedef struct {
    double latency;
    double seconds_per_cell;
} torus_path_cost_t;

/* Free the costs even if this fails. */
torus_code_t torus_costs_init(torus_costs_t *costs, const torus_layout_t *layout,
                              const torus_mask_t *mask, const torus_partition_options_t *options);
void torus_costs_free(torus_costs_t *costs);

/* Free cells a second. */
double torus_rank_speed(const torus_costs_t *costs, int rank);

/* Each rank stands for at least `group_size` workers, which share the cells along the cut. */
torus_path_cost_t torus_path_cost(const torus_costs_t *costs, int from, int to, int group_size);

static inline double torus_step_time(const torus_costs_t *costs, double work, double exchange)
{
    const double shorter = work < exchange ? work : exchange;
    return work + exchange - (costs->options.overlaps ? TORUS_HIDDEN_PART * shorter : 0);
}

static inline torus_rect_t torus_whole_grid(const torus_costs_t *costs)
{
    return (torus_rect_t){0, 0, costs->mask->width, costs->mask->height};
}

static inline int64_t torus_free_cells(const torus_costs_t *costs, torus_rect_t rect)
{
    const int64_t stride = costs->mask->width + 1;
    const int32_t *top = &costs->free_cells[rect.y * stride + rect.x];
    const int32_t *bottom = top + rect.height * stride;

    return (int64_t) bottom[rect.width] - bottom[0] - top[rect.width] + top[0];
}

/* The cut lies this many columns or rows into the rectangle. */
static inline int64_t torus_parted_pairs(const torus_costs_t *costs, torus_rect_t rect,
                                         torus_cut_t cut, int64_t at)
{
    const int64_t stride = costs->mask->width + 1;
    const int32_t *corner = &costs->pairs[cut][rect.y * stride + rect.x];

    return TORUS_VERTICAL == cut ? corner[rect.height * stride + at] - corner[at]
                                 : corner[at * stride + rect.width] - corner[at * stride];
}

static inline int64_t torus_rect_span(torus_rect_t rect, torus_cut_t cut)
{
    return TORUS_VERTICAL == cut ? rect.width : rect.height;
}

/* Its columns or rows from `first` up to `end`. */
static inline torus_rect_t torus_rect_slice(torus_rect_t rect, torus_cut_t cut, int64_t first,
                                            int64_t end)
{
    return TORUS_VERTICAL == cut ? (torus_rect_t){rect.x + first, rect.y, end - first, rect.height}
                                 : (torus_rect_t){rect.x, rect.y + first, rect.width, end - first};
}

#endif
