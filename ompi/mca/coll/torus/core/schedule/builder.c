/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/builder.h"

#include <stdlib.h>
#include <string.h>

/* Enough posted receives for a window's segments to find theirs waiting. */
#define STEP_DEPTH 8

/* What an MPI_Op may expect of its operands. */
#define SCRATCH_ALIGNMENT 64

/* A reservation is only a guess, so it must not be large enough to exhaust the address space. */
#define MAX_RESERVED (1 << 22)

struct torus_loan {
    struct torus_loan *next;
    max_align_t memory[];
};

void torus_builder_init(torus_builder_t *builder, const torus_coll_spec_t *spec, int32_t rank)
{
    memset(builder, 0, offsetof(torus_builder_t, room));
    builder->spec = spec;
    builder->placement = spec->placement;
    builder->network = torus_network_of(spec);
    builder->rank = rank;
    builder->position = spec->placement->position_of[rank];
}

/* NULL if too little is left. */
static void *take_room(torus_builder_t *builder, size_t bytes)
{
    char *memory = builder->room + builder->room_used;

    if (bytes >= TORUS_BUILDER_ROOM - builder->room_used) {
        return NULL;
    }
    builder->room_used += torus_divide_up(bytes, _Alignof(max_align_t)) * _Alignof(max_align_t);
    return memory;
}

static bool is_on_heap(const torus_builder_t *builder, const void *array)
{
    return NULL != array && (uintptr_t) array - (uintptr_t) builder->room >= TORUS_BUILDER_ROOM;
}

void *torus_borrow(torus_builder_t *builder, size_t count, size_t size)
{
    if (TORUS_OK != builder->status) {
        return NULL;
    }
    void *memory = take_room(builder, count * size);
    if (NULL != memory) {
        return memset(memory, 0, count * size);
    }
    struct torus_loan *loan = calloc(1, sizeof(*loan) + count * size);
    if (NULL == loan) {
        builder->status = TORUS_ERR_MEMORY;
        return NULL;
    }
    loan->next = builder->loans;
    builder->loans = loan;
    return loan->memory;
}

