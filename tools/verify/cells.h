/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Cells let the checks of races and values track memory. They are all ranks' output and scratch
 * memory, cut wherever a segment starts or ends. Every access then covers whole cells, and there
 * are about as many cells as segments.
 */

#ifndef TORUS_VERIFY_CELLS_H
#define TORUS_VERIFY_CELLS_H

#include "verify/verifier.h"

/* Bytes of one block. */
typedef struct {
    int32_t rank;
    torus_place_t place;
    size_t length;
} torus_cell_span_t;

/* What a segment reads through `from`, and writes through `to`; empty if it does not. */
torus_cell_span_t torus_span_read(const torus_verifier_t *verifier, int32_t segment);
torus_cell_span_t torus_span_written(const torus_verifier_t *verifier, int32_t segment);

/* A whole block of the output. */
torus_cell_span_t torus_span_output(const torus_verifier_t *verifier, int32_t rank, int32_t block);

/* For a span from one of the functions above. The input has no cells. */
torus_range_t torus_cells_of(const torus_verifier_t *verifier, torus_cell_span_t span);

size_t torus_cell_length(const torus_verifier_t *verifier, int32_t cell);

#endif
