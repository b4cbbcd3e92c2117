/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A transpose is the transfer from blocks of rows to blocks of columns that are stored as rows. */

#include "transfer/reorg.h"

#include "errors.h"

torus_code_t torus_transpose_part(int64_t length, int ranks, int rank, int64_t *first,
                                  int64_t *count)
{
    const torus_dim_t dim = {
        .length = length, .split = TORUS_BLOCK, .processes = ranks, .minimum = 1, .multiple = 1};

    if (NULL == first || NULL == count) {
        return TORUS_NULL_ARGUMENT();
    }
    if (length < 0 || rank < 0 || rank >= ranks) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "the length is negative, or there is no rank %d of %d",
                           rank, ranks);
    }
    *count = torus_axis_extent(&dim, rank);
    *first = 0 == *count ? length : torus_axis_block(&dim, rank, 0).first;
    return TORUS_SUCCESS;
}

torus_code_t torus_transpose_connect(torus_context_t *context, int64_t rows, int64_t columns,
                                     size_t element_size, const void *matrix, void *transpose,
                                     const torus_reorg_options_t *options, torus_reorg_t **reorg)
{
    torus_dist_t *dists[2] = {NULL, NULL};
    torus_code_t code = TORUS_SUCCESS;

    if (NULL != reorg) {
        *reorg = NULL;
    }
    if (NULL == context) {
        return TORUS_NULL_ARGUMENT();
    }
    for (int cut = 0; cut < 2 && TORUS_SUCCESS == code; ++cut) {
        torus_dist_spec_t spec = {.ndims = 2,
                                  .dims = {{.length = rows}, {.length = columns}},
                                  .element_size = element_size,
                                  .rank_count = context->size,
                                  .order = {cut, 1 - cut}};

        spec.dims[cut].split = TORUS_BLOCK;
        code = torus_dist_create(&spec, &dists[cut]);
    }
    code = torus_reorg_connect_after(context, code, dists[0], matrix, dists[1], transpose, options,
                                     reorg);
    torus_dist_free(dists[0]);
    torus_dist_free(dists[1]);
    return code;
}
