/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "schedule/streams.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/hash.h"

#define LISTEN_DEPTH 2

/* Up to this many, insertion sorts faster than qsort(). */
#define FEW_KEYS 32

/* What is needed of a step once it is sorted, so that the steps are only ever read in order. */
typedef struct {
    uint64_t label;
    int32_t step;
    uint32_t segments;
} sort_key_t;

typedef struct {
    sort_key_t *keys;
    int32_t count;
    int32_t *ends; /* by peer */
} sorting_t;

static uint64_t label_of(const torus_step_t *step)
{
    return torus_has_data(step->kind) ? 0 : step->label;
}

static int compare_keys(const void *left, const void *right)
{
    const sort_key_t *a = left;
    const sort_key_t *b = right;

    if (a->label != b->label) {
        return a->label < b->label ? -1 : 1;
    }
    return a->step - b->step;
}

/* The keys come in the order of their steps. */
static void sort_keys(sort_key_t *keys, int32_t count)
{
    if (count > FEW_KEYS) {
        qsort(keys, (size_t) count, sizeof(*keys), compare_keys);
        return;
    }
    for (int32_t i = 1; i < count; ++i) {
        const sort_key_t key = keys[i];
        int32_t place = i;

        for (; place > 0 && key.label < keys[place - 1].label; --place) {
            keys[place] = keys[place - 1];
        }
        keys[place] = key;
    }
}

/* Makes starts[peer] the place of that peer's first step of one kind. Returns their number. */
static int32_t count_by_peer(const torus_builder_t *builder, torus_step_kind_t kind,
                             int32_t *starts)
{
    int32_t total = 0;

    for (int32_t i = 0; i < builder->step_count; ++i) {
        if (kind == builder->steps[i].kind) {
            ++starts[builder->steps[i].peer];
        }
    }
    for (int32_t peer = 0; peer < builder->placement->size; ++peer) {
        total += starts[peer];
        starts[peer] = total - starts[peer];
    }
    return total;
}

/* A counting sort by peer, and then a short one for each. Without memory, keys is NULL. */
static sorting_t sort_by_peer(const torus_builder_t *builder, torus_step_kind_t kind)
{
    const int32_t peers = builder->placement->size;
    sorting_t sorting = {.ends = calloc((size_t) peers, sizeof(int32_t))};

    if (NULL != sorting.ends) {
        sorting.count = count_by_peer(builder, kind, sorting.ends);
        sorting.keys = calloc((size_t) sorting.count + 1, sizeof(sort_key_t));
    }
    if (NULL == sorting.keys) {
        return sorting;
    }
    for (int32_t i = 0; i < builder->step_count; ++i) {
        const torus_step_t *step = &builder->steps[i];

        if (kind == step->kind) {
            sorting.keys[sorting.ends[step->peer]++] =
                (sort_key_t){label_of(step), i, step->segments};
        }
    }
    for (int32_t peer = 0, first = 0; peer < peers; first = sorting.ends[peer++]) {
        sort_keys(&sorting.keys[first], sorting.ends[peer] - first);
    }
    return sorting;
}

const int32_t *torus_steps_by_peer(torus_builder_t *builder, torus_step_kind_t kind)
{
    const sorting_t sorting = sort_by_peer(builder, kind);
    int32_t *list = NULL;

    if (NULL != sorting.keys) {
        list = torus_borrow(builder, (size_t) sorting.count + 1, sizeof(*list));
    } else {
        torus_builder_fail(builder, TORUS_ERR_MEMORY);
    }
    for (int32_t i = 0; NULL != list && i <= sorting.count; ++i) {
        list[i] = i < sorting.count ? sorting.keys[i].step : TORUS_NONE;
    }
    free(sorting.keys);
    free(sorting.ends);
    return list;
}

