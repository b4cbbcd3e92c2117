/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Distributions and the copying of portions, with all ranks in one process. */

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "../runner.h"
#include "arrays/portions.h"
#include "arrays/tiles.h"
#include "model.h"

#define SEEDS 1500

static torus_dist_t *create(const torus_dist_spec_t *spec)
{
    torus_dist_t *dist = NULL;

    ck_assert_msg(TORUS_SUCCESS == torus_dist_create(spec, &dist), "%s", torus_last_error());
    return dist;
}

static torus_part_t part_of(const torus_dist_t *dist, int rank)
{
    torus_part_t part;

    ck_assert_int_eq(TORUS_SUCCESS, torus_dist_part(dist, rank, &part));
    return part;
}

/* The Check library logs every assertion to a file, which is too slow for these loops. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            ck_abort_msg("seed %d: %s", seed, #condition);                                         \
        }                                                                                          \
    } while (0)

static int seed;

static void check_blocks(const torus_dist_t *dist, int rank, int dim, int64_t count,
                         const model_axis_t *line)
{
    int64_t next = 0;

    for (int64_t index = 0; index < count; ++index) {
        torus_dist_block_t block;

        REQUIRE(TORUS_SUCCESS == torus_dist_block(dist, rank, dim, index, &block));
        REQUIRE(block.length > 0 && next == block.local - block.before);
        for (int64_t i = -block.before; i < block.length + block.after; ++i, ++next) {
            REQUIRE(line->entries[next].global == block.first + i);
            REQUIRE(line->entries[next].is_owned == (i >= 0 && i < block.length));
        }
    }
    REQUIRE(next == line->count);
}

static void check_mapping(const torus_dist_t *dist, int ndims, int rank, const model_axis_t *lines,
                          uint64_t *random)
{
    int64_t local[TORUS_MAX_DIMS] = {0};
    int64_t global[TORUS_MAX_DIMS];
    int64_t back[TORUS_MAX_DIMS];
    bool is_owned = true;
    int owner = -1;

    for (int dim = 0; dim < ndims; ++dim) {
        if (0 == lines[dim].count) {
            return;
        }
        local[dim] = pick(random, 0, lines[dim].count - 1);
    }
    REQUIRE(TORUS_SUCCESS == torus_dist_to_global(dist, rank, local, global));
    for (int dim = 0; dim < ndims; ++dim) {
        REQUIRE(global[dim] == lines[dim].entries[local[dim]].global);
        is_owned &= lines[dim].entries[local[dim]].is_owned;
    }
    if (is_owned) {
        REQUIRE(TORUS_SUCCESS == torus_dist_to_local(dist, global, &owner, back));
        REQUIRE(owner == rank && 0 == memcmp(back, local, (size_t) ndims * sizeof(*local)));
    }
}

static void check_layout(const torus_dist_spec_t *spec, const torus_part_t *part,
                         const torus_part_t *other)
{
    int64_t least = 1;

    for (int i = spec->ndims - 1; i >= 0; --i) {
        const int64_t stride = part->stride[spec->order[i]];
        const bool is_fastest = i == spec->ndims - 1;

        REQUIRE(stride == least
                || (!is_fastest && stride > least && (spec->alignment > 1 || spec->equal_strides)));
        REQUIRE(is_fastest || 0 == spec->alignment
                || 0 == (size_t) stride * spec->element_size % spec->alignment);
        least = stride * part->extent[spec->order[i]];
    }
    REQUIRE(part->bytes >= (size_t) least * spec->element_size);
    REQUIRE(!spec->equal_strides
            || (part->bytes == other->bytes
                && 0 == memcmp(part->stride, other->stride, sizeof(part->stride))));
}

START_TEST(parts_are_the_models)
{
    static model_axis_t lines[4];

    for (seed = 0; seed < SEEDS; ++seed) {
        case_t self;

        make_case(&self, (uint64_t) seed, 1 + seed % MAX_RANKS, 1);
        const torus_dist_spec_t *spec = &self.sides[0].spec;
        torus_dist_t *dist = create(spec);
        const torus_part_t first = part_of(dist, dist->ranks[0]);

        for (int cell = 0; cell < spec->rank_count; ++cell) {
            const int rank = NULL == spec->ranks ? cell : spec->ranks[cell];
            const torus_part_t part = part_of(dist, rank);
            int number = 0;

            for (int dim = 0; dim < spec->ndims; ++dim) {
                REQUIRE(0 == spec->dims[dim].processes
                        || spec->dims[dim].processes == part.processes[dim]);
                number = number * part.processes[dim] + part.coords[dim];
                model_line(&spec->dims[dim], part.processes[dim], part.coords[dim], &lines[dim]);
                REQUIRE(lines[dim].count == part.extent[dim]);
                check_blocks(dist, rank, dim, part.blocks[dim], &lines[dim]);
            }
            REQUIRE(number == cell);
            check_layout(spec, &part, &first);
            for (int i = 0; i < 20; ++i) {
                check_mapping(dist, spec->ndims, rank, lines, &self.random);
            }
        }
        REQUIRE(0 == part_of(dist, MAX_RANKS).bytes);
        torus_dist_free(dist);
    }
}
END_TEST

static void move_in_pieces(const torus_move_t *move, uint64_t *random)
{
    for (int64_t first = 0, end = 0; first < move->portion->slabs; first = end) {
        end = pick(random, first + 1, move->portion->slabs);
        torus_move_slabs(move, first, end);
    }
}

typedef struct {
    torus_portions_t portions;
    char *buffers[2];
} model_rank_t;

/* Returns how many of its two ends could do without a copy. */
static int pass(model_rank_t *sender, const torus_portion_t *sent, model_rank_t *receiver,
                const torus_portion_t *received, uint64_t *random)
{
    const size_t bytes = (size_t) sent->slabs * sent->slab_bytes;
    const ptrdiff_t from = torus_portion_offset(&sender->portions, sent, TORUS_SOURCE);
    const ptrdiff_t to = torus_portion_offset(&receiver->portions, received, TORUS_TARGET);
    const char *source = sender->buffers[TORUS_SOURCE];
    char *target = receiver->buffers[TORUS_TARGET];
    char *wire = malloc(bytes);

    REQUIRE(NULL != wire && sent->slabs == received->slabs
            && sent->slab_bytes == received->slab_bytes);
    move_in_pieces(
        &(torus_move_t){&sender->portions, sent, TORUS_IN_SOURCE, source, TORUS_ON_WIRE, wire},
        random);
    move_in_pieces(&(torus_move_t){&receiver->portions, received,
                                   sender == receiver ? TORUS_IN_SOURCE : TORUS_ON_WIRE,
                                   sender == receiver ? source : wire, TORUS_IN_TARGET, target},
                   random);
    REQUIRE(from < 0 || 0 == memcmp(source + from, wire, bytes));
    REQUIRE(to < 0 || 0 == memcmp(target + to, wire, bytes));
    free(wire);
    return (from >= 0) + (to >= 0);
}

