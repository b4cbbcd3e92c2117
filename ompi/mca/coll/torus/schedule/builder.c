/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/builder.h"

#include <stdlib.h>

#include "schedule/arithmetic.h"

/* Enough posted receives for a window's segments to find theirs waiting. */
#define STEP_DEPTH 8
#define LISTEN_DEPTH 2

/* What an MPI_Op may expect of its operands. */
#define SCRATCH_ALIGNMENT 64

struct torus_draft_edge {
    int32_t owner;
    torus_edge_t edge;
};

struct torus_loan {
    struct torus_loan *next;
    max_align_t memory[];
};

void torus_builder_init(torus_builder_t *builder, const torus_task_t *task, int32_t rank)
{
    *builder = (torus_builder_t){.task = task,
                                 .placement = task->placement,
                                 .network = torus_network_of(task),
                                 .rank = rank,
                                 .position = task->placement->position_of[rank]};
}

void *torus_borrow(torus_builder_t *builder, size_t count, size_t size)
{
    struct torus_loan *loan = NULL;

    if (TORUS_OK == builder->status) {
        loan = calloc(1, sizeof(*loan) + count * size);
    }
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

/* Returns the array, with room for one more unless the builder has failed. */
static void *grow(torus_builder_t *builder, void *array, int32_t count, int32_t *capacity,
                  size_t size)
{
    if (count < *capacity || TORUS_OK != builder->status) {
        return array;
    }
    void *grown = count > INT32_MAX / 4 ? NULL : realloc(array, (2 * (size_t) count + 16) * size);
    if (NULL == grown) {
        builder->status = TORUS_ERR_MEMORY;
        return array;
    }
    *capacity = 2 * count + 16;
    return grown;
}

int32_t torus_add(torus_builder_t *builder, torus_step_t step)
{
    if (0 == step.segments) {
        return TORUS_NONE;
    }
    builder->steps =
        grow(builder, builder->steps, builder->step_count, &builder->step_capacity, sizeof(step));
    if (TORUS_OK != builder->status) {
        return TORUS_NONE;
    }
    if (0 == step.depth) {
        step.depth = STEP_DEPTH;
    }
    step.depth = TORUS_MIN(step.depth, step.segments);
    builder->steps[builder->step_count] = step;
    return builder->step_count++;
}

static int32_t add_cut(torus_builder_t *builder, torus_step_t step, size_t length, size_t segment)
{
    if (0 == length) {
        return TORUS_NONE;
    }
    step.length = length;
    step.segment = TORUS_MIN(segment, length);
    size_t segments = torus_divide_up(length, step.segment);
    if (segments > UINT32_MAX) {
        builder->status = TORUS_ERR_INPUT;
    }
    step.segments = (uint32_t) segments;
    return torus_add(builder, step);
}

int32_t torus_send(torus_builder_t *builder, int32_t peer, torus_place_t from, size_t length,
                   size_t segment)
{
    torus_step_t step = {.kind = TORUS_SEND, .peer = peer, .from = from, .phase = TORUS_NO_PHASE};
    return add_cut(builder, step, length, segment);
}

int32_t torus_recv(torus_builder_t *builder, int32_t peer, torus_place_t to, size_t length,
                   size_t segment)
{
    torus_step_t step = {.kind = TORUS_RECV, .peer = peer, .to = to};
    return add_cut(builder, step, length, segment);
}

int32_t torus_copy(torus_builder_t *builder, torus_place_t from, torus_place_t to, size_t length,
                   size_t segment)
{
    torus_step_t step = {.kind = TORUS_COPY, .peer = TORUS_NONE, .from = from, .to = to};
    return add_cut(builder, step, length, segment);
}

int32_t torus_combine(torus_builder_t *builder, torus_place_t from, torus_place_t to, size_t length,
                      size_t segment)
{
    torus_step_t step = {.kind = TORUS_COMBINE, .peer = TORUS_NONE, .from = from, .to = to};
    return add_cut(builder, step, length, segment);
}

int32_t torus_release(torus_builder_t *builder, int32_t peer, uint64_t label, uint32_t times)
{
    torus_step_t step = {.kind = TORUS_RELEASE, .peer = peer, .label = label, .segments = times};
    return torus_add(builder, step);
}

int32_t torus_await(torus_builder_t *builder, int32_t peer, uint64_t label, uint32_t times)
{
    torus_step_t step = {.kind = TORUS_AWAIT, .peer = peer, .label = label, .segments = times};
    return torus_add(builder, step);
}

void torus_set_phase(torus_builder_t *builder, int32_t send, int64_t phase)
{
    if (TORUS_NONE != send) {
        builder->steps[send].phase = phase;
    }
}

void torus_number_phases(torus_builder_t *builder, int64_t stride)
{
    for (int32_t i = 0, sends = 0; i < builder->step_count; ++i) {
        if (TORUS_SEND == builder->steps[i].kind) {
            builder->steps[i].phase = stride * sends++;
        }
    }
}

void torus_depend(torus_builder_t *builder, int32_t step, torus_edge_t edge)
{
    if (TORUS_NONE == edge.step || edge.first >= torus_segments(builder, step)) {
        return;
    }
    builder->edges = grow(builder, builder->edges, builder->edge_count, &builder->edge_capacity,
                          sizeof(*builder->edges));
    if (TORUS_OK == builder->status) {
        builder->edges[builder->edge_count++] = (struct torus_draft_edge){step, edge};
    }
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

typedef struct {
    uint64_t label;
    int32_t peer;
    int32_t step;
} sort_key_t;

static uint64_t label_of(const torus_step_t *step)
{
    return TORUS_RELEASE == step->kind || TORUS_AWAIT == step->kind ? step->label : 0;
}

static int compare_keys(const void *left, const void *right)
{
    const sort_key_t *a = left;
    const sort_key_t *b = right;

    if (a->peer != b->peer) {
        return a->peer - b->peer;
    }
    if (a->label != b->label) {
        return a->label < b->label ? -1 : 1;
    }
    return a->step - b->step;
}

const int32_t *torus_steps_by_peer(torus_builder_t *builder, torus_step_kind_t kind)
{
    size_t count = 0;

    for (int32_t i = 0; i < builder->step_count; ++i) {
        count += kind == builder->steps[i].kind;
    }
    sort_key_t *keys = torus_borrow(builder, count, sizeof(*keys));
    int32_t *list = torus_borrow(builder, count + 1, sizeof(*list));
    if (NULL == keys || NULL == list) {
        return NULL;
    }
    for (int32_t i = 0, n = 0; i < builder->step_count; ++i) {
        if (kind == builder->steps[i].kind) {
            keys[n++] = (sort_key_t){label_of(&builder->steps[i]), builder->steps[i].peer, i};
        }
    }
    qsort(keys, count, sizeof(*keys), compare_keys);
    for (size_t i = 0; i < count; ++i) {
        list[i] = keys[i].step;
    }
    list[count] = TORUS_NONE;
    return list;
}

/* Messages match in the order in which they start, so that order must not be left to chance. */
static void keep_order(torus_builder_t *builder, torus_step_kind_t kind)
{
    const int32_t *list = torus_steps_by_peer(builder, kind);

    for (; NULL != list && TORUS_NONE != list[0] && TORUS_NONE != list[1]; ++list) {
        const torus_step_t *earlier = &builder->steps[list[0]];
        const torus_step_t *later = &builder->steps[list[1]];
        if (earlier->peer == later->peer && label_of(earlier) == label_of(later)) {
            torus_behind(builder, list[1], list[0]);
        }
    }
}

/* The awaits open the list of waiters, in the order given. Returns their number. */
static int32_t add_listens(torus_builder_t *builder, const int32_t *awaits)
{
    int32_t next = 0;

    while (NULL != awaits && TORUS_NONE != awaits[next]) {
        torus_step_t listen = {.kind = TORUS_LISTEN,
                               .peer = builder->steps[awaits[next]].peer,
                               .depth = LISTEN_DEPTH,
                               .waiters.first = next};
        for (; TORUS_NONE != awaits[next] && listen.peer == builder->steps[awaits[next]].peer;
             ++next) {
            listen.segments += builder->steps[awaits[next]].segments;
            ++listen.waiters.count;
        }
        torus_add(builder, listen);
    }
    return next;
}

/* A counting sort of the edges by the step that has them, and by the step that they wait for. */
static void index_edges(const torus_builder_t *builder, torus_schedule_t *schedule,
                        int32_t next_waiter)
{
    torus_step_t *steps = schedule->steps;
    int32_t next_edge = 0;

    for (int32_t i = 0; i < builder->edge_count; ++i) {
        ++steps[builder->edges[i].owner].edges.count;
        ++steps[builder->edges[i].edge.step].waiters.count;
    }
    for (torus_step_t *step = steps; step < steps + schedule->step_count; ++step) {
        if (TORUS_LISTEN != step->kind) {
            step->edges.first = next_edge;
            step->waiters.first = next_waiter;
            next_edge += step->edges.count;
            next_waiter += step->waiters.count;
            step->edges.count = step->waiters.count = 0;
        }
    }
    for (int32_t i = 0; i < builder->edge_count; ++i) {
        const struct torus_draft_edge *draft = &builder->edges[i];
        torus_range_t *edges = &steps[draft->owner].edges;
        torus_range_t *waiters = &steps[draft->edge.step].waiters;

        schedule->edges[edges->first + edges->count++] = draft->edge;
        schedule->waiters[waiters->first + waiters->count++] = draft->owner;
    }
}

static torus_schedule_t *assemble(torus_builder_t *builder, const int32_t *awaits,
                                  int32_t await_count)
{
    size_t edges = (size_t) builder->edge_count;
    torus_schedule_t *schedule = calloc(1, sizeof(*schedule));

    if (NULL == schedule) {
        return NULL;
    }
    schedule->steps = calloc((size_t) builder->step_count + 1, sizeof(*schedule->steps));
    schedule->edges = malloc((edges + 1) * sizeof(*schedule->edges));
    schedule->waiters = malloc((edges + (size_t) await_count + 1) * sizeof(*schedule->waiters));
    if (NULL == schedule->steps || NULL == schedule->edges || NULL == schedule->waiters) {
        torus_schedule_free(schedule);
        return NULL;
    }
    schedule->step_count = builder->step_count;
    schedule->edge_count = builder->edge_count;
    schedule->scratch = builder->scratch;
    schedule->paced = builder->paced;
    for (int32_t i = 0; i < builder->step_count; ++i) {
        schedule->steps[i] = builder->steps[i];
    }
    for (int32_t i = 0; i < await_count; ++i) {
        schedule->waiters[i] = awaits[i];
    }
    index_edges(builder, schedule, await_count);
    return schedule;
}

torus_status_t torus_builder_finish(torus_builder_t *builder, torus_schedule_t **schedule)
{
    keep_order(builder, TORUS_SEND);
    keep_order(builder, TORUS_RECV);
    keep_order(builder, TORUS_RELEASE);
    const int32_t *awaits = torus_steps_by_peer(builder, TORUS_AWAIT);
    int32_t await_count = add_listens(builder, awaits);

    *schedule = NULL;
    if (TORUS_OK == builder->status) {
        *schedule = assemble(builder, awaits, await_count);
        builder->status = NULL == *schedule ? TORUS_ERR_MEMORY : TORUS_OK;
    }
    while (NULL != builder->loans) {
        struct torus_loan *loan = builder->loans;
        builder->loans = loan->next;
        free(loan);
    }
    free(builder->steps);
    free(builder->edges);
    return builder->status;
}