int32_t *torus_add_credit_recvs(torus_builder_t *builder, int32_t *await_count)
{
    const sorting_t awaits = sort_by_peer(builder, TORUS_CREDIT_WAIT);
    const size_t room = (size_t) awaits.count + (size_t) builder->edge_count + 1;
    int32_t *waiters = NULL == awaits.keys ? NULL : malloc(room * sizeof(*waiters));

    for (int32_t peer = 0, next = 0; NULL != waiters && next < awaits.count; ++peer) {
        torus_step_t listen = {.kind = TORUS_CREDIT_RECV,
                               .peer = peer,
                               .depth = LISTEN_DEPTH,
                               .waiters = {next, awaits.ends[peer] - next}};

        for (; next < awaits.ends[peer]; ++next) {
            waiters[next] = awaits.keys[next].step;
            listen.segments += awaits.keys[next].segments;
        }
        torus_add(builder, &listen);
    }
    *await_count = awaits.count;
    free(awaits.keys);
    free(awaits.ends);
    return waiters;
}

/*
 * The latest step of each stream, or TORUS_NONE. Releases are in a hash table, where an entry's
 * spare bits hold some of the hash, so that a collision seldom has to fetch the step.
 */
typedef struct {
    int32_t *data; /* two for each peer */
    int32_t *releases;
    uint32_t slot_mask;
    int32_t step_mask;
} latest_t;

static uint32_t mask_for(int64_t count)
{
    return (uint32_t) ((UINT64_C(1) << torus_log2_up(count)) - 1);
}

/* These make a step the latest of its stream, and return the one that was. */
static int32_t replace_data(const latest_t *latest, const torus_step_t *steps, int32_t index)
{
    int32_t *entry = &latest->data[2 * steps[index].peer + (TORUS_SEND == steps[index].kind)];
    const int32_t earlier = *entry;

    *entry = index;
    return earlier;
}

static int32_t replace_release(const latest_t *latest, const torus_step_t *steps, int32_t index)
{
    const torus_step_t *step = &steps[index];
    const uint64_t hash = torus_hash_word(step->label, (uint64_t) step->peer);
    const int32_t mark = (int32_t) (hash & INT32_MAX) & ~latest->step_mask;

    for (uint32_t slot = (uint32_t) (hash >> 32);; ++slot) {
        int32_t *entry = &latest->releases[slot & latest->slot_mask];
        const int32_t earlier = TORUS_NONE == *entry ? TORUS_NONE : *entry & latest->step_mask;

        if (TORUS_NONE == earlier
            || (mark == (*entry & ~latest->step_mask) && step->peer == steps[earlier].peer
                && step->label == steps[earlier].label)) {
            *entry = mark | index;
            return earlier;
        }
    }
}

void torus_keep_order(torus_builder_t *builder)
{
    const size_t streams = 2 * (size_t) builder->placement->size;
    latest_t latest = {.slot_mask = mask_for((int64_t) builder->release_count * 3 / 2 + 1),
                       .step_mask = (int32_t) mask_for(builder->step_count)};
    const size_t entries = streams + latest.slot_mask + 1;

    latest.data = malloc(entries * sizeof(int32_t));
    if (NULL == latest.data) {
        builder->status = TORUS_ERR_MEMORY;
        return;
    }
    latest.releases = &latest.data[streams];
    for (size_t i = 0; i < entries; ++i) {
        latest.data[i] = TORUS_NONE;
    }
    for (int32_t i = 0; i < builder->step_count; ++i) {
        const torus_step_kind_t kind = builder->steps[i].kind;
        int32_t earlier = TORUS_NONE;

        if (TORUS_CREDIT_SEND == kind) {
            earlier = replace_release(&latest, builder->steps, i);
        } else if (TORUS_SEND == kind || TORUS_RECV == kind) {
            earlier = replace_data(&latest, builder->steps, i);
        }
        if (TORUS_NONE != earlier) {
            torus_behind(builder, i, earlier);
        }
    }
    free(latest.data);
}
