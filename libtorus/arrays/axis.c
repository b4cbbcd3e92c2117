/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "arrays/axis.h"

#include "base/arithmetic.h"

/* TORUS_BLOCK spreads units of `multiple` indices evenly over the first `parts` processes. */
typedef struct {
    int64_t parts;
    int64_t shorter; /* the length of most parts; the first `longer` have a unit more */
    int64_t longer;
} block_split_t;

static block_split_t split_of(const torus_dim_t *dim)
{
    const int64_t units = dim->length / dim->multiple;
    const int64_t min_units = (dim->minimum + dim->multiple - 1) / dim->multiple;
    const int64_t parts = torus_clamp(units / min_units, 1, dim->processes);

    return (block_split_t){parts, units / parts * dim->multiple, units % parts};
}

static int64_t part_start(const torus_dim_t *dim, block_split_t split, int64_t coord)
{
    return coord == split.parts
               ? dim->length
               : coord * split.shorter + TORUS_MIN(coord, split.longer) * dim->multiple;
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
    return 0 != dim->length && coord < split_of(dim).parts;
}

static int64_t kept_width(torus_overlap_t overlap, int64_t room)
{
    return TORUS_TRUNCATE == overlap.policy ? TORUS_MIN(overlap.width, room) : overlap.width;
}

/*
 * The indices that truncation removes from `count` overlaps. The first is `room` from the array's
 * edge, and each of the others is `step` further from it.
 */
static int64_t truncated(torus_overlap_t overlap, int64_t room, int64_t step, int64_t count)
{
    const int64_t first_loss = overlap.width - kept_width(overlap, room);
    const int64_t affected = TORUS_MIN((first_loss + step - 1) / step, count);

    return affected * first_loss - affected * (affected - 1) / 2 * step;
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
        const block_split_t split = split_of(dim);

        block.first = part_start(dim, split, coord);
        block.length = part_start(dim, split, coord + 1) - block.first;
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
    const block_split_t split = split_of(dim);
    const int64_t in_longer = split.longer * (split.shorter + dim->multiple);

    if (global < in_longer) {
        return (torus_owner_t){(int) (global / (split.shorter + dim->multiple)), 0};
    }
    const int64_t coord = split.longer + (global - in_longer) / TORUS_MAX(split.shorter, 1);
    return (torus_owner_t){(int) TORUS_MIN(coord, split.parts - 1), 0};
}

/* It guesses as if no overlap were truncated. That never overshoots, so it only steps forward. */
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
