/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "verify/memory.h"

static bool continues(const torus_piece_t *last, const torus_piece_t *next)
{
    return last->expression == next->expression && last->block == next->block
           && last->offset + last->length == next->offset;
}

void torus_value_append(torus_memory_t *memory, torus_value_t *value, torus_piece_t piece)
{
    if (0 == value->count) {
        value->first = memory->piece_count;
    } else if (continues(&memory->pieces[memory->piece_count - 1], &piece)) {
        memory->pieces[memory->piece_count - 1].length += piece.length;
        return;
    }
    torus_piece_t *pieces = torus_array_grow(memory->pieces, memory->piece_count,
                                             &memory->piece_capacity, sizeof(*pieces));
    if (NULL == pieces) {
        memory->incomplete = true;
        return;
    }
    memory->pieces = pieces;
    pieces[memory->piece_count++] = piece;
    ++value->count;
}

torus_piece_t torus_cursor_peek(const torus_memory_t *memory, torus_cursor_t cursor)
{
    torus_piece_t piece = memory->pieces[cursor.piece];
    piece.offset += cursor.used;
    piece.length -= cursor.used;
    return piece;
}

torus_piece_t torus_cursor_take(const torus_memory_t *memory, torus_cursor_t *cursor,
                                size_t maximum)
{
    torus_piece_t piece = torus_cursor_peek(memory, *cursor);
    if (piece.length > maximum) {
        piece.length = maximum;
        cursor->used += maximum;
    } else {
        *cursor = (torus_cursor_t){cursor->piece + 1, 0};
    }
    return piece;
}

torus_value_t torus_memory_load(torus_memory_t *memory, torus_cell_span_t span)
{
    torus_value_t value = {0};
    if (TORUS_INPUT == span.place.buffer && span.length > 0) {
        torus_piece_t input = {span.rank, span.place.block, span.place.offset, span.length};
        torus_value_append(memory, &value, input);
    }
    torus_range_t cells = torus_cells_of(memory->verifier, span);
    for (int32_t cell = cells.first; cell < cells.first + cells.count; ++cell) {
        torus_value_t content = memory->contents[cell];
        if (0 == content.count) {
            torus_piece_t blank = {TORUS_NONE, 0, 0, torus_cell_length(memory->verifier, cell)};
            torus_value_append(memory, &value, blank);
        }
        for (int32_t i = 0; i < content.count; ++i) {
            torus_value_append(memory, &value, memory->pieces[content.first + i]);
        }
    }
    return value;
}

bool torus_memory_store(torus_memory_t *memory, torus_cell_span_t span, torus_value_t value)
{
    bool overwritten = false;
    torus_cursor_t cursor = {value.first, 0};
    torus_range_t cells = torus_cells_of(memory->verifier, span);
    for (int32_t cell = cells.first; cell < cells.first + cells.count; ++cell) {
        torus_value_t content = {0};
        for (size_t left = torus_cell_length(memory->verifier, cell);
             left > 0 && !memory->incomplete;) {
            torus_piece_t piece = torus_cursor_take(memory, &cursor, left);
            torus_value_append(memory, &content, piece);
            left -= piece.length;
        }
        overwritten = overwritten || memory->contents[cell].count > 0;
        memory->contents[cell] = content;
    }
    return overwritten;
}
