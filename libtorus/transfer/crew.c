/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "transfer/crew.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/arithmetic.h"

/* Waking a thread takes about as long as copying this. */
#define MIN_SHARE_BYTES ((size_t) 64 << 10)

struct torus_crew {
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

/* With the lock held. A helper that wakes late finds that the others have done its share. */
static void take_shares(torus_worker_group_t *crew)
{
    while (crew->next < crew->end) {
        const int64_t first = crew->next;
        const int64_t end = crew->next = TORUS_MIN(first + crew->share, crew->end);

        ++crew->busy;
        pthread_mutex_unlock(&crew->lock);
        torus_move_slabs(crew->move, first, end);
        pthread_mutex_lock(&crew->lock);
        --crew->busy;
    }
}

static void *help(void *argument)
{
    torus_worker_group_t *crew = argument;

    pthread_mutex_lock(&crew->lock);
    while (!crew->must_stop) {
        pthread_cond_wait(&crew->has_work, &crew->lock);
        take_shares(crew);
        pthread_cond_signal(&crew->has_finished);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

torus_worker_group_t *torus_crew_create(int threads)
{
    torus_worker_group_t *crew = calloc(1, sizeof(*crew) + (size_t) threads * sizeof(pthread_t));

    if (NULL == crew) {
        return NULL;
    }
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_work, NULL);
    pthread_cond_init(&crew->has_finished, NULL);
    for (; crew->helper_count < threads - 1; ++crew->helper_count) {
        if (0 != pthread_create(&crew->helpers[crew->helper_count], NULL, help, crew)) {
            torus_crew_free(crew);
            return NULL;
        }
    }
    return crew;
}

void torus_crew_move(torus_worker_group_t *crew, const torus_move_t *move, int64_t first,
                     int64_t end)
{
    const size_t even = torus_divide_up((size_t) (end - first), (size_t) crew->helper_count + 1);
    const size_t least = torus_divide_up(MIN_SHARE_BYTES, move->portion->slab_bytes);
    size_t share = TORUS_MAX(even, least);

    if (share > TORUS_SLAB_BUNDLE) {
        share = torus_divide_up(share, TORUS_SLAB_BUNDLE) * TORUS_SLAB_BUNDLE;
    }
    if (first + (int64_t) share >= end) {
        torus_move_slabs(move, first, end);
        return;
    }
    pthread_mutex_lock(&crew->lock);
    crew->move = move;
    crew->next = first;
    crew->end = end;
    crew->share = (int64_t) share;
    pthread_cond_broadcast(&crew->has_work);
    take_shares(crew);
    while (0 != crew->busy) {
        pthread_cond_wait(&crew->has_finished, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
}

void torus_crew_free(torus_worker_group_t *crew)
{
    if (NULL == crew) {
        return;
    }
    pthread_mutex_lock(&crew->lock);
    crew->must_stop = true;
    pthread_cond_broadcast(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < crew->helper_count; ++i) {
        pthread_join(crew->helpers[i], NULL);
    }
    pthread_cond_destroy(&crew->has_finished);
    pthread_cond_destroy(&crew->has_work);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}