static int exchange(model_rank_t *ranks, int count, uint64_t *random)
{
    int taken[MAX_RANKS] = {0};
    int direct = 0;

    for (int from = 0; from < count; ++from) {
        for (int i = 0; i < ranks[from].portions.counts[TORUS_SOURCE]; ++i) {
            const torus_portion_t *sent = &ranks[from].portions.portions[TORUS_SOURCE][i];
            model_rank_t *receiver = &ranks[sent->rank];

            REQUIRE(taken[sent->rank] < receiver->portions.counts[TORUS_TARGET]);
            const torus_portion_t *received =
                &receiver->portions.portions[TORUS_TARGET][taken[sent->rank]++];
            REQUIRE(received->rank == from);
            direct += pass(&ranks[from], sent, receiver, received, random);
        }
    }
    for (int rank = 0; rank < count; ++rank) {
        REQUIRE(taken[rank] == ranks[rank].portions.counts[TORUS_TARGET]);
    }
    return direct;
}

static void check_and_free(const case_t *self, model_rank_t *rank)
{
    const torus_part_t *part = &rank->portions.parts[TORUS_TARGET];
    char *expected = malloc(part->bytes + 1);

    REQUIRE(NULL != expected);
    fill_target(&self->sides[TORUS_TARGET].spec, part, 0, expected);
    REQUIRE(0 == memcmp(expected, rank->buffers[TORUS_TARGET], part->bytes));
    free(expected);
    free(rank->buffers[TORUS_SOURCE]);
    free(rank->buffers[TORUS_TARGET]);
    torus_portions_free(&rank->portions);
}

