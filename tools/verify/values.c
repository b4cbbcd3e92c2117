/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Runs the schedules symbolically. With races and ambiguous orders ruled out, one run covers all.
 */

#include <inttypes.h>

#include "verify/contract.h"
#include "verify/expressions.h"
#include "verify/memory.h"

typedef struct {
    torus_verifier_t *verifier;
    torus_memory_t memory;
    torus_expressions_t expressions;
    torus_value_t *sent; /* by segment */
    int32_t canonical;   /* the expression of an ordered reduction */
} interpreter_t;

static torus_status_t load(interpreter_t *interpreter, int32_t segment, torus_cell_span_t span,
                           torus_value_t *value)
{
    *value = torus_memory_load(&interpreter->memory, span);
    size_t offset = span.place.offset;
    for (int32_t i = 0; i < value->count; ++i) {
        const torus_piece_t *piece = &interpreter->memory.pieces[value->first + i];
        if (TORUS_NONE == piece->expression) {
            return torus_verify_fault(
                interpreter->verifier, TORUS_FAULT_UNINITIALISED,
                "%s reads byte %zu of %s block %" PRId32,
                torus_name_segment(interpreter->verifier, segment).text, offset,
                TORUS_SCRATCH == span.place.buffer ? "scratch" : "output", span.place.block);
        }
        offset += piece->length;
    }
    return interpreter->memory.incomplete ? TORUS_ERR_MEMORY : TORUS_OK;
}

static torus_status_t store(interpreter_t *interpreter, int32_t segment, torus_value_t value)
{
    torus_verifier_t *verifier = interpreter->verifier;
    torus_cell_span_t span = torus_span_written(verifier, segment);
    if (torus_memory_store(&interpreter->memory, span, value) && TORUS_OUTPUT == span.place.buffer
        && !torus_contract_reduces(verifier->spec)) {
        return torus_verify_fault(verifier, TORUS_FAULT_WRITTEN_TWICE,
                                  "%s overwrites part of block %" PRId32,
                                  torus_name_segment(verifier, segment).text, span.place.block);
    }
    return interpreter->memory.incomplete ? TORUS_ERR_MEMORY : TORUS_OK;
}

static torus_status_t combine_pieces(interpreter_t *interpreter, int32_t segment,
                                     torus_piece_t left, torus_piece_t right, torus_value_t *result)
{
    torus_verifier_t *verifier = interpreter->verifier;
    size_t element = verifier->spec->element;
    if (left.block != right.block || left.offset != right.offset) {
        return torus_verify_fault(verifier, TORUS_FAULT_OPERANDS,
                                  "%s joins byte %zu of block %" PRId32
                                  " with byte %zu of block %" PRId32,
                                  torus_name_segment(verifier, segment).text, left.offset,
                                  left.block, right.offset, right.block);
    }
    bool is_whole_block = NULL != verifier->spec->sizes && element == verifier->spec->bytes
                          && left.length == verifier->spec->sizes[left.block];
    if (0 != left.offset % element || (0 != left.length % element && !is_whole_block)) {
        return torus_verify_fault(
            verifier, TORUS_FAULT_SPLIT_ELEMENT, "%s has an operand of %zu bytes from offset %zu",
            torus_name_segment(verifier, segment).text, left.length, left.offset);
    }
    left.expression =
        torus_expression_combine(&interpreter->expressions, left.expression, right.expression);
    torus_value_append(&interpreter->memory, result, left);
    return TORUS_NONE == left.expression ? TORUS_ERR_MEMORY : TORUS_OK;
}

static torus_status_t combine(interpreter_t *interpreter, int32_t segment, torus_value_t source)
{
    const torus_memory_t *memory = &interpreter->memory;
    torus_value_t target;
    torus_status_t status =
        load(interpreter, segment, torus_span_written(interpreter->verifier, segment), &target);
    torus_value_t result = {0};
    torus_cursor_t from = {source.first, 0};
    torus_cursor_t to = {target.first, 0};
    while (TORUS_OK == status && torus_range_has(source, from.piece)) {
        torus_piece_t left = torus_cursor_take(memory, &from, torus_cursor_peek(memory, to).length);
        torus_piece_t right = torus_cursor_take(memory, &to, left.length);
        status = combine_pieces(interpreter, segment, left, right, &result);
    }
    return TORUS_OK == status ? store(interpreter, segment, result) : status;
}

