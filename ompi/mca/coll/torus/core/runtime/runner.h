/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A runner takes one plan at a time from the team's cache and runs it on blocks, chunk by chunk. */

#ifndef TORUS_RUNNER_H
#define TORUS_RUNNER_H

#include "runtime/blocks.h"
#include "runtime/port.h"

#define TORUS_SMALL_SCRATCH 384

/* How two operands are combined: by the host, or by `merge` where they are torus's own data. */
typedef struct {
    void *op;
    void *type;
    void (*merge)(const void *source, void *target);
} torus_combiner_t;

/* It must not be moved. */
typedef struct {
    torus_port_t port;
    torus_combiner_t combiner;
    bool has_short_blocks; /* some blocks' lengths are less than the plan's */

    torus_blocks_t *blocks;
    size_t chunk_size;
    size_t offset;
    torus_cached_plan_t *plan;
    torus_run_t *run; /* NULL while the runner is idle */
    char *scratch;    /* the schedule's, followed by the staged blocks */
    bool stages;
    torus_plan_key_t key;
    torus_plan_key_t chunk; /* the running part of a call that was cut */
    _Alignas(max_align_t) char small_scratch[TORUS_SMALL_SCRATCH];
} torus_runner_t;

/* Sets only what an idle runner reads: clearing all of it would show in a small call. */
static inline void torus_runner_init(torus_runner_t *runner, torus_notices_t *notices)
{
    runner->port = (torus_port_t){.notices = notices};
    runner->combiner = (torus_combiner_t){0};
    runner->has_short_blocks = false;
    runner->plan = NULL;
    runner->run = NULL;
    runner->scratch = NULL;
    runner->chunk.spec.sizes = NULL;
    runner->chunk.spec.transfers = NULL;
}

/*
 * The owner has set the port's tag and mode. The key's arrays and the blocks must last until the
 * runner is idle again. A failure is left in the notices.
 */
void torus_runner_start(torus_runner_t *runner, const torus_plan_key_t *key,
                        torus_blocks_t *blocks);

bool torus_runner_advance_busy(torus_runner_t *runner);

/* Does what can be done without waiting, and returns whether the runner is idle. */
static inline bool torus_runner_advance(torus_runner_t *runner)
{
    return NULL == runner->run || torus_runner_advance_busy(runner);
}

#endif