START_TEST(portions_rebuild_the_array)
{
    int direct = 0;

    for (seed = 0; seed < SEEDS; ++seed) {
        const int count = 1 + seed % MAX_RANKS;
        model_rank_t ranks[MAX_RANKS];
        case_t self;

        make_case(&self, (uint64_t) seed, count, 0 == seed % 11 ? 4 : 1);
        torus_dist_t *source = create(&self.sides[TORUS_SOURCE].spec);
        torus_dist_t *target = create(&self.sides[TORUS_TARGET].spec);

        for (int i = 0; i < count; ++i) {
            const torus_part_t *parts = ranks[i].portions.parts;
            char **buffers = ranks[i].buffers;

            REQUIRE(TORUS_SUCCESS == torus_portions_find(source, target, i, &ranks[i].portions));
            buffers[TORUS_SOURCE] = malloc(parts[TORUS_SOURCE].bytes + 1);
            buffers[TORUS_TARGET] = malloc(parts[TORUS_TARGET].bytes + 1);
            fill_source(&self.sides[TORUS_SOURCE].spec, &parts[TORUS_SOURCE], 0,
                        buffers[TORUS_SOURCE]);
            fill_blank(&parts[TORUS_TARGET], buffers[TORUS_TARGET]);
            torus_portions_pad(&ranks[i].portions, buffers[TORUS_TARGET]);
        }
        direct += exchange(ranks, count, &self.random);
        for (int i = 0; i < count; ++i) {
            check_and_free(&self, &ranks[i]);
        }
        torus_dist_free(source);
        torus_dist_free(target);
    }
    ck_assert_int_gt(direct, SEEDS);
}
END_TEST

START_TEST(tiles_transpose_every_element_size)
{
    enum {
        SIDE = 150,
        STRIDE = SIDE * 70
    };
    static char from[SIDE * STRIDE], to[SIDE * STRIDE], expected[SIDE * STRIDE];
    uint64_t random = 1;

    for (size_t i = 0; i < sizeof(from); ++i) {
        from[i] = (char) pick(&random, 0, 255);
    }
    for (seed = 0; seed < 140; ++seed) {
        const size_t size = seed % 2 ? (size_t) 1 << seed / 2 % 5 : (size_t) seed / 2 + 1;
        const torus_tile_t matrix = {
            from, STRIDE, to, STRIDE, pick(&random, 1, SIDE), pick(&random, 1, SIDE)};

        for (int64_t row = 0; row < matrix.rows; ++row) {
            for (int64_t column = 0; column < matrix.columns; ++column) {
                memcpy(&expected[column * STRIDE + row * (int64_t) size],
                       &from[row * STRIDE + column * (int64_t) size], size);
            }
        }
        torus_local_transpose(&matrix, size);
        REQUIRE(0 == memcmp(to, expected, sizeof(to)));
    }
}
END_TEST

/* The spans that rank 5 of 64 keeps, from blocks to 512 cyclic blocks a side. */
static size_t spans_for(int64_t length)
{
    const torus_dim_t cyclic = {length, TORUS_BLOCK_CYCLIC, .block = length / 512,
                                .after = {1, TORUS_TOROIDAL}};
    torus_dist_spec_t spec = {
        2, {{length, TORUS_BLOCK, .minimum = 0}, {.length = length}}, 8, .rank_count = 64};
    torus_dist_t *source = create(&spec);
    torus_portions_t portions;
    size_t count = 0;

    spec.dims[0] = spec.dims[1] = cyclic;
    torus_dist_t *target = create(&spec);
    ck_assert_int_eq(TORUS_SUCCESS, torus_portions_find(source, target, 5, &portions));
    for (int i = 0; i < 4; ++i) {
        count += portions.spans[i / 2][i % 2].count;
    }
    torus_portions_free(&portions);
    torus_dist_free(source);
    torus_dist_free(target);
    return count;
}

START_TEST(a_plan_does_not_grow_with_the_elements)
{
    ck_assert_uint_eq(spans_for(INT64_C(1) << 12), spans_for(INT64_C(1) << 28));
}
END_TEST