torus_place_t torus_scratch(torus_builder_t *builder, size_t length)
{
    size_t offset = torus_divide_up(builder->scratch, SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT;

    builder->scratch = offset + length;
    return (torus_place_t){TORUS_SCRATCH, 0, offset};
}

static int32_t doubled(torus_builder_t *builder, int32_t capacity)
{
    if (capacity > INT32_MAX / 4) {
        torus_builder_fail(builder, TORUS_ERR_MEMORY);
        return capacity;
    }
    return 2 * capacity + 16;
}

/*
 * Returns the array, of this capacity unless the builder has failed. It is on the heap if it has to
 * outlive the builder.
 */
static void *resize(torus_builder_t *builder, void *array, int32_t count, int32_t capacity,
                    size_t size, bool outlives)
{
    const size_t bytes = (size_t) capacity * size;
    const bool was_on_heap = is_on_heap(builder, array);

    if (TORUS_OK != builder->status) {
        return array;
    }
    void *resized = was_on_heap || outlives ? NULL : take_room(builder, bytes);
    if (NULL == resized
        && NULL == (resized = was_on_heap ? realloc(array, bytes) : malloc(bytes))) {
        builder->status = TORUS_ERR_MEMORY;
        return array;
    }
    return was_on_heap || 0 == count ? resized : memcpy(resized, array, (size_t) count * size);
}

static void resize_steps(torus_builder_t *builder, int32_t capacity, bool outlives)
{
    builder->step_capacity = capacity;
    builder->steps = resize(builder, builder->steps, builder->step_count, capacity,
                            sizeof(torus_step_t), outlives);
}

static void resize_edges(torus_builder_t *builder, int32_t capacity)
{
    const int32_t count = builder->edge_count;

    builder->edge_capacity = capacity;
    builder->edges = resize(builder, builder->edges, count, capacity, sizeof(torus_edge_t), false);
    builder->owners = resize(builder, builder->owners, count, capacity, sizeof(int32_t), false);
}

static void resize_data(torus_builder_t *builder, int32_t capacity, bool outlives)
{
    const uintptr_t before = (uintptr_t) builder->data;

    builder->data_capacity = capacity;
    builder->data = resize(builder, builder->data, builder->data_count, capacity,
                           sizeof(torus_data_t), outlives);
    if (before == (uintptr_t) builder->data) {
        return;
    }
    for (int32_t i = 0, next = 0; i < builder->step_count; ++i) {
        if (torus_has_data(builder->steps[i].kind)) {
            builder->steps[i].data = &builder->data[next++];
        }
    }
}

void torus_reserve(torus_builder_t *builder, int64_t steps, int64_t with_data, int64_t edges)
{
    if (steps > builder->step_capacity && steps <= MAX_RESERVED) {
        resize_steps(builder, (int32_t) steps, false);
    }
    if (with_data > builder->data_capacity && with_data <= MAX_RESERVED) {
        resize_data(builder, (int32_t) with_data, false);
    }
    if (edges > builder->edge_capacity && edges <= MAX_RESERVED) {
        resize_edges(builder, (int32_t) edges);
    }
}

int32_t torus_add(torus_builder_t *builder, const torus_step_t *step)
{
    if (builder->data_count == builder->data_capacity) {
        resize_data(builder, doubled(builder, builder->data_count), false);
    }
    if (builder->step_count == builder->step_capacity) {
        resize_steps(builder, doubled(builder, builder->step_count), false);
    }
    if (0 == step->segments || TORUS_OK != builder->status) {
        return TORUS_NONE;
    }
    torus_step_t *added = &builder->steps[builder->step_count];

    *added = *step;
    added->depth = TORUS_MIN(0 == step->depth ? STEP_DEPTH : step->depth, step->segments);
    if (torus_has_data(step->kind)) {
        added->data = &builder->data[builder->data_count++];
        *added->data = *step->data;
    }
    return builder->step_count++;
}

static int32_t add_cut(torus_builder_t *builder, torus_step_kind_t kind, int32_t peer,
                       torus_data_t *data)
{
    if (0 == data->length) {
        return TORUS_NONE;
    }
    data->segment = TORUS_MIN(data->segment, data->length);
    const size_t segments = torus_divide_up(data->length, data->segment);
    const torus_step_t step = {
        .kind = kind, .peer = peer, .segments = (uint32_t) segments, .data = data};

    if (segments > UINT32_MAX) {
        builder->status = TORUS_ERR_INPUT;
    }
    return torus_add(builder, &step);
}

int32_t torus_send(torus_builder_t *builder, int32_t peer, torus_place_t from, size_t length,
                   size_t segment)
{
    torus_data_t data = {
        .from = from, .length = length, .segment = segment, .phase = TORUS_NO_PHASE};
    return add_cut(builder, TORUS_SEND, peer, &data);
}

int32_t torus_recv(torus_builder_t *builder, int32_t peer, torus_place_t to, size_t length,
                   size_t segment)
{
    torus_data_t data = {.to = to, .length = length, .segment = segment};
    return add_cut(builder, TORUS_RECV, peer, &data);
}

int32_t torus_copy(torus_builder_t *builder, torus_place_t from, torus_place_t to, size_t length,
                   size_t segment)
{
    torus_data_t data = {.from = from, .to = to, .length = length, .segment = segment};
    return add_cut(builder, TORUS_COPY, TORUS_NONE, &data);
}

int32_t torus_combine(torus_builder_t *builder, torus_place_t from, torus_place_t to, size_t length,
                      size_t segment)
{
    torus_data_t data = {.from = from, .to = to, .length = length, .segment = segment};
    return add_cut(builder, TORUS_COMBINE, TORUS_NONE, &data);
}

int32_t torus_credit_send(torus_builder_t *builder, int32_t peer, uint64_t label, uint32_t times)
{
    return torus_add(builder, &(torus_step_t){TORUS_CREDIT_SEND, peer, times, .label = label});
}

int32_t torus_credit_wait(torus_builder_t *builder, int32_t peer, uint64_t label, uint32_t times)
{
    return torus_add(builder, &(torus_step_t){TORUS_CREDIT_WAIT, peer, times, .label = label});
}

void torus_set_phase(torus_builder_t *builder, int32_t send, int64_t phase)
{
    if (TORUS_NONE != send) {
        builder->steps[send].data->phase = phase;
    }
}

void torus_number_phases(torus_builder_t *builder, int64_t stride)
{
    for (int32_t i = 0, sends = 0; i < builder->step_count; ++i) {
        if (TORUS_SEND == builder->steps[i].kind) {
            builder->steps[i].data->phase = stride * sends++;
        }
    }
}

void torus_grow_edges(torus_builder_t *builder)
{
    resize_edges(builder, doubled(builder, builder->edge_count));
}

void torus_after(torus_builder_t *builder, int32_t step, int32_t earlier)
{
    uint32_t all = torus_segments(builder, earlier);
    torus_depend(builder, step, (torus_edge_t){earlier, 0, all, all, false});
}

void torus_behind(torus_builder_t *builder, int32_t step, int32_t earlier)
{
    uint32_t all = torus_segments(builder, earlier);
    torus_depend(builder, step, (torus_edge_t){earlier, 0, all, all, true});
}

void torus_follow(torus_builder_t *builder, int32_t step, int32_t earlier)
{
    uint32_t all = torus_segments(builder, earlier);
    torus_depend(builder, step, (torus_edge_t){earlier, 0, 1, all, false});
}

void torus_append(torus_builder_t *builder, int32_t *last, int32_t step)
{
    if (TORUS_NONE != step) {
        torus_after(builder, step, *last);
        *last = step;
    }
}

void torus_builder_trim(torus_builder_t *builder)
{
    resize_steps(builder, builder->step_count + 1, true);
    resize_data(builder, builder->data_count + 1, true);
}

static void free_array(const torus_builder_t *builder, void *array)
{
    if (is_on_heap(builder, array)) {
        free(array);
    }
}

void torus_builder_destroy(torus_builder_t *builder)
{
    while (NULL != builder->loans) {
        struct torus_loan *loan = builder->loans;
        builder->loans = loan->next;
        free(loan);
    }
    free_array(builder, builder->steps);
    free_array(builder, builder->data);
    free_array(builder, builder->edges);
    free_array(builder, builder->owners);
}
