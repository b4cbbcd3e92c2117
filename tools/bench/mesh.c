/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "mesh.h"

#include "text.h"

#define MAX_RANKS (1 << 24)

torus_status_t torus_mesh_parse(torus_mesh_t *grid, const char *text, torus_error_t *error)
{
    grid->ndims = 0;
    grid->size = 1;
    for (const char *rest = text; NULL != rest;) {
        uint64_t length = 0;
        if (!torus_parse_count(torus_next_item(&rest, 'x').text, UINT64_MAX, &length)
            || 0 == length) {
            return torus_fail(error, TORUS_ERR_INPUT,
                              "--grid: '%s' is not a shape such as 4x4 or 2x3x2", text);
        }
        if (TORUS_MESH_MAX_DIMS == grid->ndims || length > (uint64_t) (MAX_RANKS / grid->size)) {
            return torus_fail(error, TORUS_ERR_INPUT, "--grid: more than %d dimensions or %d ranks",
                              TORUS_MESH_MAX_DIMS, MAX_RANKS);
        }
        grid->dims[grid->ndims++] = (int) length;
        grid->size *= (int32_t) length;
    }
    return TORUS_OK;
}

static int32_t stride_of(const torus_mesh_t *grid, int32_t dim)
{
    int32_t stride = 1;
    for (int32_t i = dim + 1; i < grid->ndims; ++i) {
        stride *= grid->dims[i];
    }
    return stride;
}

int32_t torus_mesh_row_of(const torus_mesh_t *grid, int32_t rank)
{
    int32_t stride = stride_of(grid, grid->along);
    return rank / stride / torus_mesh_row_length(grid) * stride + rank % stride;
}

int32_t torus_mesh_coordinate(const torus_mesh_t *grid, int32_t rank, int32_t dim)
{
    return rank / stride_of(grid, dim) % grid->dims[dim];
}

int32_t torus_mesh_member(const torus_mesh_t *grid, int32_t row, int32_t index)
{
    int32_t stride = stride_of(grid, grid->along);
    return (row / stride * torus_mesh_row_length(grid) + index) * stride + row % stride;
}

int32_t torus_mesh_neighbour(const torus_mesh_t *grid, int32_t rank, int32_t side)
{
    int32_t dim = side / 2;
    int32_t length = grid->dims[dim];
    int32_t here = torus_mesh_coordinate(grid, rank, dim);
    int32_t there = 0 == side % 2 ? here - 1 : here + 1;
    if (grid->open && (there < 0 || there == length)) {
        return TORUS_OFF_GRID;
    }
    return rank + ((there + length) % length - here) * stride_of(grid, dim);
}
