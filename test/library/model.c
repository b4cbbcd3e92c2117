/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

#define GARBAGE 0xc3

int64_t pick(uint64_t *random, int64_t least, int64_t most)
{
    *random = torus_hash_word(*random, 1);
    return least + (int64_t) (*random % (uint64_t) (most - least + 1));
}

static void shuffle(uint64_t *random, int *items, int count)
{
    for (int i = 0; i < count; ++i) {
        const int64_t other = pick(random, 0, i);

        items[i] = i;
        items[i] = items[other];
        items[other] = i;
    }
}

static torus_overlap_t random_overlap(uint64_t *random)
{
    return (torus_overlap_t){pick(random, 0, 1) * pick(random, 1, 5),
                             (torus_edge_policy_t) pick(random, TORUS_TRUNCATE, TORUS_TOROIDAL)};
}

static void cut_dims(uint64_t *random, torus_dist_spec_t *spec, int64_t scale)
{
    const bool has_overlaps = 0 != pick(random, 0, 1);
    int spare = spec->rank_count;

    for (int i = 0; i < spec->ndims; ++i) {
        torus_dim_t *dim = &spec->dims[i];
        const int processes = (int) pick(random, 1, 4);
        const bool is_last_chance = i == spec->ndims - 1 && spare > 1;

        dim->split = (torus_split_t) pick(random, is_last_chance, TORUS_BLOCK_CYCLIC);
        if (TORUS_INDIVISIBLE != dim->split && !is_last_chance && 0 == spare % processes
            && 0 != pick(random, 0, 1)) {
            dim->processes = processes;
            spare /= processes;
        }
        dim->minimum = pick(random, 0, 1) * pick(random, 1, 6 * scale);
        dim->multiple = pick(random, 0, 1) * pick(random, 1, 5);
        dim->block = pick(random, 1, 5 * scale);
        if (has_overlaps) {
            dim->before = random_overlap(random);
            dim->after = random_overlap(random);
        }
    }
}

static void describe(uint64_t *random, description_t *side, int ranks, int64_t scale)
{
    torus_dist_spec_t *spec = &side->spec;

    shuffle(random, side->ranks, ranks);
    spec->rank_count = (int) (0 == pick(random, 0, 1) ? ranks : pick(random, 1, ranks));
    spec->ranks = 0 == pick(random, 0, 2) ? NULL : side->ranks;
    shuffle(random, spec->order, spec->ndims);
    spec->alignment = (size_t) (pick(random, 0, 1) << pick(random, 0, 7));
    spec->equal_strides = 0 == pick(random, 0, 3);
    for (size_t i = 0; i < sizeof(side->pad); ++i) {
        side->pad[i] = (unsigned char) pick(random, 0, 255);
    }
    spec->pad = 0 == pick(random, 0, 3) ? NULL : side->pad;
    cut_dims(random, spec, scale);
}

void make_case(case_t *self, uint64_t seed, int ranks, int64_t scale)
{
    static const size_t sizes[] = {1, 2, 3, 4, 8, 8, 16, MAX_ELEMENT};
    static const int64_t longest[] = {0, 90, 40, 9, 3};
    torus_dist_spec_t shape = {0};

    *self = (case_t){.random = torus_hash_word(TORUS_HASH_START, seed)};
    shape.ndims = (int) pick(&self->random, 1, scale > 1 ? 3 : 4);
    shape.element_size = sizes[pick(&self->random, 0, 7)];
    for (int i = 0; i < shape.ndims; ++i) {
        const int64_t most = longest[shape.ndims] * (i < 2 ? scale : 1);
        shape.dims[i].length = 0 == pick(&self->random, 0, 60) ? 0 : pick(&self->random, 1, most);
    }
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        self->sides[side].spec = shape;
        describe(&self->random, &self->sides[side], ranks, scale);
    }
}

static void add_block(const torus_dim_t *dim, int64_t first, int64_t end, model_axis_t *line)
{
    for (int64_t global = first - dim->before.width; first < end && global < end + dim->after.width;
         ++global) {
        if ((global < 0 && TORUS_TRUNCATE == dim->before.policy)
            || (global >= dim->length && TORUS_TRUNCATE == dim->after.policy)) {
            continue;
        }
        if (MAX_LOCAL == line->count) {
            abort();
        }
        line->entries[line->count++] = (line_entry_t){global, global >= first && global < end};
    }
}

