/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A lane runs one job at a time, piece by piece, on a pair of tags that are its own. */

#ifndef MCA_COLL_TORUS_LANE_H
#define MCA_COLL_TORUS_LANE_H

#include "coll_torus_blocks.h"
#include "coll_torus_module.h"

#define TORUS_LITTLE_SCRATCH 512

typedef struct torus_lane {
    /* Set by the owner. */
    torus_module_t *module;
    int *error;  /* an MPI code, shared with the call's other lane, which stops when it is set */
    int tags[2]; /* by channel */
    struct ompi_op_t *op;
    ompi_datatype_t *type;
    void (*merge)(const void *source, void *target); /* of torus's own data, in place of op */

    const torus_algorithm_t *algorithm; /* of the latest job */
    torus_blocks_t *blocks;
    size_t piece_bytes;
    size_t offset;
    torus_cached_plan_t *plan;
    torus_run_t *run; /* NULL while the lane is idle */
    char *scratch;    /* the schedule's, followed by the staged blocks */
    bool stages;
    uint64_t held_since; /* for torus_stats_clock_wait() */
    torus_job_t job;
    torus_job_t piece; /* the running part of a job that was cut */
    _Alignas(max_align_t) char little[TORUS_LITTLE_SCRATCH]; /* saves a small call an allocation */
} torus_lane_t;

/* Sets only what an idle lane reads: clearing all of it would show in a small call. */
static inline void torus_lane_init(torus_lane_t *lane, torus_module_t *module, int *error)
{
    lane->module = module;
    lane->error = error;
    lane->op = NULL;
    lane->type = NULL;
    lane->merge = NULL;
    lane->algorithm = NULL;
    lane->plan = NULL;
    lane->run = NULL;
    lane->scratch = NULL;
    lane->held_since = 0;
    lane->piece.task.sizes = NULL;
    lane->piece.task.transfers = NULL;
}

/* The job's arrays and the blocks must last until the lane is idle again. */
void torus_lane_start(torus_lane_t *lane, const torus_job_t *job, torus_blocks_t *blocks);

bool torus_lane_advance_busy(torus_lane_t *lane);

/* Does what can be done without waiting, and returns whether the lane is idle. */
static inline bool torus_lane_advance(torus_lane_t *lane)
{
    return NULL == lane->run || torus_lane_advance_busy(lane);
}

/* Keeps the call's first error. */
static inline void torus_lane_fail(const torus_lane_t *lane, int error)
{
    if (MPI_SUCCESS == *lane->error) {
        *lane->error = error;
    }
}

#endif
