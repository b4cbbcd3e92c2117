/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "verify/cells.h"

#include "verify/contract.h"

/* Stands for the scratch memory among a rank's output blocks. */
#define SCRATCH_BLOCK (-1)

typedef struct torus_cut {
    int32_t rank;
    int32_t block;
    size_t offset;
} cut_t;

static torus_cell_span_t span_of(const torus_verifier_t *verifier, int32_t segment,
                                 torus_place_t place)
{
    const torus_stream_t *stream = torus_stream_of(verifier, segment);
    place.offset += torus_segment_offset(stream->step, torus_index_of(verifier, segment));
    return (torus_cell_span_t){stream->rank, place, torus_length_of(verifier, segment)};
}

torus_cell_span_t torus_span_read(const torus_verifier_t *verifier, int32_t segment)
{
    const torus_step_t *step = torus_stream_of(verifier, segment)->step;
    return torus_step_reads(step) ? span_of(verifier, segment, step->data->from)
                                  : (torus_cell_span_t){0};
}

torus_cell_span_t torus_span_written(const torus_verifier_t *verifier, int32_t segment)
{
    const torus_step_t *step = torus_stream_of(verifier, segment)->step;
    return torus_step_writes(step) ? span_of(verifier, segment, step->data->to)
                                   : (torus_cell_span_t){0};
}

torus_cell_span_t torus_span_output(const torus_verifier_t *verifier, int32_t rank, int32_t block)
{
    size_t size = torus_contract_size(verifier->spec, rank, TORUS_OUTPUT, block);
    return (torus_cell_span_t){rank, {TORUS_OUTPUT, block, 0}, size};
}

static bool has_cells(torus_cell_span_t span)
{
    return span.length > 0 && TORUS_INPUT != span.place.buffer;
}

static cut_t cut_at(torus_cell_span_t span, size_t offset)
{
    int32_t block = TORUS_SCRATCH == span.place.buffer ? SCRATCH_BLOCK : span.place.block;
    return (cut_t){span.rank, block, span.place.offset + offset};
}

static int compare_cuts(const void *left, const void *right)
{
    const cut_t *a = left;
    const cut_t *b = right;
    if (a->rank != b->rank) {
        return torus_compare(a->rank, b->rank);
    }
    return a->block != b->block ? torus_compare(a->block, b->block)
                                : torus_compare((int64_t) a->offset, (int64_t) b->offset);
}

/* Returns the new count. With NULL for `cuts`, it only counts. */
static size_t cut_around(cut_t *cuts, size_t count, torus_cell_span_t span)
{
    if (!has_cells(span)) {
        return count;
    }
    if (NULL != cuts) {
        cuts[count] = cut_at(span, 0);
        cuts[count + 1] = cut_at(span, span.length);
    }
    return count + 2;
}

static size_t list_cuts(const torus_verifier_t *verifier, cut_t *cuts)
{
    size_t count = 0;
    for (int32_t segment = 0; segment < verifier->segment_count; ++segment) {
        count = cut_around(cuts, count, torus_span_read(verifier, segment));
        count = cut_around(cuts, count, torus_span_written(verifier, segment));
    }
    for (int32_t rank = 0; rank < verifier->size; ++rank) {
        int32_t blocks = torus_contract_blocks(verifier->spec, rank, TORUS_OUTPUT);
        for (int32_t block = 0; block < blocks; ++block) {
            count = cut_around(cuts, count, torus_span_output(verifier, rank, block));
        }
    }
    return count;
}

torus_status_t torus_verify_cells(torus_verifier_t *verifier)
{
    size_t count = list_cuts(verifier, NULL);
    cut_t *cuts = count > INT32_MAX ? NULL : torus_array_create(count, sizeof(*cuts));
    verifier->cuts = cuts;
    if (NULL == cuts) {
        return TORUS_ERR_MEMORY;
    }
    list_cuts(verifier, cuts);
    qsort(cuts, count, sizeof(*cuts), compare_cuts);
    for (size_t i = 0; i < count; ++i) {
        if (0 == i || 0 != compare_cuts(&cuts[i], &cuts[verifier->cell_count - 1])) {
            cuts[verifier->cell_count++] = cuts[i];
        }
    }
    return TORUS_OK;
}

torus_range_t torus_cells_of(const torus_verifier_t *verifier, torus_cell_span_t span)
{
    if (!has_cells(span)) {
        return (torus_range_t){0, 0};
    }
    const cut_t key = cut_at(span, 0);
    const cut_t *first =
        bsearch(&key, verifier->cuts, verifier->cell_count, sizeof(key), compare_cuts);
    int32_t count = 1;
    while (first[count].offset < key.offset + span.length) {
        ++count;
    }
    return (torus_range_t){(int32_t) (first - verifier->cuts), count};
}

size_t torus_cell_length(const torus_verifier_t *verifier, int32_t cell)
{
    return verifier->cuts[cell + 1].offset - verifier->cuts[cell].offset;
}