static torus_status_t happen(interpreter_t *interpreter, int32_t event)
{
    const torus_verifier_t *verifier = interpreter->verifier;
    int32_t segment = event / 2;
    const torus_step_t *step = torus_stream_of(verifier, segment)->step;
    if (torus_event_is_done(event) && TORUS_RECV == step->kind) {
        return store(interpreter, segment, interpreter->sent[verifier->segments[segment].partner]);
    }
    if (torus_event_is_done(event) || !torus_step_reads(step)) {
        return TORUS_OK;
    }
    torus_value_t value;
    torus_status_t status = load(interpreter, segment, torus_span_read(verifier, segment), &value);
    if (TORUS_OK != status || TORUS_SEND == step->kind) {
        interpreter->sent[segment] = value;
        return status;
    }
    return TORUS_COPY == step->kind ? store(interpreter, segment, value)
                                    : combine(interpreter, segment, value);
}

/* `at` is the part of the output that holds the piece. */
static torus_status_t output_fault(interpreter_t *interpreter, torus_fault_t fault,
                                   torus_cell_span_t at, const char *cause)
{
    return torus_verify_fault(interpreter->verifier, fault,
                              "rank %" PRId32 ", output block %" PRId32 ", byte %zu: %s", at.rank,
                              at.place.block, at.place.offset, cause);
}

static torus_status_t check_piece(interpreter_t *interpreter, torus_cell_span_t at,
                                  torus_piece_t piece)
{
    const torus_coll_spec_t *spec = interpreter->verifier->spec;
    torus_data_origin_t origin = torus_contract_origin(spec, at.rank, at.place.block);
    bool reduces = torus_contract_reduces(spec);
    if (TORUS_NONE == piece.expression) {
        return output_fault(interpreter, TORUS_FAULT_WRONG_OUTPUT, at, "never written");
    }
    if (!reduces && piece.expression != origin.rank) {
        return output_fault(interpreter, TORUS_FAULT_WRONG_OUTPUT, at, "comes from the wrong rank");
    }
    if (piece.block != origin.block || piece.offset != at.place.offset) {
        return output_fault(interpreter, TORUS_FAULT_WRONG_OUTPUT, at,
                            "comes from the wrong block or offset");
    }
    if (!reduces) {
        return TORUS_OK;
    }
    if (0 != piece.offset % spec->element) {
        return output_fault(interpreter, TORUS_FAULT_SPLIT_ELEMENT, at,
                            "another expression starts inside an element");
    }
    if (!torus_expression_complete(&interpreter->expressions, piece.expression)) {
        return output_fault(interpreter, TORUS_FAULT_OPERANDS, at,
                            "an operand is missing or repeated");
    }
    if (spec->ordered && !interpreter->expressions.items[piece.expression].in_order) {
        return output_fault(interpreter, TORUS_FAULT_OPERAND_ORDER, at, "not in rank order");
    }
    if (spec->ordered && piece.expression != interpreter->canonical) {
        return output_fault(interpreter, TORUS_FAULT_OPERAND_ORDER, at,
                            "not grouped as the canonical tree");
    }
    return TORUS_OK;
}

static torus_status_t check_block(interpreter_t *interpreter, int32_t rank, int32_t block)
{
    torus_cell_span_t at = torus_span_output(interpreter->verifier, rank, block);
    torus_value_t value = torus_memory_load(&interpreter->memory, at);
    torus_status_t status = interpreter->memory.incomplete ? TORUS_ERR_MEMORY : TORUS_OK;
    for (int32_t i = 0; TORUS_OK == status && i < value.count; ++i) {
        torus_piece_t piece = interpreter->memory.pieces[value.first + i];
        status = check_piece(interpreter, at, piece);
        at.place.offset += piece.length;
    }
    return status;
}

