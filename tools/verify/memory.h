/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Symbolic memory for the check of values. It records where bytes came from, not their contents. */

#ifndef TORUS_VERIFY_MEMORY_H
#define TORUS_VERIFY_MEMORY_H

#include "verify/cells.h"

/* An expression, over bytes [offset, offset + length) of one block that its ranks started with. */
typedef struct {
    int32_t expression; /* TORUS_NONE where nothing was written */
    int32_t block;
    size_t offset;
    size_t length;
} torus_piece_t;

/* A value is a range of pieces, none of which continues the one before. Values never change. */
typedef torus_range_t torus_value_t;

/* Its owner allocates `contents`, and frees that and `pieces`. */
typedef struct {
    const torus_verifier_t *verifier;
    torus_value_t *contents; /* by cell; empty until written */
    torus_piece_t *pieces;
    int32_t piece_count;
    int32_t piece_capacity;
    bool incomplete; /* memory ran out for a piece, so values since then are too short */
} torus_memory_t;

/* Reads a value from its start. */
typedef struct {
    int32_t piece;
    size_t used;
} torus_cursor_t;

/* Values are built one at a time, from an empty one. */
void torus_value_append(torus_memory_t *memory, torus_value_t *value, torus_piece_t piece);

/* The rest of the piece at the cursor. */
torus_piece_t torus_cursor_peek(const torus_memory_t *memory, torus_cursor_t cursor);

/* Takes up to `most` bytes of it. */
torus_piece_t torus_cursor_take(const torus_memory_t *memory, torus_cursor_t *cursor,
                                size_t maximum);

torus_value_t torus_memory_load(torus_memory_t *memory, torus_cell_span_t span);

/* The value is as long as the span. Returns whether any of the span had been written before. */
bool torus_memory_store(torus_memory_t *memory, torus_cell_span_t span, torus_value_t value);

#endif