START_TEST(the_library_cuts_the_longest_dimensions)
{
    torus_dist_spec_t spec = {.ndims = 3, .element_size = 1, .rank_count = 24};

    spec.dims[0] = (torus_dim_t){.length = 600, .split = TORUS_BLOCK};
    spec.dims[1] = (torus_dim_t){.length = 400, .split = TORUS_BLOCK};
    spec.dims[2] = (torus_dim_t){.length = 9000, .split = TORUS_BLOCK_CYCLIC, .block = 9000};
    torus_dist_t *dist = create(&spec);
    ck_assert_mem_eq(part_of(dist, 0).processes, ((int[]){6, 4, 1}), 3 * sizeof(int));
    torus_dist_free(dist);
}
END_TEST

static void refuses(const torus_dist_spec_t *spec, torus_code_t code, const char *words)
{
    torus_dist_t *dist = NULL;

    ck_assert_int_eq(code, torus_dist_create(spec, &dist));
    ck_assert_ptr_null(dist);
    ck_assert_msg(NULL != strstr(torus_last_error(), words), "%s", torus_last_error());
}

#define REFUSES(change, code, words)                                                               \
    do {                                                                                           \
        torus_dist_spec_t spec = good;                                                             \
        (change);                                                                                  \
        refuses(&spec, code, words);                                                               \
    } while (0)

START_TEST(bad_descriptions_are_named)
{
    const int64_t huge = INT64_C(1) << 40;
    const torus_dist_spec_t good = {
        .ndims = 2,
        .element_size = 8,
        .rank_count = 4,
        .dims = {{.length = huge, .split = TORUS_BLOCK},
                 {.length = 9, .split = TORUS_BLOCK_CYCLIC, .processes = 2, .block = 2}}};

    torus_dist_free(create(&good));
    REFUSES(spec.ndims = 9, TORUS_E_LIMIT, "ndims is 9");
    REFUSES(spec.rank_count = (1 << 24) + 1, TORUS_E_LIMIT, "rank_count is");
    REFUSES(spec.element_size = SIZE_MAX, TORUS_E_LIMIT, "element_size is");
    REFUSES(spec.alignment = (size_t) 1 << 31, TORUS_E_LIMIT, "alignment is");
    REFUSES(spec.element_size = 0, TORUS_E_ARGUMENT, "element_size is 0");
    REFUSES(spec.rank_count = 5, TORUS_E_ARGUMENT, "cannot multiply");
    REFUSES(spec.dims[0].processes = 1, TORUS_E_ARGUMENT, "cannot multiply");
    REFUSES(spec.ranks = ((int[]){0, 3, 1, 3}), TORUS_E_ARGUMENT, "3 twice");
    REFUSES(spec.order[0] = spec.order[1] = 1, TORUS_E_ARGUMENT, "order");
    REFUSES(spec.alignment = 24, TORUS_E_ARGUMENT, "power of two");
    REFUSES(spec.dims[1].block = 0, TORUS_E_ARGUMENT, "dimension 1: block is 0");
    REFUSES(spec.dims[1].split = TORUS_INDIVISIBLE, TORUS_E_ARGUMENT, "indivisible");
    REFUSES(spec.dims[0].before.width = -1, TORUS_E_ARGUMENT, "before.width is -1");
    REFUSES(spec.dims[0].length = INT64_MAX, TORUS_E_LIMIT, "length");
    REFUSES(spec.dims[1].length = huge, TORUS_E_LIMIT, "number of blocks");
    REFUSES(spec.dims[1].length = spec.dims[1].block = huge, TORUS_E_LIMIT, "address space");
    refuses(NULL, TORUS_E_ARGUMENT, "NULL");
    ck_assert_str_eq("unknown error", torus_strerror((torus_code_t) 99));
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("arrays");
    TCase *all = tcase_create("all");

    tcase_set_timeout(all, 120);
    tcase_add_test(all, parts_are_the_models);
    tcase_add_test(all, portions_rebuild_the_array);
    tcase_add_test(all, tiles_transpose_every_element_size);
    tcase_add_test(all, a_plan_does_not_grow_with_the_elements);
    tcase_add_test(all, the_library_cuts_the_longest_dimensions);
    tcase_add_test(all, bad_descriptions_are_named);
    return run_case(suite, all);
}
