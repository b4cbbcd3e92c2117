/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_blocks.h"

#include "ompi/mca/topo/base/base.h"

#include "schedule/arithmetic.h"

bool torus_blocks_create(torus_blocks_t *blocks, int32_t inputs, int32_t outputs)
{
    const size_t count = (size_t) inputs + (size_t) outputs;

    torus_blocks_init(blocks);
    torus_block_t *all = count <= TORUS_FEW_BLOCKS ? blocks->few : malloc(count * sizeof(*all));
    if (NULL == all) {
        return false;
    }
    memset(all, 0, count * sizeof(*all));
    blocks->of[TORUS_INPUT] = all;
    blocks->of[TORUS_OUTPUT] = all + inputs;
    blocks->count[TORUS_INPUT] = inputs;
    blocks->count[TORUS_OUTPUT] = outputs;
    return true;
}

static inline int32_t block_count(const torus_arguments_t *arguments, ompi_communicator_t *comm,
                                  torus_buffer_t buffer)
{
    if (TORUS_NEIGHBOURS == torus_collectives[arguments->collective].pattern) {
        int sources = 0;
        int targets = 0;

        mca_topo_base_neighbor_count(comm, &sources, &targets);
        return TORUS_INPUT == buffer ? targets : sources;
    }
    return torus_pattern_blocks(torus_collectives[arguments->collective].pattern, buffer,
                                ompi_comm_size(comm), ompi_comm_rank(comm) == arguments->root);
}

static int count_at(const torus_layout_t *layout, int32_t index)
{
    return NULL == layout->counts ? layout->count : layout->counts[index];
}

static ompi_datatype_t *type_at(const torus_layout_t *layout, int32_t index)
{
    return NULL == layout->types ? layout->type : layout->types[index];
}

/* The type of an empty block need not be valid. */
static size_t bytes_at(const torus_layout_t *layout, int32_t index)
{
    const int count = count_at(layout, index);
    return 0 == count ? 0 : torus_typed_bytes(count, type_at(layout, index));
}

static ptrdiff_t displacement_at(const torus_layout_t *layout, int32_t index, ptrdiff_t abutting)
{
    if (NULL != layout->displacements) {
        return layout->displacements[index];
    }
    if (NULL != layout->wide_displacements) {
        return layout->wide_displacements[index];
    }
    return layout->repeats ? 0 : abutting;
}

/* Blocks that are all alike follow from the first. */
static void repeat_first(torus_block_t *all, int32_t count, const torus_layout_t *layout)
{
    const uintptr_t stride = layout->repeats || 0 == all->bytes
                                 ? 0
                                 : (uintptr_t) (layout->count * torus_extent(layout->type));

    for (int32_t i = 1; i < count; ++i) {
        all[i] = all[i - 1];
        all[i].data.address += stride;
    }
}

static void lay_out(torus_blocks_t *blocks, torus_buffer_t buffer, const torus_layout_t *layout)
{
    const bool are_alike = NULL == layout->counts && blocks->count[buffer] > 1;
    const int32_t count = are_alike ? 1 : blocks->count[buffer];
    ptrdiff_t abutting = 0;

    for (int32_t i = 0; i < count; abutting += count_at(layout, i++)) {
        torus_block_t *block = &blocks->of[buffer][i];

        block->bytes = bytes_at(layout, i);
        if (0 == block->bytes) {
            continue;
        }
        ompi_datatype_t *type = type_at(layout, i);
        const ptrdiff_t unit = NULL == layout->types ? torus_extent(type) : 1;
        const ptrdiff_t units = displacement_at(layout, i, abutting);

        block->data = (torus_typed_t){(uintptr_t) layout->base + (uintptr_t) (units * unit),
                                      (size_t) count_at(layout, i), type};
        block->staged = !torus_is_contiguous(&block->data);
        block->packs = TORUS_INPUT == buffer;
        block->unpacks = TORUS_OUTPUT == buffer;
    }
    if (are_alike) {
        repeat_first(blocks->of[buffer], blocks->count[buffer], layout);
    }
}

/* Open MPI lets a reduction of one element have the same buffer twice, and programs rely on it. */
static bool is_input_in_place(const torus_arguments_t *arguments)
{
    const void *input = arguments->layouts[TORUS_INPUT].base;

    return MPI_IN_PLACE == input
           || (NULL != arguments->op && input == arguments->layouts[TORUS_OUTPUT].base);
}

