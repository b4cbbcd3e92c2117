/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Distributions, and what a rank can ask of one. */

#include "arrays/dist.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/hash.h"
#include "errors.h"

#define MAX_BYTES (INT64_C(1) << 56)

static int compare_members(const void *left, const void *right)
{
    return torus_compare(((const torus_member_t *) left)->rank,
                         ((const torus_member_t *) right)->rank);
}

static torus_code_t take_ranks(torus_dist_t *dist, const int *ranks)
{
    const int count = dist->descriptor.rank_count;
    uint64_t digest = TORUS_HASH_START;

    for (int cell = 0; cell < count; ++cell) {
        dist->ranks[cell] = NULL == ranks ? cell : ranks[cell];
        dist->members[cell] = (torus_member_t){dist->ranks[cell], cell};
        digest = torus_hash_word(digest, (uint64_t) dist->ranks[cell]);
    }
    dist->descriptor.ranks_digest = digest;
    qsort(dist->members, (size_t) count, sizeof(*dist->members), compare_members);
    for (int i = 0; i < count; ++i) {
        const int rank = dist->members[i].rank;

        if (rank < 0 || (i > 0 && rank == dist->members[i - 1].rank)) {
            return TORUS_RAISE(TORUS_E_ARGUMENT, "ranks holds %d%s", rank,
                               rank < 0 ? "" : " twice");
        }
    }
    return TORUS_SUCCESS;
}

static void take_pad(torus_dist_t *dist, const void *pad)
{
    uint64_t digest = TORUS_HASH_START;

    if (NULL != pad) {
        memcpy(dist->pad, pad, dist->descriptor.element_size);
    }
    for (size_t i = 0; NULL != pad && i < dist->descriptor.element_size; ++i) {
        if (0 != dist->pad[i]) {
            digest = torus_hash_word(digest, (uint64_t) i << 8 | (unsigned char) dist->pad[i]);
        }
    }
    dist->descriptor.pad_digest = digest;
}

/* Sets the strides for these extents. Returns the buffer's bytes, or -1 past the limit. */
static int64_t lay_out(const torus_dist_descriptor_t *descriptor, const int64_t *extent,
                       int64_t *stride)
{
    const size_t element = descriptor->element_size;
    const size_t element_alignment = element & -element;
    const int64_t unit = (int64_t) TORUS_MAX(descriptor->alignment / element_alignment, 1);
    int64_t elements = 1;

    for (int i = descriptor->ndims - 1; i >= 0; --i) {
        const int dim = descriptor->order[i];
        const int64_t room =
            i == descriptor->ndims - 1 ? (extent[dim] + unit - 1) / unit * unit : extent[dim];

        stride[dim] = elements;
        if (__builtin_mul_overflow(elements, room, &elements)
            || elements > MAX_BYTES / (int64_t) element) {
            return -1;
        }
    }
    return elements * (int64_t) element;
}

static torus_code_t measure(torus_dist_t *dist)
{
    const torus_dist_descriptor_t *descriptor = &dist->descriptor;
    int64_t stride[TORUS_MAX_DIMS];

    for (int i = 0; i < descriptor->ndims; ++i) {
        for (int coord = 0; coord < descriptor->dims[i].processes; ++coord) {
            const int64_t extent = torus_axis_extent(&descriptor->dims[i], coord);
            dist->widest[i] = TORUS_MAX(dist->widest[i], extent);
        }
    }
    const int64_t bytes = lay_out(descriptor, dist->widest, stride);
    return bytes < 0 || (uint64_t) bytes > SIZE_MAX / 2
               ? TORUS_RAISE(TORUS_E_LIMIT, "a rank's part would not fit in its address space")
               : TORUS_SUCCESS;
}

static torus_code_t fill_in(torus_dist_t *dist, const torus_dist_spec_t *spec)
{
    torus_code_t code = torus_descriptor_from(spec, &dist->descriptor);

    if (TORUS_SUCCESS != code) {
        return code;
    }
    dist->pad = calloc(1, spec->element_size);
    dist->ranks = calloc((size_t) spec->rank_count, sizeof(*dist->ranks));
    dist->members = calloc((size_t) spec->rank_count, sizeof(*dist->members));
    if (NULL == dist->pad || NULL == dist->ranks || NULL == dist->members) {
        return TORUS_NO_MEMORY();
    }
    take_pad(dist, spec->pad);
    code = take_ranks(dist, spec->ranks);
    return TORUS_SUCCESS == code ? measure(dist) : code;
}

torus_code_t torus_dist_create(const torus_dist_spec_t *spec, torus_dist_t **dist)
{
    if (NULL != dist) {
        *dist = NULL;
    }
    if (NULL == spec || NULL == dist) {
        return TORUS_NULL_ARGUMENT();
    }
    torus_dist_t *made = calloc(1, sizeof(*made));
    const torus_code_t code = NULL == made ? TORUS_NO_MEMORY() : fill_in(made, spec);

    if (TORUS_SUCCESS == code) {
        *dist = made;
    } else {
        torus_dist_free(made);
    }
    return code;
}

