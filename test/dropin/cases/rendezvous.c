/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Small exchanges, for a job whose eager limit is set so low that their sends wait for the
 * receivers. Over a distant link, both ends give up their flat plans with messages under way.
 */

#include <time.h>

#include "cases/tables.h"

/* Longer than the link takes. */
#define NOTICE_NANOSECONDS 50000000L
#define SECOND 1000000000L

/* A barrier would let the ranks go a link's delay apart. The hosts of a lab share their clock. */
static void start_together(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t start = time.tv_sec * SECOND + time.tv_nsec + NOTICE_NANOSECONDS;

    MPI_Allreduce(MPI_IN_PLACE, &start, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    time = (struct timespec){start / SECOND, start % SECOND};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static void run_repeats(const cell_t *cell)
{
    move_t move = move_of(cell);

    move_open(&move);
    for (int call = 0; call < cell->calls; ++call) {
        start_together();
        move_check(&move, move_run(&move));
    }
    move_close(&move);
}

static bool may_run_flat(const cell_t *cell)
{
    return BLOCKING == cell->form && ALLGATHERV != cell->kind;
}

const table_t table_rendezvous = {
    .name = "rendezvous",
    .first_kind = ALLGATHER,
    .last_kind = ALLTOALL,
    .sizes = SIZES(300),
    .variants = VARIANTS("repeats"),
    .one_in = 1,
    .calls = 5,
    .exists = may_run_flat,
    .run = run_repeats,
};
