/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* usage: transfers FIRST-SEED COUNT. Random transfers against the model, driven in every way. */

#include <pthread.h>
#include <string.h>

#include "job.h"
#include "model.h"

typedef struct {
    case_t random;
    torus_dist_t *dists[2];
    torus_part_t parts[2];
    char *buffers[2];
    char *expected;
    torus_reorg_options_t options;
    torus_reorg_t *reorg;
    int reports[MAX_RANKS];
} transfer_trial_t;

static const torus_dist_spec_t *spec_of(const transfer_trial_t *trial, torus_side_t side)
{
    return &trial->random.sides[side].spec;
}

static void begin_trial(transfer_trial_t *trial, int number)
{
    *trial = (transfer_trial_t){.reorg = NULL};
    make_case(&trial->random, (uint64_t) number, size, 0 == number % 3 ? 8 : 1);
    for (torus_side_t side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        OK(torus_dist_create(spec_of(trial, side), &trial->dists[side]));
        OK(torus_dist_part(trial->dists[side], rank, &trial->parts[side]));
        trial->buffers[side] = malloc(trial->parts[side].bytes + 1);
    }
    trial->expected = malloc(trial->parts[TORUS_TARGET].bytes + 1);
    trial->options =
        (torus_reorg_options_t){.threads = (int) pick(&trial->random.random, 0, 3),
                                .background = 0 == pick(&trial->random.random, 0, 4),
                                .window = (size_t) pick(&trial->random.random, 0, 2) * 4096};
}

static void end_trial(transfer_trial_t *trial)
{
    torus_reorg_free(trial->reorg);
    for (int side = TORUS_SOURCE; side <= TORUS_TARGET; ++side) {
        torus_dist_free(trial->dists[side]);
        free(trial->buffers[side]);
    }
    free(trial->expected);
}

static void connect(transfer_trial_t *trial)
{
    OK(torus_reorg_connect(context, trial->dists[TORUS_SOURCE], trial->buffers[TORUS_SOURCE],
                           trial->dists[TORUS_TARGET], trial->buffers[TORUS_TARGET],
                           &trial->options, &trial->reorg));
}

static void start(transfer_trial_t *trial, int frame)
{
    fill_source(spec_of(trial, TORUS_SOURCE), &trial->parts[TORUS_SOURCE], frame,
                trial->buffers[TORUS_SOURCE]);
    fill_blank(&trial->parts[TORUS_TARGET], trial->buffers[TORUS_TARGET]);
    fill_target(spec_of(trial, TORUS_TARGET), &trial->parts[TORUS_TARGET], frame, trial->expected);
    memset(trial->reports, 0, sizeof(trial->reports));
    /* A rank with no part need not run it. */
    if (0 != trial->parts[TORUS_SOURCE].bytes + trial->parts[TORUS_TARGET].bytes || frame > 0) {
        OK(torus_reorg_start(trial->reorg));
    }
}

static void check_target(const transfer_trial_t *trial, const char *target)
{
    REQUIRE(0 == memcmp(target, trial->expected, trial->parts[TORUS_TARGET].bytes));
}

static void check_ranges(const transfer_trial_t *trial, int source, int dim, int64_t offset)
{
    const torus_dist_spec_t *spec = spec_of(trial, TORUS_TARGET);
    int64_t count = 0;

    if (dim == spec->ndims) {
        offset *= (int64_t) spec->element_size;
        REQUIRE(0
                == memcmp(trial->buffers[TORUS_TARGET] + offset, trial->expected + offset,
                          spec->element_size));
        return;
    }
    OK(torus_reorg_range_count(trial->reorg, source, dim, &count));
    REQUIRE(count > 0);
    for (int64_t index = 0, first = 0, length = 0; index < count; ++index) {
        OK(torus_reorg_range(trial->reorg, source, dim, index, &first, &length));
        for (int64_t i = first; i < first + length; ++i) {
            check_ranges(trial, source, dim + 1,
                         offset + i * trial->parts[TORUS_TARGET].stride[dim]);
        }
    }
}

/* What a source fills is right from the moment that it is reported. */
static void note_arrival(void *argument, int source)
{
    transfer_trial_t *trial = argument;

    ++trial->reports[source];
    check_ranges(trial, source, 0, 0);
}

static void check_reports(transfer_trial_t *trial)
{
    const int *sources = NULL;
    int count = 0;

    OK(torus_reorg_sources(trial->reorg, &sources, &count));
    for (int i = 0; i < count; ++i) {
        --trial->reports[sources[i]];
    }
    for (int i = 0; i < size; ++i) {
        REQUIRE(0 == trial->reports[i]);
    }
    check_target(trial, trial->buffers[TORUS_TARGET]);
}

static void run_by_source(transfer_trial_t *trial)
{
    const int *sources = NULL;
    int count = 0;

    start(trial, 1);
    for (int source = 0;
         TORUS_SUCCESS == torus_reorg_wait_any(trial->reorg, &source) && MPI_UNDEFINED != source;) {
        note_arrival(trial, source);
    }
    check_reports(trial);

    start(trial, 2);
    OK(torus_reorg_sources(trial->reorg, &sources, &count));
    while (count-- > 0) {
        OK(torus_reorg_wait_source(trial->reorg, sources[count]));
        note_arrival(trial, sources[count]);
    }
    OK(torus_reorg_wait(trial->reorg));
    check_reports(trial);

    OK(torus_reorg_on_arrival(trial->reorg, note_arrival, trial));
    start(trial, 3);
    OK(torus_reorg_wait(trial->reorg));
    check_reports(trial);
}

