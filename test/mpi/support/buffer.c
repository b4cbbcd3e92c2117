/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "support/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GUARD 64
#define ALIGNMENT 16

typedef struct {
    ptrdiff_t low;
    ptrdiff_t high;
} span_t;

static const layout_t *layout_of(const buffer_t *buffer, int block)
{
    return &buffer->layouts[BLOCKS_TYPED == buffer->plan.arrangement ? block : 0];
}

static ptrdiff_t place_of(const buffer_t *buffer, int block, int index)
{
    return buffer->starts[block] + layout_place(layout_of(buffer, block), index);
}

/* How many units an element gets, given a number that it must divide. */
static int draw_element(const buffer_plan_t *plan, random_t *random, int multiple)
{
    if (plan->predefined || TYPES_ALIKE == plan->variety || one_in(random, 3)) {
        return 1;
    }
    if (0 == multiple) {
        return random_in(random, TYPES_ANY == plan->variety ? 0 : 1, 1);
    }
    return one_in(random, 5) ? multiple : common_divisor(multiple, random_in(random, 2, 12));
}

static layout_t draw_layout(const buffer_plan_t *plan, random_t *random, int units, int elements)
{
    return plan->predefined ? layout_predefined(plan->unit)
                            : layout_draw(random, plan->variety, plan->unit, units, elements);
}

/* Widens a span to hold a block. */
static span_t cover(span_t span, const layout_t *layout, ptrdiff_t start, int count)
{
    const ptrdiff_t ends[] = {start, start + (count - 1) * layout->extent};

    for (int i = 0; count > 0 && i < 2 * layout->units; ++i) {
        const ptrdiff_t low = ends[i % 2] + layout->offsets[i / 2];
        const ptrdiff_t high = low + unit_extent(layout->unit);
        span.low = low < span.low ? low : span.low;
        span.high = high > span.high ? high : span.high;
    }
    return span;
}

static void arrange_by_elements(buffer_t *buffer, random_t *random)
{
    const buffer_plan_t *plan = &buffer->plan;
    const bool scattered = BLOCKS_VARIED == plan->arrangement && !one_in(random, 3);
    const int first = scattered && TYPES_ANY == plan->variety ? random_in(random, -9, 9) : 0;
    int order[MAX_RANKS];
    int multiple = plan->grain;
    int next = first;

    for (int block = 0; block < plan->blocks; ++block) {
        multiple = common_divisor(multiple, plan->units[block]);
    }
    const int element = draw_element(plan, random, multiple);

    random_order(random, order, plan->blocks);
    for (int i = 0; i < plan->blocks; ++i) {
        const int block = scattered ? order[i] : i;
        buffer->counts[block] = count_of(plan->units[block], element);
        buffer->displacements[block] = scattered && 0 == buffer->counts[block] ? 0 : next;
        next += buffer->counts[block] + (scattered ? random_in(random, 0, 2) : 0);
    }
    buffer->layouts[0] = draw_layout(plan, random, element, next - first);
    buffer->layout_count = 1;
    for (int block = 0; block < plan->blocks; ++block) {
        buffer->starts[block] = buffer->displacements[block] * buffer->layouts[0].extent;
    }
}

static void arrange_by_bytes(buffer_t *buffer, random_t *random)
{
    const buffer_plan_t *plan = &buffer->plan;
    int order[MAX_RANKS];
    ptrdiff_t next = 0;

    random_order(random, order, plan->blocks);
    for (int i = 0; i < plan->blocks; ++i) {
        const int block = order[i];
        const int element = draw_element(plan, random, plan->units[block]);
        const int count = count_of(plan->units[block], element);

        buffer->layouts[block] = draw_layout(plan, random, element, count);
        const span_t span = cover((span_t){0, 0}, &buffer->layouts[block], 0, count);
        buffer->counts[block] = count;
        buffer->starts[block] = next - span.low;
        buffer->displacements[block] = (int) buffer->starts[block];
        next += span.high - span.low + random_in(random, 0, 2) * unit_extent(plan->unit);
    }
    buffer->layout_count = plan->blocks;
}