/* Both outputs are right by themselves, so only their expressions can differ. */
static torus_status_t check_same_bits(interpreter_t *interpreter, int32_t rank)
{
    torus_memory_t *memory = &interpreter->memory;
    torus_cell_span_t at = torus_span_output(interpreter->verifier, rank, 0);
    torus_value_t model = torus_memory_load(memory, torus_span_output(interpreter->verifier, 0, 0));
    torus_value_t value = torus_memory_load(memory, at);
    if (memory->incomplete) {
        return TORUS_ERR_MEMORY;
    }
    for (int32_t i = 0; i < value.count; ++i) {
        const torus_piece_t *expected = &memory->pieces[model.first + i];
        const torus_piece_t *found = &memory->pieces[value.first + i];
        if (expected->expression != found->expression || expected->length != found->length) {
            at.place.offset = found->offset;
            return output_fault(interpreter, TORUS_FAULT_DIFFERENT_BITS, at,
                                "operands are grouped or ordered otherwise than on rank 0");
        }
    }
    return TORUS_OK;
}

static torus_status_t check_output(interpreter_t *interpreter, int32_t rank)
{
    const torus_coll_spec_t *spec = interpreter->verifier->spec;
    torus_status_t status = TORUS_OK;
    int32_t blocks = torus_contract_blocks(spec, rank, TORUS_OUTPUT);
    for (int32_t block = 0; TORUS_OK == status && block < blocks; ++block) {
        status = check_block(interpreter, rank, block);
    }
    if (TORUS_OK == status && TORUS_ALLREDUCE == spec->pattern) {
        status = check_same_bits(interpreter, rank);
    }
    return status;
}

static void fill_broadcast_root(interpreter_t *interpreter)
{
    const torus_coll_spec_t *spec = interpreter->verifier->spec;
    torus_value_t value = {0};
    torus_value_append(&interpreter->memory, &value,
                       (torus_piece_t){spec->root, 0, 0, spec->bytes});
    torus_memory_store(&interpreter->memory,
                       torus_span_output(interpreter->verifier, spec->root, 0), value);
}

static torus_status_t run(interpreter_t *interpreter)
{
    const torus_verifier_t *verifier = interpreter->verifier;
    if (TORUS_BCAST == verifier->spec->pattern) {
        fill_broadcast_root(interpreter);
    }
    torus_status_t status = interpreter->memory.incomplete ? TORUS_ERR_MEMORY : TORUS_OK;
    for (int32_t i = 0; TORUS_OK == status && i < verifier->graph.event_count; ++i) {
        status = happen(interpreter, verifier->graph.order[i]);
    }
    for (int32_t rank = 0; TORUS_OK == status && rank < verifier->size; ++rank) {
        status = check_output(interpreter, rank);
    }
    return status;
}

torus_status_t torus_verify_values(torus_verifier_t *verifier)
{
    interpreter_t interpreter = {
        .verifier = verifier,
        .memory = {verifier,
                   .contents = torus_array_create(verifier->cell_count, sizeof(torus_value_t))},
        .sent = torus_array_create(verifier->segment_count, sizeof(torus_value_t)),
    };
    torus_status_t status = TORUS_ERR_MEMORY;
    if (NULL != interpreter.sent && NULL != interpreter.memory.contents
        && TORUS_OK == torus_expressions_init(&interpreter.expressions, verifier->size)) {
        interpreter.canonical = torus_expression_canonical(&interpreter.expressions);
        status = TORUS_NONE == interpreter.canonical ? TORUS_ERR_MEMORY : run(&interpreter);
    }
    torus_expressions_destroy(&interpreter.expressions);
    free(interpreter.memory.contents);
    free(interpreter.memory.pieces);
    free(interpreter.sent);
    return status;
}