static void *finish(void *argument)
{
    const transfer_trial_t *trial = argument;

    OK(torus_reorg_wait(trial->reorg));
    check_target(trial, trial->buffers[TORUS_TARGET]);
    return NULL;
}

/* Two are under way at once, and neighbouring ranks wait for them in opposite orders. */
static void run_pair(transfer_trial_t trials[2])
{
    for (int i = 0; i < 2; ++i) {
        connect(&trials[i]);
        start(&trials[i], 0);
    }
    finish(&trials[rank % 2]);
    finish(&trials[1 - rank % 2]);
}

/* A second thread waits for one transfer while the first starts another and waits for that. */
static void run_in_threads(transfer_trial_t trials[2])
{
    pthread_t thread;

    start(&trials[1], 4);
    REQUIRE(0 == pthread_create(&thread, NULL, finish, &trials[1]));
    start(&trials[0], 4);
    finish(&trials[0]);
    REQUIRE(0 == pthread_join(thread, NULL));
}

/* Sources run ahead as far as they can, and some targets leave the last frame unread. */
static void stream(transfer_trial_t *trial)
{
    const int buffers = (int) pick(&trial->random.random, 1, 3);
    const int frames = (int) pick(&trial->random.random, 0, 6);
    const int to_send = trial->parts[TORUS_SOURCE].coords[0] < 0 ? 0 : frames;
    const int to_read = trial->parts[TORUS_TARGET].coords[0] < 0 ? 0 : frames - rank % 2;
    torus_pool_t *pool = NULL;
    void *buffer = NULL;

    OK(torus_pool_connect(context, trial->dists[TORUS_SOURCE], trial->dists[TORUS_TARGET], buffers,
                          &trial->options, &pool));
    for (int sent = 0, read = 0; sent < to_send || read < to_read;) {
        if (sent < to_send && (sent < read + buffers || read >= to_read)) {
            OK(torus_pool_acquire(pool, TORUS_SOURCE, &buffer));
            fill_source(spec_of(trial, TORUS_SOURCE), &trial->parts[TORUS_SOURCE], sent++, buffer);
            OK(torus_pool_release(pool, TORUS_SOURCE, buffer));
            continue;
        }
        OK(torus_pool_acquire(pool, TORUS_TARGET, &buffer));
        fill_target(spec_of(trial, TORUS_TARGET), &trial->parts[TORUS_TARGET], read++,
                    trial->expected);
        /* The library never writes the gaps, which start as zeros. */
        for (size_t i = 0; i < trial->parts[TORUS_TARGET].bytes; ++i) {
            const char byte = ((const char *) buffer)[i];
            REQUIRE(byte == trial->expected[i] || (0 == byte && BLANK == trial->expected[i]));
        }
        OK(torus_pool_release(pool, TORUS_TARGET, buffer));
    }
    OK(torus_pool_free(pool));
}

static char byte_at(int64_t row, int64_t column, size_t byte)
{
    uint64_t random = (uint64_t) (row << 32 | column << 8) | byte;
    return (char) pick(&random, 0, 255);
}

static void transpose(uint64_t *random)
{
    const int64_t unit = 0 == pick(random, 0, 1) ? size : 1;
    const int64_t lengths[] = {unit * pick(random, 0, 500 / unit),
                               unit * pick(random, 1, 300 / unit)};
    const size_t element = (size_t) 1 << pick(random, 0, 4) | (0 == pick(random, 0, 5));
    const torus_reorg_options_t options = {.threads = (int) pick(random, 1, 3), .window = 16384};
    char *buffers[3];
    torus_reorg_t *reorg = NULL;

    /* The matrix, its transpose, and room for that. */
    for (int i = 0; i < 3; ++i) {
        const int64_t width = lengths[0 == i];
        int64_t first = 0;
        int64_t count = 0;

        OK(torus_transpose_part(lengths[0 != i], size, rank, &first, &count));
        buffers[i] = calloc((size_t) (count * width) + 1, element);
        for (size_t at = 0; i < 2 && at < (size_t) (count * width) * element; ++at) {
            const int64_t indices[] = {first + (int64_t) (at / element) / width,
                                       (int64_t) (at / element) % width};
            buffers[i][at] = byte_at(indices[i], indices[1 - i], at % element);
        }
        if (2 == i) {
            OK(torus_transpose_connect(context, lengths[0], lengths[1], element, buffers[0],
                                       buffers[2], &options, &reorg));
            OK(torus_reorg_run(reorg));
            REQUIRE(0 == memcmp(buffers[1], buffers[2], (size_t) (count * width) * element));
        }
    }
    torus_reorg_free(reorg);
    for (int i = 0; i < 3; ++i) {
        free(buffers[i]);
    }
}

int main(int argc, char **argv)
{
    static transfer_trial_t trials[2];

    begin_job(MPI_THREAD_MULTIPLE);
    REQUIRE(3 == argc && size <= MAX_RANKS);
    const int first = (int) strtol(argv[1], NULL, 10);
    const int end = first + (int) strtol(argv[2], NULL, 10);

    for (seed = first; seed < end; ++seed) {
        begin_trial(&trials[0], 2 * seed);
        begin_trial(&trials[1], 2 * seed + 1);
        run_pair(trials);
        run_in_threads(trials);
        run_by_source(&trials[0]);
        stream(&trials[1]);
        transpose(&trials[0].random.random);
        end_trial(&trials[0]);
        end_trial(&trials[1]);
    }
    return end_job();
}