/* Returns the address that displacements count from. */
static unsigned char *give_memory(buffer_t *buffer)
{
    span_t span = {0, 0};

    for (int block = 0; block < buffer->plan.blocks; ++block) {
        span = cover(span, layout_of(buffer, block), buffer->starts[block], buffer->counts[block]);
    }
    const ptrdiff_t base = GUARD + (ALIGNMENT - 1 - span.low) / ALIGNMENT * ALIGNMENT;

    for (int block = 0; block < buffer->plan.blocks; ++block) {
        buffer->starts[block] += base;
    }
    buffer->size = (size_t) (base + span.high + GUARD);
    buffer->memory = allocate(buffer->size, 1);
    buffer->image = allocate(buffer->size, 1);
    return buffer->memory + base;
}

void buffer_draw(buffer_t *buffer, const buffer_plan_t *plan, random_t *random)
{
    *buffer = (buffer_t){.plan = *plan};
    if (BLOCKS_TYPED == plan->arrangement) {
        arrange_by_bytes(buffer, random);
    } else {
        arrange_by_elements(buffer, random);
    }
    buffer->address = give_memory(buffer);
    if (TYPES_ANY == plan->variety && !plan->predefined && one_in(random, 6)) {
        for (int i = 0; i < buffer->layout_count; ++i) {
            layout_anchor(&buffer->layouts[i], buffer->address);
        }
        buffer->address = MPI_BOTTOM;
    }
    for (int block = 0; block < plan->blocks; ++block) {
        buffer->types[block] = layout_of(buffer, block)->type;
    }
}

void buffer_copy(buffer_t *buffer, const buffer_t *model)
{
    *buffer = *model;
    buffer->layout_count = 0;
    buffer->memory = allocate(buffer->size, 1);
    buffer->image = allocate(buffer->size, 1);
    buffer->address = (void *) ((uintptr_t) model->address + (uintptr_t) buffer->memory
                                - (uintptr_t) model->memory);
}

void buffer_reset(buffer_t *buffer, uint64_t seed)
{
    if (0 != buffer->size) {
        memset(buffer->memory, (uint8_t) seed, buffer->size);
        memset(buffer->image, (uint8_t) seed, buffer->size);
    }
}

void buffer_put(buffer_t *buffer, int block, int index, uint64_t value)
{
    const ptrdiff_t place = place_of(buffer, block, index);

    value_store(buffer->plan.unit, buffer->memory + place, value);
    value_store(buffer->plan.unit, buffer->image + place, value);
}

void buffer_expect(buffer_t *buffer, int block, int index, uint64_t value)
{
    value_store(buffer->plan.unit, buffer->image + place_of(buffer, block, index), value);
}

uint64_t buffer_get(const buffer_t *buffer, int block, int index)
{
    return value_load(buffer->plan.unit, buffer->memory + place_of(buffer, block, index));
}

static void describe_byte(const buffer_t *buffer, ptrdiff_t byte, char *text, size_t size)
{
    for (int block = 0; block < buffer->plan.blocks; ++block) {
        for (int index = 0; index < buffer->plan.units[block]; ++index) {
            const ptrdiff_t within = byte - place_of(buffer, block, index);
            if (0 <= within && within < unit_extent(buffer->plan.unit)) {
                snprintf(text, size, "byte %td of unit %d of %d in block %d", within, index,
                         buffer->plan.units[block], block);
                return;
            }
        }
    }
    snprintf(text, size, "byte %td of %zu, in a gap or guard,", byte, buffer->size);
}

bool buffer_matches(const buffer_t *buffer, char *text, size_t size)
{
    char where[96];
    ptrdiff_t byte = 0;

    if (0 == buffer->size || 0 == memcmp(buffer->memory, buffer->image, buffer->size)) {
        return true;
    }
    while (buffer->memory[byte] == buffer->image[byte]) {
        ++byte;
    }
    describe_byte(buffer, byte, where, sizeof(where));
    snprintf(text, size, "%s is 0x%02x, not 0x%02x", where, buffer->memory[byte],
             buffer->image[byte]);
    return false;
}

void buffer_free_types(buffer_t *buffer)
{
    for (int i = 0; i < buffer->layout_count; ++i) {
        layout_free_type(&buffer->layouts[i]);
    }
}

void buffer_free(buffer_t *buffer)
{
    for (int i = 0; i < buffer->layout_count; ++i) {
        layout_free(&buffer->layouts[i]);
    }
    free(buffer->memory);
    free(buffer->image);
}