void torus_dist_free(torus_dist_t *dist)
{
    if (NULL != dist) {
        free(dist->pad);
        free(dist->ranks);
        free(dist->members);
        free(dist);
    }
}

int torus_dist_rank_at(const torus_dist_t *dist, const int *coords)
{
    int cell = 0;

    for (int i = 0; i < dist->descriptor.ndims; ++i) {
        cell = cell * dist->descriptor.dims[i].processes + coords[i];
    }
    return dist->ranks[cell];
}

torus_code_t torus_dist_part(const torus_dist_t *dist, int rank, torus_part_t *part)
{
    if (NULL == dist || NULL == part) {
        return TORUS_NULL_ARGUMENT();
    }
    const torus_dist_descriptor_t *descriptor = &dist->descriptor;
    const torus_member_t *member =
        bsearch(&(torus_member_t){rank, 0}, dist->members, (size_t) descriptor->rank_count,
                sizeof(*member), compare_members);
    int cell = NULL == member ? 0 : member->cell;

    *part = (torus_part_t){.bytes = 0};
    for (int i = descriptor->ndims - 1; i >= 0; --i) {
        const torus_dim_t *dim = &descriptor->dims[i];

        part->processes[i] = dim->processes;
        part->coords[i] = NULL == member ? -1 : cell % dim->processes;
        cell /= dim->processes;
        if (NULL != member) {
            part->blocks[i] = torus_axis_blocks(dim, part->coords[i]);
            part->extent[i] = torus_axis_extent(dim, part->coords[i]);
        }
    }
    if (NULL != member) {
        const int64_t *room = descriptor->equal_strides ? dist->widest : part->extent;
        part->bytes = (size_t) lay_out(descriptor, room, part->stride);
    }
    return TORUS_SUCCESS;
}

static torus_code_t check_index(const char *name, int dim, int64_t index, int64_t count)
{
    return index >= 0 && index < count
               ? TORUS_SUCCESS
               : TORUS_RAISE(TORUS_E_ARGUMENT,
                             "dimension %d: there is no %s %" PRId64 " among %" PRId64, dim, name,
                             index, count);
}

torus_code_t torus_dist_block(const torus_dist_t *dist, int rank, int dim, int64_t index,
                              torus_dist_block_t *block)
{
    torus_part_t part;

    if (NULL == block || TORUS_SUCCESS != torus_dist_part(dist, rank, &part)) {
        return TORUS_NULL_ARGUMENT();
    }
    if (dim < 0 || dim >= dist->descriptor.ndims) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "there is no dimension %d", dim);
    }
    const torus_code_t code = check_index("block", dim, index, part.blocks[dim]);
    if (TORUS_SUCCESS == code) {
        *block = torus_axis_block(&dist->descriptor.dims[dim], part.coords[dim], index);
    }
    return code;
}

torus_code_t torus_dist_to_local(const torus_dist_t *dist, const int64_t *global, int *rank,
                                 int64_t *local)
{
    int coords[TORUS_MAX_DIMS];

    if (NULL == dist || NULL == global || NULL == rank || NULL == local) {
        return TORUS_NULL_ARGUMENT();
    }
    for (int i = 0; i < dist->descriptor.ndims; ++i) {
        const torus_dim_t *dim = &dist->descriptor.dims[i];

        if (TORUS_SUCCESS != check_index("global index", i, global[i], dim->length)) {
            return TORUS_E_ARGUMENT;
        }
        const torus_owner_t owner = torus_axis_owner(dim, global[i]);
        const torus_dist_block_t block = torus_axis_block(dim, owner.coord, owner.index);

        coords[i] = owner.coord;
        local[i] = block.local + global[i] - block.first;
    }
    *rank = torus_dist_rank_at(dist, coords);
    return TORUS_SUCCESS;
}

torus_code_t torus_dist_to_global(const torus_dist_t *dist, int rank, const int64_t *local,
                                  int64_t *global)
{
    torus_part_t part;

    if (NULL == local || NULL == global || TORUS_SUCCESS != torus_dist_part(dist, rank, &part)) {
        return TORUS_NULL_ARGUMENT();
    }
    for (int i = 0; i < dist->descriptor.ndims; ++i) {
        if (TORUS_SUCCESS != check_index("local index", i, local[i], part.extent[i])) {
            return TORUS_E_ARGUMENT;
        }
        const torus_dist_block_t block =
            torus_axis_block_at(&dist->descriptor.dims[i], part.coords[i], local[i]);
        global[i] = block.first + local[i] - block.local;
    }
    return TORUS_SUCCESS;
}
