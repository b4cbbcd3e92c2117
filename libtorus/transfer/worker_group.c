/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "transfer/worker_group.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/arithmetic.h"

/* Waking a thread takes about as long as copying this. */
#define MIN_SHARE_BYTES ((size_t) 64 << 10)

struct torus_worker_group {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    pthread_cond_t has_finished;
    const torus_move_t *move;
    int64_t next; /* slab that no one has taken */
    int64_t end;
    int64_t share;
    int busy;
    bool must_stop;
    int helper_count;
    pthread_t helpers[];
};

/* With the lock held. Shares are not assigned, so nobody waits for a thread that wakes late. */
static void take_shares(torus_worker_group_t *group)
{
    while (group->next < group->end) {
        const int64_t first = group->next;
        const int64_t end = group->next = TORUS_MIN(first + group->share, group->end);

        ++group->busy;
        pthread_mutex_unlock(&group->lock);
        torus_move_slabs(group->move, first, end);
        pthread_mutex_lock(&group->lock);
        --group->busy;
    }
}

static void *help(void *argument)
{
    torus_worker_group_t *group = argument;

    pthread_mutex_lock(&group->lock);
    while (!group->must_stop) {
        pthread_cond_wait(&group->has_work, &group->lock);
        take_shares(group);
        pthread_cond_signal(&group->has_finished);
    }
    pthread_mutex_unlock(&group->lock);
    return NULL;
}

torus_worker_group_t *torus_worker_group_create(int threads)
{
    torus_worker_group_t *group = calloc(1, sizeof(*group) + (size_t) threads * sizeof(pthread_t));

    if (NULL == group) {
        return NULL;
    }
    pthread_mutex_init(&group->lock, NULL);
    pthread_cond_init(&group->has_work, NULL);
    pthread_cond_init(&group->has_finished, NULL);
    for (; group->helper_count < threads - 1; ++group->helper_count) {
        if (0 != pthread_create(&group->helpers[group->helper_count], NULL, help, group)) {
            torus_worker_group_free(group);
            return NULL;
        }
    }
    return group;
}

void torus_worker_group_move(torus_worker_group_t *group, const torus_move_t *move, int64_t first,
                             int64_t end)
{
    const size_t even = torus_divide_up((size_t) (end - first), (size_t) group->helper_count + 1);
    const size_t least = torus_divide_up(MIN_SHARE_BYTES, move->portion->slab_bytes);
    size_t share = TORUS_MAX(even, least);

    if (share > TORUS_SLAB_BATCH) {
        share = torus_divide_up(share, TORUS_SLAB_BATCH) * TORUS_SLAB_BATCH;
    }
    if (first + (int64_t) share >= end) {
        torus_move_slabs(move, first, end);
        return;
    }
    pthread_mutex_lock(&group->lock);
    group->move = move;
    group->next = first;
    group->end = end;
    group->share = (int64_t) share;
    pthread_cond_broadcast(&group->has_work);
    take_shares(group);
    while (0 != group->busy) {
        pthread_cond_wait(&group->has_finished, &group->lock);
    }
    pthread_mutex_unlock(&group->lock);
}

void torus_worker_group_free(torus_worker_group_t *group)
{
    if (NULL == group) {
        return;
    }
    pthread_mutex_lock(&group->lock);
    group->must_stop = true;
    pthread_cond_broadcast(&group->has_work);
    pthread_mutex_unlock(&group->lock);
    for (int i = 0; i < group->helper_count; ++i) {
        pthread_join(group->helpers[i], NULL);
    }
    pthread_cond_destroy(&group->has_finished);
    pthread_cond_destroy(&group->has_work);
    pthread_mutex_destroy(&group->lock);
    free(group);
}
