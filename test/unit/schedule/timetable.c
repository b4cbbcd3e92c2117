/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "timetable.h"

/* The subtrees of the centre, as positions, from the largest down. */
typedef struct {
    const torus_placement_t *placement;
    timetable_t *timetable;
    int32_t count;
    int32_t size[MAX_RANKS];
    int32_t members[MAX_RANKS][MAX_RANKS];
    int32_t phases;
} forest_t;

/* The deepest node with more than half of the ranks: no branch from it has more than half. */
static int32_t find_centre(const torus_placement_t *placement)
{
    int32_t centre = 0;
    for (int32_t node = 0; node < placement->node_count; ++node) {
        centre = 2 * placement->nodes[node].ranks.count > placement->size ? node : centre;
    }
    return centre;
}

/* Names the branch from the centre that leads to a position. */
static int32_t branch_of(const torus_placement_t *placement, int32_t centre, int32_t position)
{
    if (!torus_range_has(placement->nodes[centre].ranks, position)) {
        return MAX_RANKS;
    }
    for (int32_t node = 0; node < placement->node_count; ++node) {
        if (centre == placement->nodes[node].parent
            && torus_range_has(placement->nodes[node].ranks, position)) {
            return placement->nodes[node].ranks.first;
        }
    }
    return position;
}

static void find_subtrees(forest_t *forest)
{
    const torus_placement_t *placement = forest->placement;
    int32_t centre = find_centre(placement);
    for (int32_t size = placement->size; size > 0; --size) {
        for (int32_t branch = 0; branch <= MAX_RANKS && forest->count < MAX_RANKS; ++branch) {
            int32_t found = 0;
            for (int32_t position = 0; position < placement->size; ++position) {
                if (branch == branch_of(placement, centre, position)) {
                    forest->members[forest->count][found++] = position;
                }
            }
            if (found == size) {
                forest->size[forest->count++] = size;
            }
        }
    }
    forest->phases = forest->size[0] * (placement->size - forest->size[0]);
}

static int32_t sizes_between(const forest_t *forest, int32_t first, int32_t last)
{
    int32_t sum = 0;
    for (int32_t i = first; i <= last; ++i) {
        sum += forest->size[i];
    }
    return sum;
}

/* The extended ring gives the messages from one subtree to another consecutive phases. */
static int32_t group_start(const forest_t *forest, int32_t from, int32_t to)
{
    return to > from ? forest->size[from] * sizes_between(forest, from + 1, to - 1)
                     : forest->phases - forest->size[to] * sizes_between(forest, to + 1, from);
}

static int32_t designated_receiver(const forest_t *forest, int32_t tree, int32_t phase)
{
    int32_t size = forest->size[tree];
    return ((phase - forest->phases) % size + size) % size;
}

/* The largest subtree's senders rotate, and shift by one whenever the pairs would repeat. */
static int32_t largest_sender(const forest_t *forest, int32_t phase)
{
    int32_t to = 1;
    while (to + 1 < forest->count && group_start(forest, 0, to + 1) <= phase) {
        ++to;
    }
    int32_t period = forest->size[0];
    while (0 != period % forest->size[to]) {
        period += forest->size[0];
    }
    int32_t offset = phase - group_start(forest, 0, to);
    return (offset + offset / period) % forest->size[0];
}

static int32_t largest_receiver(const forest_t *forest, int32_t phase)
{
    return (largest_sender(forest, phase) + phase / forest->size[0] + 1) % forest->size[0];
}

/* A pair keeps the first phase that it is offered. */
static void offer(const forest_t *forest, int32_t from_tree, int32_t from, int32_t to_tree,
                  int32_t to, int32_t phase)
{
    int32_t sender = forest->placement->rank_at[forest->members[from_tree][from]];
    int32_t receiver = forest->placement->rank_at[forest->members[to_tree][to]];
    if (sender != receiver && forest->timetable->phase[sender][receiver] < 0) {
        forest->timetable->phase[sender][receiver] = phase;
    }
}

static void add_group(const forest_t *forest, int32_t from, int32_t to)
{
    for (int32_t offset = 0; offset < forest->size[from] * forest->size[to]; ++offset) {
        int32_t phase = group_start(forest, from, to) + offset;
        int32_t sender = 0 == from ? largest_sender(forest, phase) : offset / forest->size[to];
        int32_t receiver =
            0 == to ? largest_receiver(forest, phase) : designated_receiver(forest, to, phase);
        offer(forest, from, sender, to, receiver, phase);
        /* Inside a subtree, its receiver can send to its sender without getting in their way. */
        if (from == to + 1) {
            offer(forest, from, designated_receiver(forest, from, phase), from, sender, phase);
        }
    }
}

void torus_timetable_clear(timetable_t *timetable)
{
    for (int32_t from = 0; from < MAX_RANKS; ++from) {
        for (int32_t to = 0; to < MAX_RANKS; ++to) {
            timetable->phase[from][to] = -1;
        }
    }
}

void torus_timetable_build(timetable_t *timetable, const torus_placement_t *placement)
{
    forest_t forest = {.placement = placement, .timetable = timetable};
    torus_timetable_clear(timetable);
    find_subtrees(&forest);
    for (int32_t from = 0; from < forest.count; ++from) {
        for (int32_t to = 0; to < forest.count; ++to) {
            if (from != to) {
                add_group(&forest, from, to);
            }
        }
    }
    for (int32_t phase = 0; phase < forest.size[0] * (forest.size[0] - 1); ++phase) {
        offer(&forest, 0, largest_receiver(&forest, phase), 0, largest_sender(&forest, phase),
              phase);
    }
}
