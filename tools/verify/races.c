/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A segment holds its memory from its start until it is done. In one execution, each access is
 * compared with the last write, and each write with the reads since; the rest follows from those.
 */

#include "verify/cells.h"

/* A list of the segments that used a cell, latest first, back to the one that wrote it. */
typedef struct {
    int32_t segment;
    int32_t earlier;
} use_t;

typedef struct {
    torus_verifier_t *verifier;
    int32_t *writer; /* by cell: a segment */
    int32_t *latest; /* by cell: a use */
    use_t *uses;
    int32_t use_count;
    int32_t use_capacity;
} history_t;

static torus_status_t check_after(torus_verifier_t *verifier, int32_t earlier, int32_t later)
{
    if (TORUS_NONE == earlier
        || torus_verify_precedes(verifier, torus_done_event(earlier), torus_start_event(later))) {
        return TORUS_OK;
    }
    if (earlier == later) {
        return torus_verify_fault(verifier, TORUS_FAULT_RACE, "%s overlaps its own source",
                                  torus_name_segment(verifier, later).text);
    }
    return torus_verify_fault(
        verifier, TORUS_FAULT_RACE, "%s may start before %s is done with the same bytes",
        torus_name_segment(verifier, later).text, torus_name_segment(verifier, earlier).text);
}

static torus_status_t note_use(history_t *history, int32_t cell, int32_t segment, int32_t earlier)
{
    use_t *uses =
        torus_array_grow(history->uses, history->use_count, &history->use_capacity, sizeof(*uses));
    if (NULL == uses) {
        return TORUS_ERR_MEMORY;
    }
    history->uses = uses;
    uses[history->use_count] = (use_t){segment, earlier};
    history->latest[cell] = history->use_count++;
    return TORUS_OK;
}

static torus_status_t read_cell(history_t *history, int32_t cell, int32_t segment)
{
    torus_status_t status = check_after(history->verifier, history->writer[cell], segment);
    return TORUS_OK == status ? note_use(history, cell, segment, history->latest[cell]) : status;
}

static torus_status_t write_cell(history_t *history, int32_t cell, int32_t segment)
{
    for (int32_t use = history->latest[cell]; TORUS_NONE != use; use = history->uses[use].earlier) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): only note_use() makes a cell's list non-empty
        torus_status_t status = check_after(history->verifier, history->uses[use].segment, segment);
        if (TORUS_OK != status) {
            return status;
        }
    }
    history->writer[cell] = segment;
    return note_use(history, cell, segment, TORUS_NONE);
}

static torus_status_t start_segment(history_t *history, int32_t segment)
{
    const torus_verifier_t *verifier = history->verifier;
    torus_range_t read = torus_cells_of(verifier, torus_span_read(verifier, segment));
    torus_range_t written = torus_cells_of(verifier, torus_span_written(verifier, segment));
    torus_status_t status = TORUS_OK;
    for (int32_t i = 0; TORUS_OK == status && i < read.count; ++i) {
        status = read_cell(history, read.first + i, segment);
    }
    for (int32_t i = 0; TORUS_OK == status && i < written.count; ++i) {
        status = write_cell(history, written.first + i, segment);
    }
    return status;
}

static torus_status_t replay(history_t *history)
{
    const torus_order_graph_t *graph = &history->verifier->graph;
    for (int32_t cell = 0; cell < history->verifier->cell_count; ++cell) {
        history->writer[cell] = TORUS_NONE;
        history->latest[cell] = TORUS_NONE;
    }
    torus_status_t status = TORUS_OK;
    for (int32_t i = 0; TORUS_OK == status && i < graph->event_count; ++i) {
        if (!torus_event_is_done(graph->order[i])) {
            status = start_segment(history, graph->order[i] / 2);
        }
    }
    return status;
}

torus_status_t torus_verify_races(torus_verifier_t *verifier)
{
    history_t history = {.verifier = verifier};
    history.writer = torus_array_create(verifier->cell_count, sizeof(int32_t));
    history.latest = torus_array_create(verifier->cell_count, sizeof(int32_t));
    torus_status_t status =
        NULL == history.writer || NULL == history.latest ? TORUS_ERR_MEMORY : replay(&history);
    free(history.writer);
    free(history.latest);
    free(history.uses);
    return status;
}
