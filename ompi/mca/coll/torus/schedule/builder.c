/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/builder.h"

#include <stdlib.h>

#include "schedule/arithmetic.h"
#include "schedule/edges.h"
#include "topology/hash.h"

/* Enough posted receives for a window's segments to find theirs waiting. */
#define STEP_DEPTH 8
#define LISTEN_DEPTH 2

/* What an MPI_Op may expect of its operands. */
#define SCRATCH_ALIGNMENT 64

/* Up to this many, insertion sorts faster than qsort(). */
#define FEW_KEYS 16

/* What sorting needs of a step, apart from it so that a pass over all stays in the cache. */
struct torus_tag {
    int32_t peer;
    unsigned kind : 3;
    unsigned digest : 29; /* of its stream: the kind, the peer and any label */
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

static int32_t doubled(torus_builder_t *builder, int32_t capacity)
{
    if (capacity > INT32_MAX / 4) {
        builder->status = TORUS_ERR_MEMORY;
        return capacity;
    }
    return 2 * capacity + 16;
}

/* Returns the array, of this capacity unless the builder has failed. */
static void *resize(torus_builder_t *builder, void *array, int32_t capacity, size_t size)
{
    if (TORUS_OK != builder->status) {
        return array;
    }
    void *resized = realloc(array, (size_t) capacity * size);
    if (NULL == resized) {
        builder->status = TORUS_ERR_MEMORY;
        return array;
    }
    return resized;
}

static bool has_label(torus_step_kind_t kind)
{
    return TORUS_RELEASE == kind || TORUS_AWAIT == kind;
}

static void grow_steps(torus_builder_t *builder)
{
    const int32_t capacity = builder->step_capacity = doubled(builder, builder->step_count);

    builder->steps = resize(builder, builder->steps, capacity, sizeof(*builder->steps));
    builder->tags = resize(builder, builder->tags, capacity, sizeof(*builder->tags));
}

/* The next step, for the caller to fill in, or NULL. */
static inline torus_step_t *new_step(torus_builder_t *builder, torus_step_kind_t kind, int32_t peer,
                                     uint64_t label)
{
    if (builder->step_count == builder->step_capacity) {
        grow_steps(builder);
    }
    if (TORUS_OK != builder->status) {
        return NULL;
    }
    const uint64_t digest = torus_hash_word(label, (uint64_t) peer << 3 | kind);

    builder->tags[builder->step_count] = (struct torus_tag){peer, kind, digest >> 35};
    return &builder->steps[builder->step_count++];
}

int32_t torus_add(torus_builder_t *builder, torus_step_t step)
{
    const uint64_t label = has_label(step.kind) ? step.label : 0;
    torus_step_t *added =
        0 == step.segments ? NULL : new_step(builder, step.kind, step.peer, label);

    if (NULL == added) {
        return TORUS_NONE;
    }
    *added = step;
    added->depth = TORUS_MIN(0 == step.depth ? STEP_DEPTH : step.depth, step.segments);
    return builder->step_count - 1;
}

/* Most steps of a large schedule are these, so they are written in place and not copied. */
static int32_t add_labelled(torus_builder_t *builder, torus_step_kind_t kind, int32_t peer,
                            uint64_t label, uint32_t times)
{
    static const torus_step_t blank;
    torus_step_t *added = 0 == times ? NULL : new_step(builder, kind, peer, label);

    if (NULL == added) {
        return TORUS_NONE;
    }
    *added = blank;
    added->kind = kind;
    added->peer = peer;
    added->label = label;
    added->segments = times;
    added->depth = TORUS_MIN(STEP_DEPTH, times);
    return builder->step_count - 1;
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
    return add_labelled(builder, TORUS_RELEASE, peer, label, times);
}

int32_t torus_await(torus_builder_t *builder, int32_t peer, uint64_t label, uint32_t times)
{
    return add_labelled(builder, TORUS_AWAIT, peer, label, times);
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
    if (builder->edge_count == builder->edge_capacity) {
        const int32_t capacity = builder->edge_capacity = doubled(builder, builder->edge_count);

        builder->edges = resize(builder, builder->edges, capacity, sizeof(*builder->edges));
        builder->owners = resize(builder, builder->owners, capacity, sizeof(*builder->owners));
    }
    if (TORUS_OK == builder->status) {
        builder->owners[builder->edge_count] = step;
        builder->edges[builder->edge_count++] = edge;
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

static void sort_keys(sort_key_t *keys, int32_t count)
{
    if (count > FEW_KEYS) {
        qsort(keys, (size_t) count, sizeof(*keys), compare_keys);
        return;
    }
    for (int32_t i = 1; i < count; ++i) {
        const sort_key_t key = keys[i];
        int32_t place = i;

        for (; place > 0 && compare_keys(&key, &keys[place - 1]) < 0; --place) {
            keys[place] = keys[place - 1];
        }
        keys[place] = key;
    }
}

/* Turns next[peer + 1] into the end of that peer's steps of one kind, in their sorted list. */
static void count_by_peer(const torus_builder_t *builder, torus_step_kind_t kind, int32_t *next)
{
    for (int32_t i = 0; i < builder->step_count; ++i) {
        if (kind == builder->tags[i].kind) {
            ++next[builder->tags[i].peer + 1];
        }
    }
    for (int32_t peer = 0; peer < builder->placement->size; ++peer) {
        next[peer + 1] += next[peer];
    }
}

/* A counting sort by peer, and then a short one for each. The caller frees the keys. */
static sort_key_t *sorted_keys(torus_builder_t *builder, torus_step_kind_t kind, int32_t *count)
{
    const int32_t peers = builder->placement->size;
    int32_t *next = TORUS_OK == builder->status ? calloc((size_t) peers + 1, sizeof(*next)) : NULL;
    sort_key_t *keys = NULL;

    *count = 0;
    if (NULL != next) {
        count_by_peer(builder, kind, next);
        keys = calloc((size_t) next[peers] + 1, sizeof(*keys));
    }
    if (NULL != keys) {
        for (int32_t i = 0; i < builder->step_count; ++i) {
            if (kind == builder->tags[i].kind) {
                const int32_t peer = builder->tags[i].peer;
                keys[next[peer]++] =
                    (sort_key_t){has_label(kind) ? builder->steps[i].label : 0, peer, i};
            }
        }
        for (int32_t peer = 0; peer < peers; *count = next[peer++]) {
            sort_keys(&keys[*count], next[peer] - *count);
        }
    } else if (TORUS_OK == builder->status) {
        builder->status = TORUS_ERR_MEMORY;
    }
    free(next);
    return keys;
}

const int32_t *torus_steps_by_peer(torus_builder_t *builder, torus_step_kind_t kind)
{
    int32_t count = 0;
    sort_key_t *keys = sorted_keys(builder, kind, &count);
    int32_t *list = torus_borrow(builder, (size_t) count + 1, sizeof(*list));

    for (int32_t i = 0; NULL != list && i <= count; ++i) {
        list[i] = i < count ? keys[i].step : TORUS_NONE;
    }
    free(keys);
    return list;
}

static bool is_same_stream(const torus_builder_t *builder, int32_t a, int32_t b)
{
    const struct torus_tag *tags = builder->tags;

    return tags[a].digest == tags[b].digest && tags[a].peer == tags[b].peer
           && tags[a].kind == tags[b].kind
           && (!has_label(tags[a].kind) || builder->steps[a].label == builder->steps[b].label);
}

/* Messages match in the order in which they start, so that order must not be left to chance. */
static void keep_order(torus_builder_t *builder)
{
    const size_t mask =
        ((size_t) 1 << torus_log2_up((int64_t) builder->step_count * 3 / 2 + 1)) - 1;
    /* A hash table of each stream's latest step, plus one. */
    int32_t *latest = calloc(mask + 1, sizeof(*latest));

    if (NULL == latest) {
        builder->status = TORUS_ERR_MEMORY;
        return;
    }
    for (int32_t i = 0; i < builder->step_count; ++i) {
        const struct torus_tag tag = builder->tags[i];
        size_t slot = tag.digest & mask;

        if (TORUS_SEND != tag.kind && TORUS_RECV != tag.kind && TORUS_RELEASE != tag.kind) {
            continue;
        }
        while (0 != latest[slot] && !is_same_stream(builder, latest[slot] - 1, i)) {
            slot = (slot + 1) & mask;
        }
        if (0 != latest[slot]) {
            torus_behind(builder, i, latest[slot] - 1);
        }
        latest[slot] = i + 1;
    }
    free(latest);
}

/* The awaits open the list of waiters, in the order given. Returns their number. */
static int32_t add_listens(torus_builder_t *builder, const int32_t *awaits)
{
    int32_t next = 0;

    while (NULL != awaits && TORUS_NONE != awaits[next]) {
        torus_step_t listen = {.kind = TORUS_LISTEN,
                               .peer = builder->tags[awaits[next]].peer,
                               .depth = LISTEN_DEPTH,
                               .waiters.first = next};
        for (; TORUS_NONE != awaits[next] && listen.peer == builder->tags[awaits[next]].peer;
             ++next) {
            listen.segments += builder->steps[awaits[next]].segments;
            ++listen.waiters.count;
        }
        torus_add(builder, listen);
    }
    return next;
}

/* The schedule takes over the builder's steps and edges, so that they are never held twice. */
static torus_schedule_t *assemble(torus_builder_t *builder, const int32_t *awaits,
                                  int32_t await_count)
{
    const size_t waiter_count = (size_t) builder->edge_count + (size_t) await_count;
    torus_schedule_t *schedule = malloc(sizeof(*schedule));
    int32_t *waiters = malloc((waiter_count + 1) * sizeof(*waiters));

    builder->steps = resize(builder, builder->steps, builder->step_count + 1, sizeof(torus_step_t));
    builder->edges = resize(builder, builder->edges, builder->edge_count + 1, sizeof(torus_edge_t));
    if (NULL == schedule || NULL == waiters || TORUS_OK != builder->status
        || !torus_index_edges(builder, waiters, await_count)) {
        free(schedule);
        free(waiters);
        return NULL;
    }
    for (int32_t i = 0; i < await_count; ++i) {
        waiters[i] = awaits[i];
    }
    *schedule = (torus_schedule_t){.steps = builder->steps,
                                   .step_count = builder->step_count,
                                   .edges = builder->edges,
                                   .edge_count = builder->edge_count,
                                   .waiters = waiters,
                                   .scratch = builder->scratch,
                                   .paced = builder->paced};
    builder->steps = NULL;
    builder->edges = NULL;
    return schedule;
}

torus_status_t torus_builder_finish(torus_builder_t *builder, torus_schedule_t **schedule)
{
    if (TORUS_OK == builder->status) {
        keep_order(builder);
    }
    const int32_t *awaits = torus_steps_by_peer(builder, TORUS_AWAIT);
    int32_t await_count = add_listens(builder, awaits);

    free(builder->tags);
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
    free(builder->owners);
    return builder->status;
}