/* Spreads multiples over the processes, and uses one fewer whenever a part is too small. */
static void deal(const torus_dim_t *dim, int processes, int64_t *hands)
{
    const int64_t multiple = TORUS_BLOCK == dim->split && dim->multiple > 0 ? dim->multiple : 1;

    for (int players = processes; players > 0; --players) {
        int64_t left = dim->length;

        memset(hands, 0, MAX_RANKS * sizeof(*hands));
        for (int turn = 0; left >= multiple; left -= multiple, ++turn) {
            hands[turn % players] += multiple;
        }
        if (1 == players || (hands[players - 1] >= dim->minimum && hands[players - 1] > 0)) {
            hands[players - 1] += left;
            return;
        }
    }
}

void model_line(const torus_dim_t *dim, int processes, int coord, model_axis_t *line)
{
    int64_t hands[MAX_RANKS] = {0};
    int64_t first = 0;

    line->count = 0;
    if (TORUS_BLOCK_CYCLIC != dim->split) {
        deal(dim, processes, hands);
    }
    for (int turn = 0; first < dim->length; ++turn) {
        const int64_t length = TORUS_BLOCK_CYCLIC == dim->split ? dim->block : hands[turn];
        const int64_t end = first + length < dim->length ? first + length : dim->length;

        if (turn % processes == coord) {
            add_block(dim, first, end, line);
        }
        first = end;
    }
}

typedef struct {
    const torus_dist_spec_t *spec;
    const torus_part_t *part;
    model_axis_t lines[4];
    bool is_target;
} model_walk_t;

/* The index whose element an entry holds, or -1 for the pad value. */
static int64_t origin_of(const torus_dim_t *dim, int64_t global)
{
    const torus_edge_policy_t policy = global < 0 ? dim->before.policy : dim->after.policy;

    while (global < 0 || global >= dim->length) {
        if (TORUS_PAD_VALUE == policy) {
            return -1;
        }
        global += (global < 0 ? 1 : -1) * (TORUS_TOROIDAL == policy ? dim->length : 1);
    }
    return global;
}

static void write_element(const torus_dist_spec_t *spec, uint64_t key, bool is_padded, char *to)
{
    for (size_t i = 0; i < spec->element_size; ++i) {
        to[i] = (char) (torus_hash_word(key, i / 8) >> i % 8 * 8);
        if (is_padded) {
            to[i] = (char) (NULL == spec->pad ? 0 : ((const char *) spec->pad)[i]);
        }
    }
}

static void walk(const model_walk_t *self, int dim, uint64_t key, bool is_padded, char *to)
{
    if (dim == self->spec->ndims) {
        write_element(self->spec, key, is_padded, to);
        return;
    }
    for (int64_t i = 0; i < self->lines[dim].count; ++i) {
        const line_entry_t entry = self->lines[dim].entries[i];
        const int64_t origin = origin_of(&self->spec->dims[dim], entry.global);

        if (entry.is_owned || self->is_target) {
            walk(self, dim + 1, torus_hash_word(key, (uint64_t) origin), is_padded || origin < 0,
                 to + i * self->part->stride[dim] * (int64_t) self->spec->element_size);
        }
    }
}

static void fill(const torus_dist_spec_t *spec, const torus_part_t *part, int frame, bool is_target,
                 char *buffer)
{
    static model_walk_t self;

    if (0 == part->bytes) {
        return;
    }
    memset(buffer, is_target ? BLANK : GARBAGE, part->bytes);
    self.spec = spec;
    self.part = part;
    self.is_target = is_target;
    for (int i = 0; i < spec->ndims; ++i) {
        model_line(&spec->dims[i], part->processes[i], part->coords[i], &self.lines[i]);
    }
    walk(&self, 0, (uint64_t) frame + 1, false, buffer);
}

void fill_source(const torus_dist_spec_t *spec, const torus_part_t *part, int frame, char *buffer)
{
    fill(spec, part, frame, false, buffer);
}

void fill_blank(const torus_part_t *part, char *buffer)
{
    memset(buffer, BLANK, part->bytes);
}

void fill_target(const torus_dist_spec_t *spec, const torus_part_t *part, int frame, char *buffer)
{
    fill(spec, part, frame, true, buffer);
}
