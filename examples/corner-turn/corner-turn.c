/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A corner turn, as in a radar: one group of ranks makes frames pulse by pulse, and another needs
 * all pulses of each range. Both work on one frame while the next moves.
 */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "example.h"

enum {
    PULSE,
    RANGE
};

static long side = 1024;
static long frames = 20;
static long producers;
static long buffers = 2;
static long work_ms;

/* The group cuts one dimension, and stores the other contiguously. */
static torus_dist_t *describe(int cut, int first_rank, int count)
{
    int *ranks = example_allocate((size_t) count * sizeof(*ranks));
    torus_dist_spec_t spec = {.ndims = 2,
                              .dims = {{.length = side}, {.length = side}},
                              .element_size = sizeof(uint32_t),
                              .rank_count = count,
                              .ranks = ranks,
                              .order = {cut, 1 - cut},
                              .alignment = 64};
    torus_dist_t *dist = NULL;

    for (int i = 0; i < count; ++i) {
        ranks[i] = first_rank + i;
    }
    spec.dims[cut].split = TORUS_BLOCK;
    example_check_all(torus_dist_create(&spec, &dist));
    free(ranks);
    return dist;
}

/* A producer writes each sample of its part, and a consumer counts those that are wrong. */
static long visit(const torus_dist_t *dist, torus_side_t role, long frame, uint32_t *samples)
{
    const int cut = TORUS_SOURCE == role ? PULSE : RANGE;
    torus_part_t part;
    torus_dist_block_t block = {0};
    long wrong = 0;

    example_check(torus_dist_part(dist, example_rank, &part));
    if (0 != part.blocks[cut]) {
        example_check(torus_dist_block(dist, example_rank, cut, 0, &block));
    }
    for (int64_t line = 0; line < block.length; ++line) {
        for (int64_t i = 0; i < side; ++i) {
            const int64_t pulse = PULSE == cut ? block.first + line : i;
            const int64_t range = PULSE == cut ? i : block.first + line;
            const uint32_t value = (uint32_t) (pulse * side + range + 40503 * (frame + 1));
            uint32_t *sample = &samples[line * part.stride[cut] + i];

            *sample = TORUS_SOURCE == role ? value : *sample;
            wrong += *sample != value;
        }
    }
    return wrong;
}

static long stream(torus_pool_t *pool, const torus_dist_t *dist, torus_side_t role)
{
    const struct timespec pause = {work_ms / 1000, work_ms % 1000 * 1000000};
    long wrong = 0;

    for (long frame = 0; frame < frames; ++frame) {
        void *samples = NULL;

        example_check(torus_pool_acquire(pool, role, &samples));
        wrong += visit(dist, role, frame, samples);
        nanosleep(&pause, NULL);
        example_check(torus_pool_release(pool, role, samples));
    }
    return wrong;
}

int main(int argc, char **argv)
{
    const example_option_t options[] = {
        {"size", "pulses in a frame, and ranges in a pulse", &side, 1, 65536, NULL},
        {"frames", "to stream", &frames, 1, 1000000, NULL},
        {"producers", "ranks that make frames; by default half", &producers, 1, 1 << 24, NULL},
        {"buffers", "in the pool, on each side", &buffers, 1, 1024, NULL},
        {"work", "milliseconds that each rank also waits a frame, as if computing", &work_ms, 0,
         60000, NULL},
        {0},
    };
    torus_context_t *context = NULL;
    torus_pool_t *pool = NULL;

    example_begin(argc, argv, MPI_THREAD_MULTIPLE,
                  "Stream frames from one group of ranks to another, turned, and check them.",
                  options);
    producers = 0 == producers ? example_size / 2 : producers;
    if (0 == producers || producers >= example_size) {
        example_refuse(EXIT_USAGE, "each group needs a rank: there are %d, and %ld producers",
                       example_size, producers);
    }
    const torus_side_t role = example_rank < producers ? TORUS_SOURCE : TORUS_TARGET;
    torus_dist_t *dists[] = {describe(PULSE, 0, (int) producers),
                             describe(RANGE, (int) producers, example_size - (int) producers)};

    example_check_all(torus_context_create(MPI_COMM_WORLD, &context));
    example_check_all(torus_pool_connect(context, dists[TORUS_SOURCE], dists[TORUS_TARGET],
                                         (int) buffers,
                                         &(torus_reorg_options_t){.background = true}, &pool));
    const double start = MPI_Wtime();
    long wrong = stream(pool, dists[role], role);
    double seconds = MPI_Wtime() - start;

    example_check_all(torus_pool_free(pool));
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (0 != wrong) {
        example_refuse(EXIT_FAILURE, "%ld samples are WRONG", wrong);
    }
    if (0 == example_rank) {
        printf("%ld frames from %ld to %ld ranks are right\nframe %.6f\n", frames, producers,
               example_size - producers, seconds / (double) frames);
    }
    torus_dist_free(dists[TORUS_SOURCE]);
    torus_dist_free(dists[TORUS_TARGET]);
    torus_context_free(context);
    return MPI_Finalize();
}
