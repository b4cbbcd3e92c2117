/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "arrays/axis.h"

#include "base/arithmetic.h"

/* TORUS_BLOCK deals whole units to the first `parts` processes, as evenly as it can. */
typedef struct {
    int64_t parts;
    int64_t shorter; /* the length of most; the first `longer` have a unit more */
    int64_t longer;
} deal_t;

static deal_t deal_of(const torus_dim_t *dim)
{
    const int64_t units = dim->length / dim->multiple;
    const int64_t fewest = (dim->minimum + dim->multiple - 1) / dim->multiple;
    const int64_t parts = torus_clamp(units / fewest, 1, dim->processes);

    return (deal_t){parts, units / parts * dim->multiple, units % parts};
}

static int64_t dealt_start(const torus_dim_t *dim, deal_t deal, int64_t coord)
{
    return coord == deal.parts
               ? dim->length
               : coord * deal.shorter + TORUS_MIN(coord, deal.longer) * dim->multiple;
}

static int64_t all_cyclic_blocks(const torus_dim_t *dim)
{
    return (dim->length + dim->block - 1) / dim->block;
}

int64_t torus_axis_blocks(const torus_dim_t *dim, int coord)
{
    if (TORUS_BLOCK_CYCLIC == dim->split) {
        return (all_cyclic_blocks(dim) + dim->processes - 1 - coord) / dim->processes;
    }
    return 0 != dim->length && coord < deal_of(dim).parts;
}

static int64_t kept_width(torus_overlap_t overlap, int64_t room)
{
    return TORUS_TRUNCATE == overlap.policy ? TORUS_MIN(overlap.width, room) : overlap.width;
}

/* What truncation takes from `count` overlaps: the first has this room, and each next a step more.
 */
static int64_t truncated(torus_overlap_t overlap, int64_t room, int64_t step, int64_t count)
{
    const int64_t most = overlap.width - kept_width(overlap, room);
    const int64_t affected = TORUS_MIN((most + step - 1) / step, count);

    return affected * most - affected * (affected - 1) / 2 * step;
}

/* The local indices that a process's blocks before this one take. They are all full. */
static int64_t cyclic_offset(const torus_dim_t *dim, int coord, int64_t index)
{
    if (0 == index) {
        return 0;
    }
    const int64_t step = dim->processes * dim->block;
    const int64_t start = coord * dim->block;
    const int64_t end = start + (index - 1) * step + dim->block;

    return index * (dim->before.width + dim->block + dim->after.width)
           - truncated(dim->before, start, step, index)
           - truncated(dim->after, dim->length - end, step, index);
}

torus_dist_block_t torus_axis_block(const torus_dim_t *dim, int coord, int64_t index)
{
    torus_dist_block_t block = {0};

    if (TORUS_BLOCK_CYCLIC == dim->split) {
        block.first = (index * dim->processes + coord) * dim->block;
        block.length = TORUS_MIN(dim->block, dim->length - block.first);
        block.local = cyclic_offset(dim, coord, index);
    } else {
        const deal_t deal = deal_of(dim);

        block.first = dealt_start(dim, deal, coord);
        block.length = dealt_start(dim, deal, coord + 1) - block.first;
    }
    block.before = kept_width(dim->before, block.first);
    block.after = kept_width(dim->after, dim->length - block.first - block.length);
    block.local += block.before;
    return block;
}

int64_t torus_axis_extent(const torus_dim_t *dim, int coord)
{
    const int64_t count = torus_axis_blocks(dim, coord);

    if (0 == count) {
        return 0;
    }
    const torus_dist_block_t last = torus_axis_block(dim, coord, count - 1);
    return last.local + last.length + last.after;
}

torus_owner_t torus_axis_owner(const torus_dim_t *dim, int64_t global)
{
    if (TORUS_BLOCK_CYCLIC == dim->split) {
        const int64_t number = global / dim->block;
        return (torus_owner_t){(int) (number % dim->processes), number / dim->processes};
    }
    const deal_t deal = deal_of(dim);
    const int64_t in_longer = deal.longer * (deal.shorter + dim->multiple);

    if (global < in_longer) {
        return (torus_owner_t){(int) (global / (deal.shorter + dim->multiple)), 0};
    }
    const int64_t coord = deal.longer + (global - in_longer) / TORUS_MAX(deal.shorter, 1);
    return (torus_owner_t){(int) TORUS_MIN(coord, deal.parts - 1), 0};
}

/* Truncation only shortens blocks, so the guess is never too far. It is short only by their loss.
 */
torus_dist_block_t torus_axis_block_at(const torus_dim_t *dim, int coord, int64_t local)
{
    const bool is_cyclic = TORUS_BLOCK_CYCLIC == dim->split;
    const int64_t full = dim->before.width + dim->block + dim->after.width;
    int64_t index = is_cyclic ? local / full : 0;

    for (;;) {
        const torus_dist_block_t block = torus_axis_block(dim, coord, index);
        const int64_t beyond = local - (block.local + block.length + block.after);

        if (beyond < 0) {
            return block;
        }
        index += 1 + beyond / full;
    }
}