static void lay_out_input_in_place(torus_blocks_t *blocks, const torus_arguments_t *arguments,
                                   int rank)
{
    const torus_pattern_t pattern = torus_collectives[arguments->collective].pattern;
    torus_block_t *inputs = blocks->of[TORUS_INPUT];

    /* The rank's own block is where it belongs already, and nothing else is written there. */
    if (TORUS_ALLGATHER == pattern || TORUS_GATHER == pattern) {
        inputs[0] = blocks->of[TORUS_OUTPUT][rank];
        inputs[0].packs = true;
        inputs[0].unpacks = blocks->of[TORUS_OUTPUT][rank].unpacks = false;
        return;
    }
    torus_layout_t layout =
        arguments->layouts[torus_pattern_reduces(pattern) ? TORUS_INPUT : TORUS_OUTPUT];
    layout.base = arguments->layouts[TORUS_OUTPUT].base;
    lay_out(blocks, TORUS_INPUT, &layout);
    /* No piece of the output overwrites input that a later piece needs. */
    for (int32_t i = 0; i < blocks->count[TORUS_INPUT]; ++i) {
        inputs[i].staged = true;
    }
}

bool torus_blocks_of_call(torus_blocks_t *blocks, const torus_arguments_t *arguments,
                          ompi_communicator_t *comm)
{
    const torus_pattern_t pattern = torus_collectives[arguments->collective].pattern;
    const torus_layout_t *layouts = arguments->layouts;
    const int rank = ompi_comm_rank(comm);

    if (!torus_blocks_create(blocks, block_count(arguments, comm, TORUS_INPUT),
                             block_count(arguments, comm, TORUS_OUTPUT))) {
        return false;
    }
    if (TORUS_SCATTER == pattern && rank == arguments->root
        && MPI_IN_PLACE == layouts[TORUS_OUTPUT].base) {
        lay_out(blocks, TORUS_INPUT, &layouts[TORUS_INPUT]);
        blocks->of[TORUS_OUTPUT][0] = blocks->of[TORUS_INPUT][rank];
        blocks->of[TORUS_OUTPUT][0].packs = false;
        return true;
    }
    lay_out(blocks, TORUS_OUTPUT, &layouts[TORUS_OUTPUT]);
    if (is_input_in_place(arguments) && 0 != blocks->count[TORUS_INPUT]
        && 0 != blocks->count[TORUS_OUTPUT]) {
        lay_out_input_in_place(blocks, arguments, rank);
    } else {
        lay_out(blocks, TORUS_INPUT, &layouts[TORUS_INPUT]);
    }
    if (TORUS_BCAST == pattern && rank == arguments->root) {
        blocks->of[TORUS_OUTPUT][0].packs = true;
        blocks->of[TORUS_OUTPUT][0].unpacks = false;
    }
    return true;
}

void torus_blocks_hold_types(const torus_blocks_t *blocks, bool hold)
{
    for (int32_t i = 0; i < blocks->count[TORUS_INPUT] + blocks->count[TORUS_OUTPUT]; ++i) {
        ompi_datatype_t *type = blocks->of[TORUS_INPUT][i].data.type;

        if (NULL == type || ompi_datatype_is_predefined(type)) {
            continue;
        }
        if (hold) {
            OBJ_RETAIN(type);
        } else {
            OBJ_RELEASE(type);
        }
    }
}

size_t torus_blocks_volume(const torus_blocks_t *blocks)
{
    size_t volume[2] = {0, 0};

    for (int buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
        for (int32_t i = 0; i < blocks->count[buffer]; ++i) {
            volume[buffer] += blocks->of[buffer][i].bytes;
        }
    }
    return TORUS_MAX(volume[TORUS_INPUT], volume[TORUS_OUTPUT]);
}

size_t torus_arguments_volume(const torus_arguments_t *arguments, ompi_communicator_t *comm)
{
    const bool reduces = torus_pattern_reduces(torus_collectives[arguments->collective].pattern);
    size_t volume[2] = {0, 0};

    for (int buffer = TORUS_INPUT; buffer <= TORUS_OUTPUT; ++buffer) {
        const torus_layout_t *layout = &arguments->layouts[buffer];
        const bool is_described = reduces || MPI_IN_PLACE != layout->base;
        const int32_t count = is_described ? block_count(arguments, comm, buffer) : 0;

        for (int32_t i = 0; i < count; ++i) {
            volume[buffer] += bytes_at(layout, i);
        }
    }
    return TORUS_MAX(volume[TORUS_INPUT], volume[TORUS_OUTPUT]);
}
