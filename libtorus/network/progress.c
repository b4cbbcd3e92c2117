/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "network/progress.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "errors.h"

#define SLEEP_NANOSECONDS 50000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int queuing; /* threads that wait for the lock */
static torus_progress_item_t *items;

static struct {
    pthread_mutex_t holders_lock; /* taken before `lock` */
    int holders;
    pthread_t thread;
    pthread_cond_t wake;
    bool must_stop;
} background = {.holders_lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};

void torus_lock(void)
{
    atomic_fetch_add_explicit(&queuing, 1, memory_order_relaxed);
    pthread_mutex_lock(&lock);
    atomic_fetch_sub_explicit(&queuing, 1, memory_order_relaxed);
}

void torus_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void torus_progress_item_activate(torus_progress_item_t *item)
{
    item->is_active = true;
    if (!item->is_listed) {
        item->is_listed = true;
        item->next = items;
        items = item;
        pthread_cond_signal(&background.wake);
    }
}

static bool step_all(void)
{
    bool has_worked = false;

    for (torus_progress_item_t **link = &items; NULL != *link;) {
        torus_progress_item_t *item = *link;

        has_worked |= item->step(item);
        item->is_listed = item->is_active;
        if (item->is_active) {
            link = &item->next;
        } else {
            *link = item->next;
        }
    }
    return has_worked;
}

void torus_progress(void)
{
    torus_lock();
    step_all();
    torus_unlock();
}

void torus_progress_item_finish(const torus_progress_item_t *item)
{
    for (bool is_active = true; is_active;) {
        torus_lock();
        if (item->is_active) {
            step_all();
        }
        is_active = item->is_active;
        torus_unlock();
    }
}

/* It yields the lock to a waiting caller, whose test would otherwise wait for all local work. */
static void *run_in_background(void *unused)
{
    torus_lock();
    while (!background.must_stop) {
        if (NULL == items) {
            pthread_cond_wait(&background.wake, &lock);
        } else if (!step_all() || 0 != atomic_load_explicit(&queuing, memory_order_relaxed)) {
            torus_unlock();
            nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
            torus_lock();
        }
    }
    background.must_stop = false;
    torus_unlock();
    return unused;
}

torus_code_t torus_background_hold(void)
{
    int level = MPI_THREAD_SINGLE;

    MPI_Query_thread(&level);
    if (MPI_THREAD_MULTIPLE != level) {
        return TORUS_RAISE(TORUS_E_ARGUMENT, "background needs MPI_THREAD_MULTIPLE");
    }
    pthread_mutex_lock(&background.holders_lock);
    const bool runs = 0 != background.holders
                      || 0 == pthread_create(&background.thread, NULL, run_in_background, NULL);
    background.holders += runs;
    pthread_mutex_unlock(&background.holders_lock);
    return runs ? TORUS_SUCCESS : TORUS_RAISE(TORUS_E_MEMORY, "cannot start a thread");
}

void torus_background_drop(void)
{
    pthread_mutex_lock(&background.holders_lock);
    if (0 == --background.holders) {
        torus_lock();
        background.must_stop = true;
        pthread_cond_signal(&background.wake);
        torus_unlock();
        pthread_join(background.thread, NULL);
    }
    pthread_mutex_unlock(&background.holders_lock);
}
